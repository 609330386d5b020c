from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from core.actions.members import record_export
from core.language import reader_language
from core.views.support import download
from cra_agent import listing
from cra_agent.actions.findings import confirm_finding, waive_finding
from cra_agent.api.studies import StudyView
from cra_agent.domain.lifecycle import FindingState
from cra_agent.forms import FindingFilter
from cra_agent.models import Finding
from cra_agent.selectors.findings import findings, last_done_run

FILTERS = [OpenApiParameter(name) for name in FindingFilter().fields]
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


class FindingSerializer(serializers.Serializer[Finding]):
    def get_fields(self) -> dict[str, Any]:
        texts = ("subject", "form", "field", "check", "class", "severity", "value", "message")
        return {
            "id": serializers.IntegerField(),
            **{name: serializers.CharField() for name in texts},
            **{name: serializers.CharField(allow_null=True) for name in ("event", "site", "resolution")},
            "instance": serializers.IntegerField(allow_null=True),
            "state": serializers.ChoiceField([state.value for state in FindingState]),
            "rechecked": serializers.BooleanField(help_text="False while the last run had no answer for it."),
        }

    def to_representation(self, finding: Finding) -> dict[str, Any]:
        return {
            "id": finding.pk,
            **listing.finding_row(finding.failure, reader_language()),
            "state": finding.state,
            "resolution": finding.resolution or None,
            "rechecked": finding.rechecked,
        }


class WaiverSerializer(serializers.Serializer[Any]):
    reason = serializers.CharField(max_length=2000)


class FindingView(StudyView):
    serializer_class = FindingSerializer

    def filters(self) -> dict[str, str]:
        asked = FindingFilter(self.request.query_params)
        if not asked.is_valid():
            raise serializers.ValidationError(
                {name: [str(error) for error in errors] for name, errors in asked.errors.items()}
            )
        return {name: value for name, value in asked.cleaned_data.items() if value}

    def get_queryset(self) -> QuerySet[Finding]:
        return findings(self.workspace, **self.filters())

    def finding(self) -> Finding:
        return get_object_or_404(self.workspace.findings, pk=self.kwargs["finding_id"])


class Findings(ListModelMixin, FindingView):
    @extend_schema(parameters=FILTERS)
    def get(self, request: Request, pk: int) -> Response:
        return self.list(request)


class OneFinding(FindingView):
    def get(self, request: Request, **kwargs: int) -> Response:
        return Response(FindingSerializer(self.finding()).data)


class Confirm(FindingView):
    @extend_schema(request=None)
    def post(self, request: Request, **kwargs: int) -> Response:
        return Response(FindingSerializer(confirm_finding(self.workspace, by=self.user, finding=self.finding())).data)


class Waive(FindingView):
    @extend_schema(request=WaiverSerializer)
    def post(self, request: Request, **kwargs: int) -> Response:
        waived = waive_finding(self.workspace, by=self.user, finding=self.finding(), **self.valid(WaiverSerializer))
        return Response(FindingSerializer(waived).data)


class Export(FindingView):
    extension = "csv"

    @extend_schema(parameters=FILTERS, responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: int) -> HttpResponse:
        rows = list(map(FindingSerializer().to_representation, self.get_queryset()))
        if self.extension == "csv":
            content, content_type = listing.to_csv(rows), "text/csv; charset=utf-8"
        else:
            run = last_done_run(self.workspace)
            unevaluated = (
                [listing.unevaluated_row(entry, reader_language()) for entry in run.unevaluated] if run else []
            )
            content = listing.to_xlsx(rows, unevaluated=unevaluated, language=reader_language())
            content_type = XLSX
        record_export(self.workspace, by=self.user, file=f"findings.{self.extension}", rows=len(rows), **self.filters())
        return download(
            content, filename=f"{self.workspace.name[:80]} findings.{self.extension}", content_type=content_type
        )
