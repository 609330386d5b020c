from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.models import Membership
from cra_agent.actions.sight import limit_member, set_blinded_fields
from cra_agent.api.studies import StudyView
from cra_agent.selectors.sight import blinded_fields, model_sight


def _names(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(max_length=200), max_length=2000, **options)


def _reason() -> serializers.CharField:
    return serializers.CharField(
        max_length=2000, write_only=True, allow_blank=True, default="", help_text="To unblind."
    )


class BlindingSerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        withheld = _names(read_only=True, help_text="These fields, and those that would betray them.")
        return {"fields": _names(), "withheld": withheld, "reason": _reason()}


class LimitsSerializer(serializers.Serializer[Any]):
    blinded = serializers.BooleanField()
    sites = _names(help_text="Data access groups. Empty for every site.")
    reason = _reason()


class Blinding(StudyView):
    serializer_class = BlindingSerializer

    def get(self, request: Request, pk: int) -> Response:
        study = self.workspace
        return Response({"fields": blinded_fields(study), "withheld": sorted(model_sight(study).withheld)})

    def put(self, request: Request, pk: int) -> Response:
        """Replaces the list of blinded fields."""
        set_blinded_fields(self.workspace, by=self.user, **self.valid(BlindingSerializer))
        return self.get(request, pk)


class Limits(StudyView):
    serializer_class = LimitsSerializer

    def get(self, request: Request, **kwargs: int) -> Response:
        member = self._member()
        return Response({"blinded": member.is_blinded, "sites": member.sites})

    def put(self, request: Request, **kwargs: int) -> Response:
        limit_member(self.workspace, by=self.user, member=self._member(), **self.valid(LimitsSerializer))
        return self.get(request)

    def _member(self) -> Membership:
        return get_object_or_404(self.workspace.memberships, pk=self.kwargs["member_id"])
