from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from core.language import reader_language
from cra_agent.actions.runs import start_run
from cra_agent.api.studies import StudyView
from cra_agent.listing import unevaluated_row
from cra_agent.models import QcRun
from cra_agent.selectors.findings import runs


class RunSerializer(serializers.ModelSerializer[QcRun]):
    state = serializers.ChoiceField(["queued", "running", "done", "failed"])
    unevaluated = serializers.SerializerMethodField(help_text="As `trialwright check` prints them.")

    class Meta:
        model = QcRun
        fields = ["id", "state", "created_at", "finished_at", "as_of", "counts", "changes", "unevaluated"]

    def get_unevaluated(self, run: QcRun) -> list[dict[str, Any]]:
        return [unevaluated_row(entry, reader_language()) for entry in run.unevaluated]


class Runs(ListModelMixin, StudyView):
    serializer_class = RunSerializer

    def get_queryset(self) -> QuerySet[QcRun]:
        return runs(self.workspace)

    def get(self, request: Request, pk: int) -> Response:
        return self.list(request)

    @extend_schema(request=None, responses={202: RunSerializer})
    def post(self, request: Request, pk: int) -> Response:
        return Response(RunSerializer(start_run(self.workspace, by=self.user)).data, status=202)


class OneRun(StudyView):
    serializer_class = RunSerializer

    def get(self, request: Request, pk: int, run_id: int) -> Response:
        return Response(RunSerializer(get_object_or_404(runs(self.workspace), pk=run_id)).data)
