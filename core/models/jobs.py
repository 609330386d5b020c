from django.db import models
from django.db.models import Q


class Job(models.Model):
    """Background work, saved with the change that needs it. This row is the truth; the broker only wakes workers."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    kind = models.CharField(max_length=60)
    payload = models.JSONField(default=dict)
    queue = models.CharField(max_length=20)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    lock_key = models.CharField(max_length=100, blank=True)
    attempts = models.PositiveIntegerField(default=0)
    # When the sweep steps in: it wakes a queued job again, and takes a running one from its silent worker.
    due_at = models.DateTimeField()
    progress = models.JSONField(default=dict)
    error = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [models.Index(fields=["state", "due_at"]), models.Index(fields=["lock_key", "state"])]
        constraints = [
            models.UniqueConstraint(
                fields=["lock_key"], condition=Q(state="running") & ~Q(lock_key=""), name="one_running_job_per_lock"
            )
        ]

    def __str__(self) -> str:
        return f"{self.kind} #{self.pk}"
