from django.db import models

from core.models import Study
from llm.models import Document


class Requirement(models.Model):
    """A line of the coverage map. A rule that quotes its passage covers it, unless a person has unlinked the two."""

    class Origin(models.TextChoices):
        PERSON = "person"
        CODE = "code"
        MODEL = "model"

    study = models.ForeignKey(Study, models.CASCADE, related_name="requirements")
    origin = models.CharField(max_length=10, choices=Origin)
    passage = models.TextField()
    document = models.ForeignKey(Document, models.SET_NULL, null=True, related_name="+")
    page = models.PositiveIntegerField(null=True)
    heading = models.TextField(blank=True)
    passage_number = models.PositiveIntegerField(null=True)
    offset = models.PositiveIntegerField(default=0)
    mark = models.CharField(max_length=20, blank=True)
    note = models.TextField(blank=True)
    linked = models.JSONField(default=list)  # rule ids
    unlinked = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"requirement {self.pk}"
