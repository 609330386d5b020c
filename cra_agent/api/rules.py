from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from cra_agent.actions.rules import save_rules
from cra_agent.api.studies import StudyView
from cra_agent.engine.rules import KEYS, parse_rule
from cra_agent.models import RuleVersion
from cra_agent.selectors.rules import current_rules
from cra_agent.selectors.sight import seen_rules


class RuleSerializer(serializers.Serializer[RuleVersion]):
    def get_fields(self) -> dict[str, Any]:
        return {
            **{key: serializers.CharField(source=f"stored_definition.{key}", required=key == "id") for key in KEYS},
            "template": serializers.CharField(source="stored_definition.template", required=False),
            "inputs": serializers.DictField(source="stored_definition.inputs", required=False),
            "source": serializers.DictField(source="stored_definition.source", required=False),
            "data_quality": serializers.BooleanField(source="stored_definition.data_quality", required=False),
            "state": serializers.ChoiceField(RuleVersion.State.values, read_only=True),
            "version": serializers.IntegerField(source="number", read_only=True),
        }


class Rules(ListModelMixin, StudyView):
    serializer_class = RuleSerializer

    def get_queryset(self) -> QuerySet[RuleVersion]:
        return seen_rules(current_rules(self.workspace), self.sight)

    def get(self, request: Request, pk: int) -> Response:
        return self.list(request)

    @extend_schema(responses={201: RuleSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Saves a rule, or a new version of the one with this id. A whole rules file goes to `imports/`."""
        posted: Any = request.data
        if isinstance(posted, dict):  # so that a rule read from this route can be edited and posted back
            posted = {key: value for key, value in posted.items() if key not in ("state", "version")}
        [version] = save_rules(self.workspace, by=self.user, rules=[parse_rule(posted)])
        return Response(RuleSerializer(version).data, status=201)
