"""Generating the document, its sections and its to-do list."""

from typing import Any

from django.http import Http404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from core.roles import Permission
from llm import gateway
from protocol_agent.actions.answers import request_options, save_answer, skip_item
from protocol_agent.actions.generation import generate, stop_generating
from protocol_agent.actions.prose import accept_section, edit_section, request_section
from protocol_agent.api.document_serializers import (
    EditSerializer,
    ManuscriptSerializer,
    SectionSerializer,
    SeenSerializer,
    TodoItemSerializer,
    document_json,
    section_json,
    task_json,
)
from protocol_agent.api.views import ProtocolView
from protocol_agent.selectors import manuscript as selectors
from protocol_agent.selectors.document import progress


def conflict(codes: str) -> OpenApiResponse:
    return OpenApiResponse(OpenApiTypes.OBJECT, codes)


class Document(ProtocolView):
    @extend_schema(responses=ManuscriptSerializer)
    def get(self, request: Request, pk: int) -> Response:
        return Response(document_json(self.workspace))


class Generate(ProtocolView):
    @extend_schema(request=None, responses={202: ManuscriptSerializer, 409: conflict("`dependencies`")})
    def post(self, request: Request, pk: int) -> Response:
        """Writes the prose that is missing or stale and not edited, saves a version, then runs the review."""
        generate(self.workspace, by=self.user, with_model=gateway.is_configured())
        return Response(document_json(self.workspace), status=202)


class StopGenerating(ProtocolView):
    @extend_schema(request=None, responses=ManuscriptSerializer)
    def post(self, request: Request, pk: int) -> Response:
        stop_generating(self.workspace, by=self.user)
        return Response(document_json(self.workspace))


class SectionView(ProtocolView):
    def shown(self, status: int = 200) -> Response:
        writing = progress(self.workspace)
        sheet = selectors.manuscript(self.workspace).sheets.get(self.kwargs["code"])
        if sheet is None:
            raise Http404
        return Response(section_json(sheet, writing), status=status)

    def arguments(self, serializer: Any) -> dict[str, Any]:
        self.shown()  # or 404
        body = self.allowed_body(Permission.EDIT_PROTOCOL, serializer)
        return {"by": self.user, "section": self.kwargs["code"], **body}


class Section(SectionView):
    @extend_schema(responses=SectionSerializer)
    def get(self, request: Request, **kwargs: Any) -> Response:
        return self.shown()

    @extend_schema(request=EditSerializer, responses={200: SectionSerializer, 409: conflict("`stale`")})
    def put(self, request: Request, **kwargs: Any) -> Response:
        edit_section(self.workspace, **self.arguments(EditSerializer))
        return self.shown()


class Rewrite(SectionView):
    @extend_schema(
        request=SeenSerializer, responses={202: SectionSerializer, 409: conflict("`stale`, `facts` or `dependencies`")}
    )
    def post(self, request: Request, **kwargs: Any) -> Response:
        """Has the model write this section alone, in place of its prose."""
        request_section(self.workspace, **self.arguments(SeenSerializer))
        return self.shown(202)


class Accept(SectionView):
    @extend_schema(request=SeenSerializer, responses={200: SectionSerializer, 409: conflict("`stale`")})
    def post(self, request: Request, **kwargs: Any) -> Response:
        """Vouches for flagged or stale prose as it stands."""
        accept_section(self.workspace, **self.arguments(SeenSerializer))
        return self.shown()


class TodoView(ProtocolView):
    def items(self) -> dict[str, dict[str, Any]]:
        tasks = selectors.tasks(self.workspace, selectors.facts(self.workspace))
        return {key: task_json(task, self.workspace.language) for key, task in tasks.items()}

    def known_key(self) -> str:
        key: str = self.kwargs["key"]
        if key not in self.items():
            raise Http404
        return key


class Todo(TodoView):
    @extend_schema(responses=TodoItemSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """Every item that applies to this study, settled or not."""
        return self.get_paginated_response(self.paginate_queryset(list(self.items().values())))


class TodoItem(TodoView):
    @extend_schema(responses=TodoItemSerializer)
    def get(self, request: Request, pk: int, key: str) -> Response:
        return Response(self.items()[self.known_key()])

    @extend_schema(request=EditSerializer, responses={200: TodoItemSerializer, 409: conflict("`stale` or `board`")})
    def put(self, request: Request, pk: int, key: str) -> Response:
        key = self.known_key()
        save_answer(
            self.workspace, by=self.user, key=key, **self.allowed_body(Permission.EDIT_PROTOCOL, EditSerializer)
        )
        return Response(self.items()[key])


class Skip(TodoView):
    @extend_schema(request=None, responses=TodoItemSerializer)
    def post(self, request: Request, pk: int, key: str) -> Response:
        skip_item(self.workspace, by=self.user, key=self.known_key())
        return Response(self.items()[key])


class Propose(TodoView):
    @extend_schema(request=None, responses={202: TodoItemSerializer, 409: conflict("`fact`")})
    def post(self, request: Request, pk: int, key: str) -> Response:
        """Asks the model for options for a study decision."""
        request_options(self.workspace, by=self.user, key=self.known_key())
        return Response(self.items()[key], status=202)
