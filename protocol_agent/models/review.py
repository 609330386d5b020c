from django.db import models
from django.db.models import Q

from core.models import Job, User
from protocol_agent.models.protocols import Protocol


class Review(models.Model):
    """One run, with its verdicts and critique. The points that code raises are worked out afresh for each reader."""

    class State(models.TextChoices):
        PENDING = "pending"
        DONE = "done"
        FAILED = "failed"

    protocol = models.ForeignKey(Protocol, models.CASCADE, related_name="reviews")
    state = models.CharField(max_length=10, choices=State, default=State.PENDING)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")  # holds a pending run's step
    requested_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # none: the system
    requested_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)
    basis = models.CharField(max_length=16, blank=True)  # a digest of all that it read
    verdicts = models.JSONField(default=dict)  # by the check's code
    opinions = models.JSONField(null=True)  # none: the model gave no critique
    no_critique = models.JSONField(null=True)  # a Text that says why

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(state="pending", finished_at__isnull=True)
                | (~Q(state="pending") & Q(finished_at__isnull=False)),
                name="ended_review_has_a_time",
            )
        ]

    def __str__(self) -> str:
        return f"review {self.pk} of protocol {self.protocol_id}"

    @property
    def step(self) -> str | None:
        """Of a pending run: `waiting`, `checks` or `critique`."""
        if self.state != self.State.PENDING:
            return None
        step: str = (self.job.progress if self.job else {}).get("step", "waiting")
        return step


class Dismissal(models.Model):
    """Holds while the point's values still have this fingerprint."""

    protocol = models.ForeignKey(Protocol, models.CASCADE, related_name="dismissals")
    point = models.CharField(max_length=100)
    fingerprint = models.CharField(max_length=16)
    reason = models.TextField()
    by = models.ForeignKey(User, models.PROTECT, related_name="+")
    at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["protocol", "point"], name="one_dismissal_per_point"),
            models.CheckConstraint(condition=~Q(reason=""), name="dismissal_has_a_reason"),
        ]

    def __str__(self) -> str:
        return f"{self.point} of protocol {self.protocol_id}"
