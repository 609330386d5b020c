from typing import Any

from django.db import models
from django.db.models import Q

from core.errors import ConflictError
from core.models import Job, User, Workspace
from core.roles import Permission
from core.text import Text
from protocol_agent.domain.stages import FIRST_STAGE

_WHILE_ARCHIVED = (Permission.READ, Permission.MANAGE)


class Protocol(Workspace):
    focus = models.CharField(max_length=40, default=FIRST_STAGE)
    focus_because = models.CharField(max_length=40, blank=True)
    is_archived = models.BooleanField(default=False)
    revision = models.PositiveIntegerField(default=0)  # raised by every change to the board

    def refuse_if_closed(self, permission: Permission) -> None:
        # Read afresh: another member may have archived it since this row was loaded.
        if permission not in _WHILE_ARCHIVED and Protocol.objects.filter(pk=self.pk, is_archived=True).exists():
            raise ConflictError(
                Text("This protocol is archived. A principal investigator can restore it."), code="archived"
            )

    @property
    def can(self) -> dict[str, bool]:
        return {name: may and (name in _WHILE_ARCHIVED or not self.is_archived) for name, may in super().can.items()}


class StageState(models.Model):
    """One stage of one board. A stage that nobody has touched has no row."""

    protocol = models.ForeignKey(Protocol, models.CASCADE, related_name="stages")
    stage = models.CharField(max_length=40)
    draft = models.JSONField(default=dict)
    sources = models.JSONField(default=dict)  # a Source for each slot of the draft
    alternatives = models.JSONField(default=dict)  # an Alternative for some of its fields
    confirmed = models.JSONField(null=True)
    confirmed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # none: the system
    confirmed_at = models.DateTimeField(null=True)
    confirmed_turn = models.PositiveIntegerField(default=0)
    review_because = models.JSONField(default=dict)  # the stages that changed under it since, each with its fields
    changed_in = models.PositiveIntegerField(default=0)  # a revision of the protocol

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["protocol", "stage"], name="one_state_per_stage"),
            models.CheckConstraint(
                condition=Q(confirmed__isnull=False, confirmed_at__isnull=False)
                | Q(confirmed__isnull=True, confirmed_at__isnull=True, confirmed_by__isnull=True),
                name="confirmation_is_whole",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.stage} of protocol {self.protocol_id}"


class Confirmation(models.Model):
    """What a stage held each time that it was confirmed, kept for good."""

    protocol = models.ForeignKey(Protocol, models.CASCADE, related_name="confirmations")
    stage = models.CharField(max_length=40)
    revision = models.PositiveIntegerField()
    data = models.JSONField()
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["protocol", "revision"], name="one_confirmation_per_revision")]

    def __str__(self) -> str:
        return f"{self.stage} of protocol {self.protocol_id} at revision {self.revision}"


class Turn(models.Model):
    class Role(models.TextChoices):
        USER = "user"
        ASSISTANT = "assistant"

    class State(models.TextChoices):
        PENDING = "pending"
        DONE = "done"
        FAILED = "failed"

    protocol = models.ForeignKey(Protocol, models.CASCADE, related_name="turns")
    number = models.PositiveIntegerField()
    role = models.CharField(max_length=10, choices=Role)
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    text = models.TextField(blank=True)
    stage = models.CharField(max_length=40)
    intent = models.CharField(max_length=40, blank=True)
    state = models.CharField(max_length=10, choices=State)
    by_model = models.BooleanField(default=False)  # else a person's words, or a notice from the product
    failure = models.JSONField(null=True)  # a Text
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")  # holds a pending reply's text so far
    created_at = models.DateTimeField(auto_now_add=True)
    # The rest is of replies only.
    asked = models.CharField(max_length=80, blank=True)  # the path that the guided interview asked for
    notes = models.JSONField(default=list)  # Texts: where it goes against the board
    offers = models.JSONField(default=list)  # Offers
    citations = models.JSONField(default=list)  # {number, document, place, passage, url}
    calculation = models.JSONField(null=True)  # the sample size that was computed for it
    filing = models.CharField(max_length=10, choices=State, blank=True)  # of the exchange, on the board
    filed = models.JSONField(default=list)  # the paths that it changed
    filing_failure = models.JSONField(null=True)  # a Text

    class Meta:
        indexes = [models.Index(fields=["protocol", "stage", "number"])]
        constraints = [
            models.UniqueConstraint(fields=["protocol", "number"], name="one_turn_per_number"),
            models.CheckConstraint(condition=Q(role="assistant") | Q(state="done"), name="only_replies_wait_or_fail"),
            models.CheckConstraint(
                condition=Q(state="failed", failure__isnull=False) | (~Q(state="failed") & Q(failure__isnull=True)),
                name="failed_reply_says_why",
            ),
        ]

    def __str__(self) -> str:
        return f"turn {self.number} of protocol {self.protocol_id}"

    @property
    def all_notes(self) -> list[Text]:
        notes = [Text.from_json(note) for note in self.notes]
        if self.filing_failure:
            reason = Text.from_json(self.filing_failure)
            notes.append(
                Text("Not all of this could be put on the board. %(reason)s Try again, or use the form.", reason=reason)
            )
        return notes

    @property
    def progress(self) -> dict[str, Any]:
        """Of a reply that is being written: its `run`, `sequence` and `text` so far. Otherwise empty."""
        return self.job.progress if self.job else {}

    @property
    def text_so_far(self) -> str:
        text: str = self.progress.get("text", self.text)
        return text
