from django.db import models

from core.models import Workspace
from core.text import Text
from llm.errors import REASONS, Fault


class ModelSettings(models.Model):
    """What an administrator saved on the settings page. There is at most one row for each `Use`, its id."""

    id = models.PositiveSmallIntegerField(primary_key=True)
    base_url = models.CharField(max_length=500)
    model = models.CharField(max_length=200)
    encrypted_key = models.TextField(blank=True)
    json_schema = models.BooleanField(default=False)
    extra_body = models.JSONField(default=dict)

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(id__in=[1, 2]), name="one_model_setting")]

    def __str__(self) -> str:
        return self.model


class ModelCall(models.Model):
    """One call, with its retries. It holds what was sent, as it was sent, and nothing of the reply."""

    OK = "ok"
    STOPPED = "stopped"

    at = models.DateTimeField()
    purpose = models.CharField(max_length=60)
    model = models.CharField(max_length=200)
    workspace = models.ForeignKey(Workspace, models.SET_NULL, null=True, related_name="model_calls")
    duration_ms = models.PositiveIntegerField()
    first_token_ms = models.PositiveIntegerField(null=True)
    attempts = models.PositiveSmallIntegerField()
    prompt_tokens = models.PositiveIntegerField(null=True)  # none: the server did not say
    completion_tokens = models.PositiveIntegerField(null=True)
    outcome = models.CharField(max_length=20)  # OK, STOPPED or a Fault
    provider_status = models.PositiveSmallIntegerField(null=True)
    provider_code = models.CharField(max_length=60, blank=True)
    sent = models.JSONField(default=list)  # the body of each request

    def __str__(self) -> str:
        return f"{self.purpose} {self.outcome}"

    @property
    def failure(self) -> Text | None:
        return None if self.outcome in (self.OK, self.STOPPED) else REASONS[Fault(self.outcome)]

    @property
    def seconds(self) -> float:
        return self.duration_ms / 1000
