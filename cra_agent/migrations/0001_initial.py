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
            name="QcRun",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("finished_at", models.DateTimeField(null=True)),
                ("failed", models.BooleanField(default=False)),
                ("as_of", models.DateTimeField(null=True)),
                ("source_revision", models.PositiveIntegerField(null=True)),
                ("rule_versions", models.JSONField(default=list)),
                ("counts", models.JSONField(default=dict)),
                ("changes", models.JSONField(default=dict)),
                ("stored_unevaluated", models.JSONField(default=list)),
                (
                    "job",
                    models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, related_name="+", to="core.job"),
                ),
                (
                    "started_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="core.study"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Source",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("revision", models.PositiveIntegerField(default=0)),
                ("stored_design", models.JSONField()),
                ("columns", models.JSONField(default=list)),
                ("counts", models.JSONField(default=dict)),
                ("files", models.JSONField(default=dict)),
                ("notes", models.JSONField(default=list)),
                ("losses", models.JSONField(default=list)),
                ("data_at", models.DateTimeField(null=True)),
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="source", to="core.study"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="StudyRule",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("code", models.CharField(max_length=100)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="rules", to="core.study"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RuleVersion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("stored_definition", models.JSONField()),
                (
                    "state",
                    models.CharField(
                        choices=[("draft", "Draft"), ("approved", "Approved"), ("retired", "Retired")],
                        default="draft",
                        max_length=10,
                    ),
                ),
                ("approved_at", models.DateTimeField(null=True)),
                (
                    "approved_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "rule",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="versions", to="cra_agent.studyrule"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="BlindedField",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                (
                    "study",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="blinded_fields",
                        to="core.study",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("study", "name"), name="one_mark_per_field")],
            },
        ),
        migrations.CreateModel(
            name="Record",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("subject", models.TextField()),
                ("event", models.TextField(blank=True)),
                ("form", models.TextField(blank=True)),
                ("instance", models.BigIntegerField()),
                ("copy", models.PositiveIntegerField()),
                ("cells", models.TextField()),
                ("digest", models.CharField(max_length=32)),
                (
                    "study",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="records",
                        to="core.study",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("study", "subject", "event", "form", "instance", "copy"), name="one_record_per_row"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Finding",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("check_name", models.CharField(max_length=100)),
                ("subject", models.TextField()),
                ("event", models.TextField(blank=True)),
                ("form", models.TextField()),
                ("instance", models.BigIntegerField()),
                ("field", models.TextField()),
                ("site", models.TextField(blank=True)),
                ("rule_class", models.CharField(max_length=30)),
                ("severity", models.CharField(max_length=10)),
                ("value", models.TextField(blank=True)),
                ("message", models.JSONField()),
                ("evidence", models.CharField(max_length=64)),
                ("state", models.CharField(default="new", max_length=10)),
                ("gap", models.CharField(blank=True, max_length=20)),
                ("opened_at", models.DateTimeField()),
                ("resolution", models.CharField(blank=True, max_length=10)),
                ("resolved_at", models.DateTimeField(null=True)),
                ("reason", models.TextField(blank=True)),
                (
                    "resolved_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="findings",
                        to="core.study",
                    ),
                ),
                (
                    "rule_version",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="cra_agent.ruleversion",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["study", "state", "severity"], name="cra_agent_f_study_i_f88434_idx"),
                    models.Index(fields=["study", "state", "gap"], name="cra_agent_f_study_i_a10a45_idx"),
                ],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("study", "subject", "event", "form", "instance", "field", "check_name"),
                        name="one_finding_per_target",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("resolution", ""), ("resolved_at", None), ("state__in", ["new", "confirmed"])),
                            models.Q(
                                ("resolved_at__isnull", False),
                                ("state", "resolved"),
                                models.Q(("resolution", ""), _negated=True),
                            ),
                            _connector="OR",
                        ),
                        name="resolution_goes_with_resolved",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("reason", ""), ("resolution", "waived"), _negated=True),
                        name="waiver_has_a_reason",
                    ),
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="studyrule",
            constraint=models.UniqueConstraint(fields=("study", "code"), name="one_rule_per_code"),
        ),
        migrations.AddConstraint(
            model_name="ruleversion",
            constraint=models.UniqueConstraint(fields=("rule", "number"), name="one_version_per_number"),
        ),
        migrations.AddConstraint(
            model_name="ruleversion",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "retired"), _negated=True),
                fields=("rule", "state"),
                name="one_draft_and_one_approved_version",
            ),
        ),
        migrations.AddConstraint(
            model_name="ruleversion",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("state", "approved"), _negated=True), ("approved_at__isnull", False), _connector="OR"
                ),
                name="approval_has_a_time",
            ),
        ),
    ]
