from django.db import models
from django.utils.translation import gettext_lazy

from core.models import User


class PlaybookVersion(models.Model):
    """One save of a stage, prompt or intent rule. Rows are only added, and what was never edited has none."""

    # Counts every save, so that two saves checked against the same playbook cannot both commit.
    revision = models.PositiveIntegerField(primary_key=True)
    part = models.CharField(max_length=10)
    key = models.CharField(max_length=100)
    number = models.PositiveIntegerField()
    edits = models.JSONField()  # the values that differ from the built-in ones
    changes = models.JSONField()  # {name: [before, after]}, as they read on the day
    restored_from = models.PositiveIntegerField(null=True)  # a number; 0 is the built-in default
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # none: the system
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["part", "key", "number"], name="one_playbook_version_per_number")
        ]

    def __str__(self) -> str:
        return f"{self.part} {self.key}, version {self.number}"


# Django admin gives each model one section.


class StageVersion(PlaybookVersion):
    class Meta:
        proxy = True
        verbose_name = gettext_lazy("stage")
        verbose_name_plural = gettext_lazy("stages")


class PromptVersion(PlaybookVersion):
    class Meta:
        proxy = True
        verbose_name = gettext_lazy("prompt")
        verbose_name_plural = gettext_lazy("prompts")


class IntentRuleVersion(PlaybookVersion):
    class Meta:
        proxy = True
        verbose_name = gettext_lazy("intent rule")
        verbose_name_plural = gettext_lazy("intent rules")
