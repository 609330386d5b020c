from django.db import models

from core.models import Study


class BlindedField(models.Model):
    """It outlives the field, so that one which leaves the dictionary and comes back is still blinded."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="blinded_fields", db_index=False)
    name = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_mark_per_field")]

    def __str__(self) -> str:
        return self.name
