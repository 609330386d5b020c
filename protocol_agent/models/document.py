from django.db import models
from django.db.models.functions import Coalesce

from core.models import Job, User
from protocol_agent.models.protocols import Protocol


class Prose(models.Model):
    """The free text of one section, beside the facts that code places."""

    protocol = models.ForeignKey(Protocol, models.CASCADE, related_name="prose")
    section = models.CharField(max_length=60)
    title = models.CharField(max_length=200, blank=True)  # for when its section has left the outline
    writing = models.JSONField(default=dict)  # a Writing
    replaced = models.TextField(blank=True)  # a person's text that they had the model rewrite
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")  # the only job that may write it
    failure = models.JSONField(null=True)  # a Text

    class Meta:
        constraints = [models.UniqueConstraint(fields=["protocol", "section"], name="one_prose_per_section")]

    def __str__(self) -> str:
        return f"{self.section} of protocol {self.protocol_id}"


class Generation(models.Model):
    """The latest press of Generate. Each section has a job of its own, and this one follows them."""

    protocol = models.OneToOneField(Protocol, models.CASCADE, related_name="generation")
    sections = models.JSONField(default=list)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")  # none: it has ended
    failure = models.JSONField(null=True)  # a Text

    def __str__(self) -> str:
        return f"generation of protocol {self.protocol_id}"


class Answer(models.Model):
    """Where one item of the to-do list stands. Only `text`, which a person saved, reaches a document."""

    protocol = models.ForeignKey(Protocol, models.CASCADE, related_name="answers")
    key = models.CharField(max_length=60)
    text = models.TextField(blank=True)
    is_skipped = models.BooleanField(default=False)
    proposals = models.JSONField(null=True)  # a model's wordings
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    failure = models.JSONField(null=True)  # a Text

    class Meta:
        constraints = [models.UniqueConstraint(fields=["protocol", "key"], name="one_answer_per_item")]

    def __str__(self) -> str:
        return f"{self.key} of protocol {self.protocol_id}"


class WordTemplate(models.Model):
    """A .docx whose styles the files take: a protocol's own, or with no protocol the hospital's."""

    protocol = models.ForeignKey(Protocol, models.CASCADE, null=True, related_name="+")
    name = models.CharField(max_length=255)
    content = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(Coalesce("protocol", 0), name="one_template_per_owner")]

    def __str__(self) -> str:
        return self.name


class DocumentVersion(models.Model):
    """The files themselves are kept, so that what a committee read outlasts a new template or release."""

    protocol = models.ForeignKey(Protocol, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    dated = models.DateField()
    note = models.TextField()
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # none: the system
    is_draft = models.BooleanField()
    digest = models.CharField(max_length=16)
    parts = models.JSONField()  # [code, title, lines] in reading order
    protocol_file = models.BinaryField()
    consent_file = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["protocol", "number"], name="one_document_per_number")]

    def __str__(self) -> str:
        return f"version {self.number} of protocol {self.protocol_id}"
