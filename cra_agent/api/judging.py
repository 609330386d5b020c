"""The budget of soft rules, and the requests to read the protocol."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.language import say
from cra_agent.actions.readings import start_reading
from cra_agent.actions.verdicts import set_budget
from cra_agent.api.studies import StudyView
from cra_agent.models import Judging, ProtocolReading
from cra_agent.selectors.verdicts import budget_of, judgings


class _WorkSerializer(serializers.Serializer[Any]):
    finished_at = serializers.DateTimeField(read_only=True, allow_null=True)
    progress = serializers.DictField(source="job.progress", read_only=True)
    problem = serializers.SerializerMethodField()

    def get_problem(self, work: Judging | ProtocolReading) -> str | None:
        return say(work.problem) if work.problem else None


class JudgingSerializer(_WorkSerializer):
    asked = serializers.IntegerField()
    failed = serializers.IntegerField(help_text="Rows with no usable answer.")
    left = serializers.IntegerField(help_text="Rows that wait for a later run.")


class SoftRulesSerializer(serializers.Serializer[Any]):
    budget = serializers.IntegerField(help_text="Rows that one run may send to the model.")
    last = JudgingSerializer(read_only=True, allow_null=True, help_text="Null for a limited member.")


class SoftRules(StudyView):
    serializer_class = SoftRulesSerializer

    def get(self, request: Request, pk: int) -> Response:
        last = None if self.sight.is_limited else judgings(self.workspace).first()
        return Response(SoftRulesSerializer({"budget": budget_of(self.workspace), "last": last}).data)

    def put(self, request: Request, pk: int) -> Response:
        set_budget(self.workspace, by=self.user, rows=self.valid(SoftRulesSerializer)["budget"])
        return self.get(request, pk)


class ReadingSerializer(_WorkSerializer):
    id = serializers.IntegerField(read_only=True)
    kind = serializers.ChoiceField(ProtocolReading.Kind.values)
    document = serializers.IntegerField(
        source="document_id", required=False, allow_null=True, help_text="By default the newest protocol."
    )
    state = serializers.CharField(read_only=True, help_text="queued, running, done or failed")
    added = serializers.IntegerField(read_only=True)
    dropped = serializers.SerializerMethodField(help_text="The proposals that code refused.")

    def get_dropped(self, reading: ProtocolReading) -> list[dict[str, str]]:
        return [{"id": name, "reason": say(reason)} for name, reason in reading.dropped]


class Readings(StudyView):
    serializer_class = ReadingSerializer

    @extend_schema(responses={202: ReadingSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """409 with the code `no_model`, `no_protocol` or `no_data` says what is missing."""
        reading = start_reading(self.workspace, by=self.user, **self.valid(ReadingSerializer))
        return Response(ReadingSerializer(reading).data, status=202)


class OneReading(StudyView):
    serializer_class = ReadingSerializer

    def get(self, request: Request, pk: int, reading_id: int) -> Response:
        return Response(ReadingSerializer(get_object_or_404(self.workspace.readings, pk=reading_id)).data)
