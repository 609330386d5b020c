import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("core", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Document",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("title", models.CharField(max_length=200)),
                ("doc_type", models.CharField(max_length=10)),
                ("filename", models.CharField(max_length=255)),
                ("size", models.PositiveIntegerField()),
                ("digest", models.CharField(max_length=64)),
                ("added_at", models.DateTimeField(auto_now_add=True)),
                (
                    "state",
                    models.CharField(
                        choices=[("reading", "Reading"), ("ready", "Ready"), ("failed", "Failed")],
                        default="reading",
                        max_length=10,
                    ),
                ),
                ("problem", models.JSONField(null=True)),
                ("pages", models.PositiveIntegerField(null=True)),
                ("unread_pages", models.JSONField(default=list)),
                ("passage_count", models.PositiveIntegerField(default=0)),
                (
                    "added_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="core.job"
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="core.workspace"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Original",
            fields=[
                (
                    "document",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="original",
                        serialize=False,
                        to="llm.document",
                    ),
                ),
                ("content", models.BinaryField()),
                ("encoding", models.CharField(blank=True, max_length=20)),
            ],
        ),
        migrations.CreateModel(
            name="ModelCall",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField()),
                ("purpose", models.CharField(max_length=60)),
                ("model", models.CharField(max_length=200)),
                ("duration_ms", models.PositiveIntegerField()),
                ("first_token_ms", models.PositiveIntegerField(null=True)),
                ("attempts", models.PositiveSmallIntegerField()),
                ("prompt_tokens", models.PositiveIntegerField(null=True)),
                ("completion_tokens", models.PositiveIntegerField(null=True)),
                ("outcome", models.CharField(max_length=20)),
                ("provider_status", models.PositiveSmallIntegerField(null=True)),
                ("provider_code", models.CharField(blank=True, max_length=60)),
                ("sent", models.JSONField(default=list)),
                (
                    "workspace",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="model_calls",
                        to="core.workspace",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ModelSettings",
            fields=[
                ("id", models.PositiveSmallIntegerField(primary_key=True, serialize=False)),
                ("base_url", models.CharField(max_length=500)),
                ("model", models.CharField(max_length=200)),
                ("encrypted_key", models.TextField(blank=True)),
                ("json_schema", models.BooleanField(default=False)),
                ("extra_body", models.JSONField(default=dict)),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("id__in", [1, 2])), name="one_model_setting")
                ],
            },
        ),
        migrations.CreateModel(
            name="StoredPassage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("page", models.PositiveIntegerField(null=True)),
                ("heading", models.TextField(blank=True)),
                ("text", models.TextField()),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="passages", to="llm.document"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Vectors",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("model", models.CharField(max_length=200)),
                ("fingerprint", models.CharField(max_length=64)),
                ("changed_at", models.DateTimeField()),
                ("problem", models.JSONField(null=True)),
                ("dimensions", models.PositiveIntegerField(default=0)),
                ("baseline", models.FloatField(default=0)),
                ("matrix", models.BinaryField(default=bytes)),
                (
                    "document",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="vectors",
                        to="llm.document",
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="core.job"
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="document",
            constraint=models.CheckConstraint(
                condition=models.Q(("doc_type__in", ["protocol", "crf", "icf", "other"])), name="known_document_type"
            ),
        ),
        migrations.AddConstraint(
            model_name="storedpassage",
            constraint=models.UniqueConstraint(fields=("document", "number"), name="one_passage_per_number"),
        ),
    ]
