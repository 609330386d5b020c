from dataclasses import asdict
from typing import Any

from rest_framework import serializers

from core.language import reader_language, say, say_later
from core.text import LANGUAGES, Text
from protocol_agent.domain.board import Board, Status
from protocol_agent.domain.focus import suggest
from protocol_agent.domain.history import differences
from protocol_agent.domain.sources import slots
from protocol_agent.domain.stages import STAGES, Stage
from protocol_agent.models import Confirmation, Protocol, Turn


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


class ProtocolChangeSerializer(serializers.Serializer[Any]):
    focus = _one_of(list(STAGES), required=False)
    title = StrictText(max_length=300, required=False)
    archived = serializers.BooleanField(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not attrs:
            raise serializers.ValidationError(say(Text("Give at least one of: %(keys)s.", keys=", ".join(self.fields))))
        return attrs


class StageDataSerializer(serializers.Serializer[Any]):
    data = serializers.DictField(help_text="The stage's fields, and any others beside them.")  # type: ignore[assignment]
    revision = serializers.IntegerField(min_value=0, help_text="Of the board that this data was written against.")


class NewMessageSerializer(serializers.Serializer[Any]):
    text = StrictText(trim_whitespace=False)


class ProtocolSerializer(serializers.ModelSerializer[Protocol]):
    title = serializers.CharField(source="name")
    archived = serializers.BooleanField(source="is_archived")

    class Meta:
        model = Protocol
        fields = ["id", "title", "language", "is_demo", "archived", "created_at", "revision", "focus"]


class StageSerializer(serializers.Serializer[Any]):
    status = serializers.ChoiceField([status.value for status in Status])
    draft = serializers.DictField()
    confirmed = serializers.DictField(allow_null=True)
    completeness = serializers.IntegerField(min_value=0, max_value=100, help_text="Of the draft, in percent.")
    missing = serializers.ListField(child=serializers.CharField(), help_text="The fields that the draft still needs.")
    ready = serializers.BooleanField(help_text="The draft is complete and no stage blocks it.")
    blocked_by = serializers.ListField(child=serializers.CharField(), help_text="The stages to confirm first.")
    review_because = serializers.ListField(child=serializers.CharField(), help_text="The stages that changed under it.")
    sources = serializers.DictField(help_text="For each value of the draft: its `origin`, `turn` and `quotes`.")
    alternatives = serializers.DictField(help_text="Wording from the chat that did not replace a person's, by field.")


class SuggestionSerializer(serializers.Serializer[Any]):
    stage = serializers.CharField(allow_null=True)
    reason = serializers.CharField()


class StageVersionSerializer(serializers.Serializer[Any]):
    revision = serializers.IntegerField()
    by = serializers.CharField(allow_null=True)
    at = serializers.DateTimeField()
    confirmed = serializers.DictField()
    changes = serializers.ListField(
        child=serializers.DictField(), help_text="`field`, `removed` and `added`, in words."
    )


def version_json(stage: Stage, version: Confirmation, before: Confirmation | None) -> dict[str, Any]:
    changes = differences(stage, before.data if before else {}, version.data, reader_language())
    return {
        "revision": version.revision,
        "by": version.by.username if version.by else None,
        "at": version.at,
        "confirmed": version.data,
        "changes": [{"field": change.name, "removed": change.removed, "added": change.added} for change in changes],
    }


class BoardSerializer(ProtocolSerializer):
    """Describes `board_json`."""

    stages = serializers.DictField(child=StageSerializer())
    suggestion = SuggestionSerializer()

    class Meta(ProtocolSerializer.Meta):
        fields = [*ProtocolSerializer.Meta.fields, "stages", "suggestion"]


def board_json(protocol: Protocol, board: Board) -> dict[str, Any]:
    stages = {
        code: {
            "status": board.status(code),
            "draft": entry.draft,
            "confirmed": entry.confirmed,
            "completeness": board.completeness(code),
            "missing": [field.name for field in board.missing(code)],
            "ready": board.is_ready(code),
            "blocked_by": board.blockers(code),
            "review_because": list(entry.review_because),
            "sources": {
                slot: asdict(entry.sources[slot])
                for slot in slots(board.stages[code], entry.draft)
                if slot in entry.sources
            },
            "alternatives": {name: asdict(other) for name, other in entry.alternatives.items()},
        }
        for code, entry in board.entries.items()
    }
    suggestion = suggest(board)
    return {
        **ProtocolSerializer(protocol).data,
        "revision": board.revision,
        "focus": board.focus,
        "stages": stages,
        "suggestion": {"stage": suggestion.stage, "reason": say(suggestion.reason)},
    }


class MessageSerializer(serializers.ModelSerializer[Turn]):
    text = serializers.CharField(source="text_so_far", help_text="Of a pending reply: what has arrived so far.")
    author = serializers.CharField(source="author.username", allow_null=True)
    intent = serializers.SerializerMethodField()
    error = serializers.SerializerMethodField(help_text="Why a reply failed.")
    notes = serializers.SerializerMethodField(help_text="Where the reply goes against the board, or was not filed.")

    class Meta:
        model = Turn
        fields = ["id", "number", "role", "author", "text", "stage", "intent", "state", "error", "created_at"]
        fields += ["notes", "offers", "citations", "calculation", "filing", "filed"]

    def get_intent(self, turn: Turn) -> str | None:
        return turn.intent or None

    def get_error(self, turn: Turn) -> str | None:
        return say(turn.failure) if turn.failure else None

    def get_notes(self, turn: Turn) -> list[str]:
        return [say(note) for note in turn.all_notes]


class ExchangeSerializer(serializers.Serializer[Any]):
    message = MessageSerializer()
    reply = MessageSerializer()
