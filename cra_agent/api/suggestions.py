from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from core.language import say
from cra_agent.actions.suggestions import accept_suggestion, approve_suggestion, reject_suggestion
from cra_agent.api.studies import StudyView
from cra_agent.domain.coverage import LONGEST_TEXT
from cra_agent.engine.rules import parse_rule
from cra_agent.models import Suggestion
from cra_agent.selectors.suggestions import suggestions

ACCEPTANCES = {"accept": accept_suggestion, "approve": approve_suggestion}


class SuggestedRuleSerializer(serializers.Serializer[Suggestion]):
    id = serializers.IntegerField()
    state = serializers.ChoiceField(Suggestion.State.values)
    rule = serializers.DictField(source="stored_definition", help_text="As proposed. Its `source` has the passage.")
    why = serializers.CharField(help_text="The model's words.")
    model = serializers.CharField()
    rehearsal = serializers.SerializerMethodField(help_text="When it was proposed. Null for a limited member.")
    rule_id = serializers.CharField(source="version.rule.code", allow_null=True, help_text="Once it is accepted.")

    def get_rehearsal(self, suggestion: Suggestion) -> dict[str, Any] | None:
        if self.context["view"].sight.is_limited:
            return None
        warnings = {code: say(warning) for code, warning in suggestion.rehearsal["warnings"].items()}
        return {"counts": suggestion.rehearsal["counts"], "warnings": warnings}


class AcceptanceSerializer(serializers.Serializer[Any]):
    rule = serializers.DictField(required=False, help_text="The whole rule, if it is to differ from the suggestion.")


class RejectionSerializer(serializers.Serializer[Any]):
    reason = serializers.CharField(required=False, allow_blank=True, max_length=LONGEST_TEXT)


class SuggestionView(StudyView):
    serializer_class = SuggestedRuleSerializer

    def suggestion(self) -> Suggestion:
        return get_object_or_404(suggestions(self.workspace, self.sight), pk=self.kwargs["suggestion_id"])


class Suggestions(ListModelMixin, SuggestionView):
    def get_queryset(self) -> QuerySet[Suggestion]:
        return suggestions(self.workspace, self.sight, state=self.request.query_params.get("state", ""))

    @extend_schema(parameters=[OpenApiParameter("state", enum=Suggestion.State.values)])
    def get(self, request: Request, pk: int) -> Response:
        return self.list(request)


class Accept(SuggestionView):
    decision = "accept"

    @extend_schema(request=AcceptanceSerializer)
    def post(self, request: Request, **kwargs: int) -> Response:
        """`accept` makes a draft, and `approve` puts it in force."""
        suggestion, given = self.suggestion(), self.valid(AcceptanceSerializer)
        edited = parse_rule(given["rule"]) if "rule" in given else None
        ACCEPTANCES[self.decision](self.workspace, by=self.user, suggestion=suggestion, edited=edited)
        return Response(self.get_serializer(suggestion).data)


class Reject(SuggestionView):
    @extend_schema(request=RejectionSerializer)
    def post(self, request: Request, **kwargs: int) -> Response:
        suggestion = self.suggestion()
        reject_suggestion(self.workspace, by=self.user, suggestion=suggestion, **self.valid(RejectionSerializer))
        return Response(self.get_serializer(suggestion).data)
