from django.db import models

from core.models import Study


class StudySetup(models.Model):
    """The set-up in force. Earlier ones are in the audit trail."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="+")
    stored = models.JSONField()

    def __str__(self) -> str:
        return f"set-up of study {self.study_id}"
