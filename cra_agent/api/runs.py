from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from core.language import reader_language, say
from cra_agent.actions.runs import start_run
from cra_agent.api.studies import StudyView
from cra_agent.domain.runs import Cause
from cra_agent.listing import unevaluated_row
from cra_agent.models import QcRun
from cra_agent.selectors.findings import runs
from cra_agent.selectors.shares import seen_run


class RunSerializer(serializers.ModelSerializer[QcRun]):
    state = serializers.ChoiceField(["queued", "running", "done", "failed"])
    cause = serializers.ChoiceField([cause.value for cause in Cause])
    subjects = serializers.SerializerMethodField(help_text="How many it was asked to check, or null for all.")
    error = serializers.SerializerMethodField(help_text="Why it failed.")
    unevaluated = serializers.SerializerMethodField(
        help_text="The whole study's, as `trialwright check` prints them. Null for an earlier run on some subjects."
    )

    class Meta:
        model = QcRun
        fields = ["id", "state", "cause", "subjects", "error", "created_at", "started_at", "finished_at", "as_of"]
        fields += ["counts", "changes", "unevaluated"]

    def to_representation(self, run: QcRun) -> dict[str, Any]:
        return super().to_representation(seen_run(run, self.context["view"].sight))

    def get_subjects(self, run: QcRun) -> int | None:
        return None if run.is_whole else len(run.subjects)

    def get_error(self, run: QcRun) -> str | None:
        return say(run.problem) if run.problem else None

    def get_unevaluated(self, run: QcRun) -> list[dict[str, Any]] | None:
        if run.stored_unevaluated is None:
            return None
        return [unevaluated_row(entry, reader_language()) for entry in run.unevaluated]


class Runs(ListModelMixin, StudyView):
    serializer_class = RunSerializer

    def get_queryset(self) -> QuerySet[QcRun]:
        return runs(self.workspace)

    def get(self, request: Request, pk: int) -> Response:
        return self.list(request)

    @extend_schema(request=None, responses={202: RunSerializer})
    def post(self, request: Request, pk: int) -> Response:
        return Response(self.get_serializer(start_run(self.workspace, by=self.user)).data, status=202)


class OneRun(StudyView):
    serializer_class = RunSerializer

    def get(self, request: Request, pk: int, run_id: int) -> Response:
        return Response(self.get_serializer(get_object_or_404(runs(self.workspace), pk=run_id)).data)
