"""The calculator on its own. It reads no protocol and stores nothing."""

from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import ApiView
from core.language import reader_language, say
from core.text import LANGUAGES
from protocol_agent.domain.checking import MAX_CHARACTERS
from protocol_agent.domain.sample_size import describe
from protocol_agent.domain.sample_size.compute import compute
from protocol_agent.domain.sample_size.design import Design, Framework, Outcome
from protocol_agent.domain.sample_size.designs import DESIGNS
from protocol_agent.domain.sample_size.inputs import ABSENT, Input


class SampleSizeDesignSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    title = serializers.CharField()
    heading = serializers.CharField()
    outcomes = serializers.ListField(child=serializers.CharField(help_text=" | ".join(Outcome)))
    framework = serializers.CharField(help_text=" | ".join(Framework))
    method = serializers.CharField()
    reference = serializers.CharField()
    inputs = serializers.ListField(
        child=serializers.DictField(), help_text="name, label, help, required, default, choices and limits"
    )


class CalculationSerializer(serializers.Serializer[Any]):
    design = serializers.CharField()
    inputs = serializers.JSONField(default=dict, help_text="By the names of the command's flags")
    language = serializers.ChoiceField(list(LANGUAGES.items()), required=False)
    outcome = serializers.CharField(default="", allow_blank=True, max_length=MAX_CHARACTERS)
    # A serializer's fields have a `source` of their own, which this does not disturb.
    source = serializers.CharField(default="", allow_blank=True, max_length=MAX_CHARACTERS)  # type: ignore[assignment]


class SampleSize(ApiView):
    serializer_class = SampleSizeDesignSerializer

    @extend_schema(responses=SampleSizeDesignSerializer(many=True))
    def get(self, request: Request) -> Response:
        designs: Any = [_design_json(design) for design in DESIGNS.values()]
        return self.get_paginated_response(self.paginate_queryset(designs))

    @extend_schema(
        request=CalculationSerializer,
        responses={
            200: OpenApiResponse(OpenApiTypes.OBJECT, "The result as the command prints it with --json"),
            400: OpenApiResponse(OpenApiTypes.OBJECT, "An input is impossible, or the design has no method here"),
        },
    )
    def post(self, request: Request) -> Response:
        body = self.valid(CalculationSerializer)
        result, language = compute(body["design"], body["inputs"]), body.get("language", reader_language())
        return Response(describe.with_justification(result, language, outcome=body["outcome"], source=body["source"]))


def _design_json(design: Design) -> dict[str, Any]:
    return {
        "name": design.name,
        "title": say(design.title),
        "heading": say(design.heading),
        "outcomes": design.outcomes,
        "framework": design.framework,
        "method": say(design.method),
        "reference": design.reference,
        "inputs": [_input_json(item) for item in design.inputs],
    }


def _input_json(item: Input) -> dict[str, Any]:
    return {
        "name": item.name,
        "label": say(item.label),
        "help": say(item.help),
        "required": item.required,
        "default": None if item.default == ABSENT else item.default,
        "choices": list(item.choices),
        "limits": None if item.choices else say(item.limits.wording),
    }
