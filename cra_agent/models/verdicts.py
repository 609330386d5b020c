from django.db import models

from core.models import Job, Study
from core.text import Text
from cra_agent.domain.judging import Ruling
from cra_agent.engine.outcomes import Outcome
from cra_agent.models.rules import RuleVersion


class Verdict(models.Model):
    """A model's answer about one row under one version of a soft rule, or why it gave none."""

    rule_version = models.ForeignKey(RuleVersion, models.CASCADE, related_name="+", db_index=False)
    input_hash = models.CharField(max_length=64)
    outcome = models.CharField(max_length=10)
    model = models.CharField(max_length=200, blank=True)
    reason = models.TextField(blank=True)
    quotes = models.JSONField(default=list)
    stored_problem = models.JSONField(null=True)
    asked_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["rule_version", "input_hash"], name="one_verdict_per_input")]

    def __str__(self) -> str:
        return f"verdict {self.pk}"

    @property
    def ruling(self) -> Ruling:
        problem = Text.from_json(self.stored_problem) if self.stored_problem else None
        return Ruling(Outcome(self.outcome), self.model, self.reason, tuple(map(tuple, self.quotes)), problem)


class Judging(models.Model):
    """The model's work on what one run left unanswered. Its counts outlast a restart, and so does the budget."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="judgings")
    job = models.OneToOneField(Job, models.PROTECT, related_name="+")
    subjects = models.JSONField(null=True)  # none: all
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)
    asked = models.PositiveIntegerField(default=0)
    failed = models.PositiveIntegerField(default=0)
    left = models.PositiveIntegerField(default=0)  # rows that it did not get to
    stored_problem = models.JSONField(null=True)  # why it stopped early

    def __str__(self) -> str:
        return f"judging {self.pk}"

    @property
    def problem(self) -> Text | None:
        return Text.from_json(self.stored_problem) if self.stored_problem else None


class ModelBudget(models.Model):
    study = models.OneToOneField(Study, models.CASCADE, related_name="+")
    rows = models.PositiveIntegerField()  # that one run may put to the model

    def __str__(self) -> str:
        return f"budget of study {self.study_id}"
