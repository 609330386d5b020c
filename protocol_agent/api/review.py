from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.language import say
from core.roles import Permission
from core.text import Text
from protocol_agent.actions.review import dismiss_point, reopen_point, request_review
from protocol_agent.api.serializers import StrictText
from protocol_agent.api.views import ProtocolView
from protocol_agent.models import Protocol, Review
from protocol_agent.selectors import review as selectors


class Said(serializers.CharField):
    """In the language of the request."""

    def to_representation(self, value: Any) -> str:
        sentence: Text | dict[str, Any] = value
        return say(sentence)


class ReviewValueSerializer(serializers.Serializer[Any]):
    part = serializers.CharField(source="place.part", help_text="`stage`, `section` or `todo`.")
    key = serializers.CharField(source="place.key", help_text="The stage's or section's code, or the item's key.")
    field = Said(source="name")
    value = Said(source="shown", allow_null=True)


class ReviewDismissalSerializer(serializers.Serializer[Any]):
    reason = serializers.CharField()
    by = serializers.CharField()
    at = serializers.DateTimeField()


class ReviewPointSerializer(serializers.Serializer[Any]):
    id = serializers.CharField(source="point.id")
    level = serializers.CharField(source="point.level", help_text="`error`, `warning` or, from the model, `opinion`.")
    problem = Said(source="point.problem")
    fix = Said(source="point.fix")
    values = ReviewValueSerializer(source="point.values", many=True)
    caveats = serializers.ListField(child=Said(), source="point.caveats", help_text="Why to doubt an opinion.")
    fingerprint = serializers.CharField(source="point.fingerprint", help_text="Changes with the values.")
    dismissal = ReviewDismissalSerializer(allow_null=True, help_text="Null while the point is open.")


class ReviewGapSerializer(serializers.Serializer[Any]):
    needs = ReviewValueSerializer(source="value")
    request = Said()


class ReviewCheckSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField()
    code = serializers.CharField()
    title = Said()
    verdict = serializers.CharField(help_text="`passed`, `failed`, `not_checked` or `not_applicable`.")
    points = serializers.ListField(child=serializers.CharField(), source="point_ids")
    not_checked = ReviewGapSerializer(source="gaps", many=True)
    not_applicable = Said(source="exempt", allow_null=True)


class ChecklistItemSerializer(serializers.Serializer[Any]):
    guideline = serializers.CharField()
    number = serializers.CharField()
    topic = Said()
    section = serializers.CharField()
    status = serializers.CharField(help_text="`filled`, `partial`, `blank` or `not_applicable`.")
    missing = serializers.ListField(child=serializers.CharField(), help_text="Keys of the to-do list.")


class ReviewRunSerializer(serializers.ModelSerializer[Review]):
    state = serializers.CharField(help_text="`pending`, `done` or `failed`.")
    step = serializers.CharField(allow_null=True, help_text="While pending: `waiting`, `checks` or `critique`.")
    no_critique = Said(allow_null=True, help_text="Why the model gave none.")

    class Meta:
        model = Review
        fields = ["id", "state", "step", "requested_at", "finished_at", "no_critique"]


class ReviewSerializer(serializers.Serializer[Any]):
    last_run = ReviewRunSerializer(source="last", allow_null=True)
    pending_run = ReviewRunSerializer(source="pending", allow_null=True)
    out_of_date = serializers.BooleanField(source="is_out_of_date", help_text="Changed since the last run.")
    points = ReviewPointSerializer(source="standing.findings", many=True)
    checks = ReviewCheckSerializer(source="standing.outcomes", many=True)
    checklist = ChecklistItemSerializer(source="coverage", many=True)


class NewDismissalSerializer(serializers.Serializer[Any]):
    reason = StrictText()
    fingerprint = StrictText(required=False, help_text="The point's, as you read it. Refused if it has changed.")


def _answer(protocol: Protocol) -> Response:
    return Response(ReviewSerializer(selectors.summary(protocol)).data)


class MethodologyReview(ProtocolView):
    @extend_schema(responses=ReviewSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """The checks and the checklist are of the protocol as it is now. Opinions are from the last critique."""
        return _answer(self.workspace)

    @extend_schema(request=None, responses={202: ReviewRunSerializer})
    def post(self, request: Request, pk: int) -> Response:
        return Response(ReviewRunSerializer(request_review(self.workspace, by=self.user)).data, status=202)


class PointDismissal(ProtocolView):
    @extend_schema(
        request=NewDismissalSerializer,
        responses={200: ReviewSerializer, 409: OpenApiResponse(OpenApiTypes.OBJECT, "`gone`, `stale` or `dismissed`")},
    )
    def post(self, request: Request, pk: int, point: str) -> Response:
        """Holds until the values that the point is about change."""
        body = self.allowed_body(Permission.DISMISS_POINT, NewDismissalSerializer)
        dismiss_point(self.workspace, by=self.user, point=point, reason=body["reason"], seen=body.get("fingerprint"))
        return _answer(self.workspace)

    @extend_schema(responses={200: ReviewSerializer, 409: OpenApiResponse(OpenApiTypes.OBJECT, "`gone` or `open`")})
    def delete(self, request: Request, pk: int, point: str) -> Response:
        reopen_point(self.workspace, by=self.user, point=point)
        return _answer(self.workspace)
