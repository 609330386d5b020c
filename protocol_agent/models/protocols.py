from typing import Any

from django.db import models
from django.db.models import Q

from core.models import Job, User, Workspace
from protocol_agent.domain.stages import FIRST_STAGE


class Protocol(Workspace):
    focus = models.CharField(max_length=40, default=FIRST_STAGE)
    revision = models.PositiveIntegerField(default=0)  # raised by every change to the board


class StageState(models.Model):
    """One stage of one board. A stage that nobody has touched has no row."""

    protocol = models.ForeignKey(Protocol, models.CASCADE, related_name="stages")
    stage = models.CharField(max_length=40)
    # {field: {"value": ..., "origin": "hand", "turn": the conversation's last turn when it was written}}
    draft = models.JSONField(default=dict)
    confirmed = models.JSONField(null=True)
    confirmed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # none: the system
    confirmed_at = models.DateTimeField(null=True)
    review_because = models.JSONField(default=list)  # the stages that changed under it since it was confirmed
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

    class Meta:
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
    def progress(self) -> dict[str, Any]:
        """Of a reply that is being written: its `run`, `sequence` and `text` so far. Otherwise empty."""
        return self.job.progress if self.job else {}

    @property
    def text_so_far(self) -> str:
        text: str = self.progress.get("text", self.text)
        return text
