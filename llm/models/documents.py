from itertools import groupby

from django.db import models

from core.models import Job, User, Workspace
from core.text import Text

TYPES = {
    "protocol": Text("Protocol"),
    "crf": Text("Case report form"),
    "icf": Text("Informed consent form"),
    "other": Text("Other"),
}


class Document(models.Model):
    """An uploaded file. Once it is ready its passages never change, so any process may keep them in memory."""

    class State(models.TextChoices):
        READING = "reading"
        READY = "ready"
        FAILED = "failed"

    workspace = models.ForeignKey(Workspace, models.CASCADE, null=True, related_name="+")  # none: the shared library
    title = models.CharField(max_length=200)
    doc_type = models.CharField(max_length=10)
    filename = models.CharField(max_length=255)
    size = models.PositiveIntegerField()
    digest = models.CharField(max_length=64)
    added_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    added_at = models.DateTimeField(auto_now_add=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.READING)
    problem = models.JSONField(null=True)  # a stored Text
    pages = models.PositiveIntegerField(null=True)
    unread_pages = models.JSONField(default=list)
    passage_count = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(doc_type__in=list(TYPES)), name="known_document_type")]

    def __str__(self) -> str:
        return self.title

    @property
    def type_title(self) -> Text:
        return TYPES[self.doc_type]

    @property
    def message(self) -> Text | None:
        """Why the document, or a part of it, cannot be searched."""
        if self.problem:
            return Text.from_json(self.problem)
        if not self.unread_pages:
            return None
        runs = [[page for _, page in run] for _, run in groupby(enumerate(self.unread_pages), lambda p: p[1] - p[0])]
        return Text(
            "These pages are scans or pictures, and could not be read: %(pages)s. Search does not cover them.",
            pages=", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs),
        )


class Original(models.Model):
    """The file itself. It is in the database so that every worker can reach it, and every backup holds it."""

    document = models.OneToOneField(Document, models.CASCADE, primary_key=True, related_name="original")
    content = models.BinaryField()
    encoding = models.CharField(max_length=20, blank=True)

    def __str__(self) -> str:
        return f"original of #{self.pk}"


class StoredPassage(models.Model):
    document = models.ForeignKey(Document, models.CASCADE, related_name="passages")
    number = models.PositiveIntegerField()  # from 1, with no gaps
    page = models.PositiveIntegerField(null=True)
    heading = models.TextField(blank=True)
    text = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "number"], name="one_passage_per_number")]

    def __str__(self) -> str:
        return f"passage {self.number} of #{self.document_id}"


class Vectors(models.Model):
    """The embeddings of one document, or of the methodology articles, from the time that they are asked for."""

    METHODOLOGY = 0

    id = models.BigIntegerField(primary_key=True)  # the document's, or METHODOLOGY
    document = models.OneToOneField(Document, models.CASCADE, null=True, related_name="vectors")
    model = models.CharField(max_length=200)
    fingerprint = models.CharField(max_length=64)  # of the server, the model and the shipped articles
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    changed_at = models.DateTimeField()
    problem = models.JSONField(null=True)  # a stored Text
    dimensions = models.PositiveIntegerField(default=0)  # 0 until they are made
    baseline = models.FloatField(default=0)  # how similar this model finds these passages to unrelated text
    matrix = models.BinaryField(default=bytes)  # rows of unit length, in passage order

    def __str__(self) -> str:
        return f"{self.model} vectors #{self.pk}"
