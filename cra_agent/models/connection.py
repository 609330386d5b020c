import re

from django.db import models

from core.models import Study
from core.text import Text


class Connection(models.Model):
    """A study's live REDCap project. What REDCap says of itself is empty until it has first answered."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="connection")
    url = models.TextField()
    encrypted_token = models.TextField()
    server_time_zone = models.CharField(max_length=64, blank=True)  # blank when not known

    project_id = models.PositiveIntegerField(null=True)
    project_title = models.TextField(blank=True)
    redcap_version = models.CharField(max_length=20, blank=True)
    event_ids = models.JSONField(default=dict)  # unique name to REDCap's number
    sites = models.JSONField(default=dict)  # unique name to label

    received_columns = models.JSONField(default=list)  # a reply with others means a new dictionary or other rights
    notes = models.JSONField(default=list)  # such as the variables that REDCap did not send
    needs_full_pass = models.BooleanField(default=True)
    full_pass_at = models.DateTimeField(null=True)
    stored_problem = models.JSONField(null=True)  # why the last pull failed, if it did
    failed_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"connection of study {self.study_id}"

    @property
    def base_url(self) -> str:
        """Where REDCap's own pages are, with no slash at the end."""
        return re.sub(r"(/api(/index\.php)?)?/?$", "", self.url, count=1)

    @property
    def problem(self) -> Text | None:
        return Text.from_json(self.stored_problem) if self.stored_problem else None


class RedcapLimits(models.Model):
    """What an administrator sets for every study. There is at most one row."""

    allowed_hosts = models.JSONField(default=list)  # empty allows any
    requests_per_minute = models.PositiveIntegerField(default=300)  # to one host; half of REDCap's default limit

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_row_of_redcap_limits")]

    def __str__(self) -> str:
        return "REDCap limits"


class HostPace(models.Model):
    """The requests that all workers have made to one host. Bookkeeping, like a job: see `cra_agent.pacing`."""

    host = models.TextField(primary_key=True)
    paid_until = models.FloatField(default=0)  # Unix time

    def __str__(self) -> str:
        return self.host
