from functools import cached_property

from django.db import models

from core.models import Study
from cra_agent.engine.design import Design


class Source(models.Model):
    """A study's REDCap design, and what is known of its last upload or pull."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="source")
    revision = models.PositiveIntegerField(default=0)  # rises with each upload, and each pull that changes anything
    stored_design = models.JSONField()
    columns = models.JSONField(default=list)  # those exported: a stored row leaves out its blank cells
    counts = models.JSONField(default=dict)  # fields, forms, subjects, rows
    files = models.JSONField(default=dict)  # kind to name, size and SHA-256
    notes = models.JSONField(default=list)
    losses = models.JSONField(default=list)  # what it took away
    data_at = models.DateTimeField(null=True)  # when all the records were last known to be current

    def __str__(self) -> str:
        return f"source of study {self.study_id}"

    @cached_property
    def design(self) -> Design:
        return Design.model_validate(self.stored_design)


class Record(models.Model):
    """One row of the export. No part of the key is nullable, since a null would let the same row in twice."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="records", db_index=False)
    subject = models.TextField()
    event = models.TextField(blank=True)
    form = models.TextField(blank=True)
    instance = models.BigIntegerField()
    copy = models.PositiveIntegerField()
    cells = models.TextField()  # JSON, kept as text because only Polars reads it
    digest = models.CharField(max_length=32)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["study", "subject", "event", "form", "instance", "copy"], name="one_record_per_row"
            )
        ]

    def __str__(self) -> str:
        return f"record {self.pk}"
