from functools import cached_property

from django.db import models
from django.db.models import Q

from core.models import Job, Study, User
from core.text import Text
from cra_agent.domain.rehearsal import OUTCOMES
from cra_agent.engine.rules import Rule
from cra_agent.models.rules import RuleVersion
from llm.models import Document


class ProtocolReading(models.Model):
    """One request to read the protocol, for rules to suggest or for its requirements."""

    class Kind(models.TextChoices):
        SUGGESTIONS = "suggestions"
        REQUIREMENTS = "requirements"

    study = models.ForeignKey(Study, models.CASCADE, related_name="readings")
    kind = models.CharField(max_length=20, choices=Kind)
    document = models.ForeignKey(Document, models.SET_NULL, null=True, related_name="+")
    job = models.OneToOneField(Job, models.PROTECT, related_name="+")
    finished_at = models.DateTimeField(null=True)
    part = models.PositiveIntegerField(null=True)  # of the document, from 1, on which the suggestions rest
    parts = models.PositiveIntegerField(null=True)
    added = models.PositiveIntegerField(default=0)
    stored_dropped = models.JSONField(default=list)  # name and reason of each proposal that code refused
    stored_problem = models.JSONField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "kind"], condition=Q(finished_at=None), name="one_open_reading")
        ]

    def __str__(self) -> str:
        return f"reading {self.pk}"

    @property
    def state(self) -> str:
        if self.finished_at:
            return "failed" if self.stored_problem else "done"
        return "running" if self.job.attempts else "queued"

    @property
    def problem(self) -> Text | None:
        return Text.from_json(self.stored_problem) if self.stored_problem else None

    @property
    def dropped(self) -> list[tuple[str, Text]]:
        return [(name, Text.from_json(reason)) for name, reason in self.stored_dropped]


class Suggestion(models.Model):
    """A rule as the model proposed it. What a person made of it is the version."""

    class State(models.TextChoices):
        OPEN = "open"
        ACCEPTED = "accepted"
        REJECTED = "rejected"

    study = models.ForeignKey(Study, models.CASCADE, related_name="suggestions")
    reading = models.ForeignKey(ProtocolReading, models.CASCADE, related_name="suggestions")
    stored_definition = models.JSONField()
    passage_number = models.PositiveIntegerField()
    why = models.TextField(blank=True)
    model = models.CharField(max_length=200)
    rehearsal = models.JSONField()  # counts and warnings, on the whole study's data of that day
    created_at = models.DateTimeField(auto_now_add=True)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    decided_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    reason = models.TextField(blank=True)
    version = models.ForeignKey(RuleVersion, models.CASCADE, null=True, related_name="+")

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(state="accepted", version__isnull=False) | (~Q(state="accepted") & Q(version=None)),
                name="accepted_suggestion_has_a_version",
            )
        ]

    def __str__(self) -> str:
        return f"suggestion {self.pk}"

    @property
    def counts(self) -> list[tuple[str, int]]:
        return [(outcome, self.rehearsal["counts"][outcome]) for outcome in OUTCOMES]

    @cached_property
    def definition(self) -> Rule:
        return Rule.model_validate(self.stored_definition)
