from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from core.actions.members import change_settings
from core.api.base import ApiView, WorkspaceApiView
from core.audit import require
from core.roles import Permission
from protocol_agent.actions.board import confirm_stage, save_draft, set_focus
from protocol_agent.actions.protocols import create_protocol, set_archived
from protocol_agent.actions.turns import post_turn, retry_reply, stop_reply
from protocol_agent.api.serializers import (
    BoardSerializer,
    ExchangeSerializer,
    MessageSerializer,
    NewMessageSerializer,
    NewProtocolSerializer,
    ProtocolChangeSerializer,
    ProtocolSerializer,
    StageDataSerializer,
    StageVersionSerializer,
    board_json,
    version_json,
)
from protocol_agent.domain.stages import STAGES
from protocol_agent.models import Protocol, Turn
from protocol_agent.selectors import protocols as selectors
from protocol_agent.selectors.turns import turns

_STAGE = OpenApiParameter("stage", str, OpenApiParameter.PATH, enum=list(STAGES))


def _refusal(description: str) -> OpenApiResponse:
    return OpenApiResponse(OpenApiTypes.OBJECT, description)


class Protocols(ListModelMixin, ApiView):
    serializer_class = ProtocolSerializer

    def get_queryset(self) -> QuerySet[Protocol]:
        return Protocol.visible_to(self.user)

    def get(self, request: Request) -> Response:
        return self.list(request)

    @extend_schema(request=NewProtocolSerializer, responses={201: BoardSerializer})
    def post(self, request: Request) -> Response:
        body = self.valid(NewProtocolSerializer)
        protocol = create_protocol(by=self.user, name=body["title"], language=body["language"])
        return Response(board_json(protocol, selectors.board(protocol)), status=201)


class ProtocolView(WorkspaceApiView[Protocol]):
    model = Protocol

    def allowed_body(self, needs: Permission, serializer: Any) -> dict[str, Any]:
        """Someone whose role forbids the request hears that, and not what is wrong with its body."""
        require(self.user, needs, self.workspace)
        return self.valid(serializer)

    def known_stage(self) -> str:
        stage: str = self.kwargs["stage"]
        if stage not in STAGES:
            raise Http404
        return stage


class ProtocolBoard(ProtocolView):
    @extend_schema(responses=BoardSerializer)
    def get(self, request: Request, pk: int) -> Response:
        return Response(board_json(self.workspace, selectors.board(self.workspace)))

    @extend_schema(request=ProtocolChangeSerializer, responses=BoardSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """Moves the focus, renames or archives. Only a PI may do the last two."""
        protocol = self.workspace
        needs = Permission.MANAGE if protocol.is_archived else Permission.EDIT_PROTOCOL
        body = self.allowed_body(needs, ProtocolChangeSerializer)
        with transaction.atomic():
            if "title" in body:
                change_settings(protocol, by=self.user, name=body["title"])
            if body.get("archived") is False:
                set_archived(protocol, by=self.user, archived=False)
            if "focus" in body:
                set_focus(protocol, by=self.user, stage=body["focus"])
            if body.get("archived"):
                set_archived(protocol, by=self.user, archived=True)
        return Response(board_json(protocol, selectors.board(protocol)))


class Draft(ProtocolView):
    @extend_schema(
        parameters=[_STAGE],
        request=StageDataSerializer,
        responses={200: BoardSerializer, 409: _refusal("`stale`: the stage changed after `revision`.")},
    )
    def put(self, request: Request, **kwargs: Any) -> Response:
        """Replaces the stage's draft, which may be incomplete. What was confirmed stays as it is."""
        stage = self.known_stage()
        body = self.allowed_body(Permission.EDIT_PROTOCOL, StageDataSerializer)
        return Response(board_json(self.workspace, save_draft(self.workspace, by=self.user, stage=stage, **body)))


class Confirm(ProtocolView):
    @extend_schema(
        parameters=[_STAGE],
        request=StageDataSerializer,
        responses={
            200: BoardSerializer,
            400: _refusal("The data is incomplete or cannot be used."),
            409: _refusal("`code` is `stale`, or `dependencies` with `quick_actions`."),
        },
    )
    def post(self, request: Request, **kwargs: Any) -> Response:
        """Stores the data as it was sent. A sample size is computed from its design and inputs."""
        stage = self.known_stage()
        body = self.allowed_body(Permission.CONFIRM_STAGE, StageDataSerializer)
        return Response(board_json(self.workspace, confirm_stage(self.workspace, by=self.user, stage=stage, **body)))


class History(ProtocolView):
    @extend_schema(parameters=[_STAGE], responses=StageVersionSerializer(many=True))
    def get(self, request: Request, **kwargs: Any) -> Response:
        """Each confirmation of the stage, newest first, with what it changed."""
        stage = selectors.board(self.workspace).stages[self.known_stage()]
        page = self.paginate_queryset(selectors.stage_versions(self.workspace, stage.code)) or []
        return self.get_paginated_response([version_json(stage, version, before) for version, before in page])


class Messages(ListModelMixin, ProtocolView):
    serializer_class = MessageSerializer

    def get_queryset(self) -> QuerySet[Turn]:
        return turns(self.workspace)

    def get(self, request: Request, pk: int) -> Response:
        return self.list(request)

    @extend_schema(request=NewMessageSerializer, responses={202: ExchangeSerializer})
    def post(self, request: Request, pk: int) -> Response:
        body = self.allowed_body(Permission.EDIT_PROTOCOL, NewMessageSerializer)
        message, reply = post_turn(self.workspace, by=self.user, text=body["text"])
        return Response(ExchangeSerializer({"message": message, "reply": reply}).data, status=202)


class Retry(ProtocolView):
    @extend_schema(request=None, responses={202: MessageSerializer, 409: _refusal("`not_failed`")})
    def post(self, request: Request, pk: int, message_id: int) -> Response:
        """Asks again for a reply that failed, or files again one whose filing did. It keeps its id and its place."""
        reply = get_object_or_404(self.workspace.turns, pk=message_id)
        return Response(MessageSerializer(retry_reply(self.workspace, by=self.user, reply=reply)).data, status=202)


class Stop(ProtocolView):
    @extend_schema(request=None, responses={200: MessageSerializer, 409: _refusal("`not_pending`")})
    def post(self, request: Request, pk: int, message_id: int) -> Response:
        """Ends a pending reply as failed, with the text that had arrived."""
        reply = get_object_or_404(self.workspace.turns, pk=message_id)
        return Response(MessageSerializer(stop_reply(self.workspace, by=self.user, reply=reply)).data)
