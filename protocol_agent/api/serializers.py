from typing import Any

from rest_framework import serializers

from core.language import say, say_later
from core.text import LANGUAGES, Text
from protocol_agent.domain.board import Board, Status
from protocol_agent.domain.stages import STAGES
from protocol_agent.models import Protocol, Turn


class StrictText(serializers.CharField):
    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):  # the parent class would take a number
            self.fail("invalid")
        return super().to_internal_value(data)


def _one_of(choices: list[str], **options: Any) -> serializers.ChoiceField:
    # The usual message repeats what was sent, which may not be text that can be sent back.
    message = say_later(Text("Choose one of: %(choices)s.", choices=", ".join(choices)))
    return serializers.ChoiceField(choices, error_messages={"invalid_choice": message}, **options)


class NewProtocolSerializer(serializers.Serializer[Any]):
    title = StrictText(max_length=300)
    language = _one_of(list(LANGUAGES), default="en")


class FocusSerializer(serializers.Serializer[Any]):
    focus = _one_of(list(STAGES))


class StageDataSerializer(serializers.Serializer[Any]):
    data = serializers.DictField(help_text="The stage's fields, and any others beside them.")  # type: ignore[assignment]
    revision = serializers.IntegerField(min_value=0, help_text="Of the board that this data was written against.")


class NewMessageSerializer(serializers.Serializer[Any]):
    text = StrictText(trim_whitespace=False)


class ProtocolSerializer(serializers.ModelSerializer[Protocol]):
    title = serializers.CharField(source="name")

    class Meta:
        model = Protocol
        fields = ["id", "title", "language", "is_demo", "created_at", "revision", "focus"]


class StageSerializer(serializers.Serializer[Any]):
    status = serializers.ChoiceField([status.value for status in Status])
    draft = serializers.DictField()
    confirmed = serializers.DictField(allow_null=True)
    completeness = serializers.IntegerField(min_value=0, max_value=100, help_text="Of the draft, in percent.")
    missing = serializers.ListField(child=serializers.CharField(), help_text="The fields that the draft still needs.")
    ready = serializers.BooleanField(help_text="The draft is complete and no stage blocks it.")
    blocked_by = serializers.ListField(child=serializers.CharField(), help_text="The stages to confirm first.")
    review_because = serializers.ListField(child=serializers.CharField(), help_text="The stages that changed under it.")


class BoardSerializer(ProtocolSerializer):
    """Describes `board_json`."""

    stages = serializers.DictField(child=StageSerializer())

    class Meta(ProtocolSerializer.Meta):
        fields = [*ProtocolSerializer.Meta.fields, "stages"]


def board_json(protocol: Protocol, board: Board) -> dict[str, Any]:
    stages = {
        code: {
            "status": board.status(code),
            "draft": entry.draft,
            "confirmed": entry.confirmed,
            "completeness": STAGES[code].completeness(entry.draft),
            "missing": [field.name for field in STAGES[code].missing(entry.draft)],
            "ready": board.is_ready(code),
            "blocked_by": board.blockers(code),
            "review_because": entry.review_because,
        }
        for code, entry in board.entries.items()
    }
    return {**ProtocolSerializer(protocol).data, "revision": board.revision, "focus": board.focus, "stages": stages}


class MessageSerializer(serializers.ModelSerializer[Turn]):
    text = serializers.CharField(source="text_so_far", help_text="Of a pending reply: what has arrived so far.")
    author = serializers.CharField(source="author.username", allow_null=True)
    intent = serializers.SerializerMethodField()
    error = serializers.SerializerMethodField(help_text="Why a reply failed.")

    class Meta:
        model = Turn
        fields = ["id", "number", "role", "author", "text", "stage", "intent", "state", "error", "created_at"]

    def get_intent(self, turn: Turn) -> str | None:
        return turn.intent or None

    def get_error(self, turn: Turn) -> str | None:
        return say(turn.failure) if turn.failure else None


class ExchangeSerializer(serializers.Serializer[Any]):
    message = MessageSerializer()
    reply = MessageSerializer()
