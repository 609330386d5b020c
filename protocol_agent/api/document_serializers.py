from dataclasses import asdict
from typing import Any

from rest_framework import serializers

from core.documents.blocks import lines, plain
from core.language import say
from protocol_agent.api.serializers import StrictText
from protocol_agent.document import todo
from protocol_agent.draft.agenda import Task
from protocol_agent.draft.manuscript import Sheet
from protocol_agent.models import DocumentVersion, Protocol
from protocol_agent.selectors import document as selectors


def _objects(help_text: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.DictField(), help_text=help_text)


class SeenSerializer(serializers.Serializer[Any]):
    revision = StrictText(help_text="As it was read. If it has changed since, the answer is 409.")


class EditSerializer(SeenSerializer):
    text = StrictText(allow_blank=True)


class SectionSerializer(serializers.Serializer[Any]):
    code = serializers.CharField()
    number = serializers.CharField()
    title = serializers.CharField()
    revision = serializers.CharField()
    content = serializers.CharField(help_text="All that it says, as plain text.")
    text = serializers.CharField(help_text="The prose, which is the part that can be edited.")
    edited = serializers.BooleanField()
    model_can_write = serializers.BooleanField()
    state = serializers.CharField(help_text="`idle`, `waiting`, `writing` or `failed`.")
    failure = serializers.CharField(allow_null=True)
    flags = _objects("`kind`, `words`, `start`, `end` and `reason` of what the model stated and nobody supplied.")
    stale_because = _objects("`field`, `before` and `after` of what changed under the prose.")
    passages = _objects("What the model was shown: `document`, `place`, `passage` and `url`.")


class ManuscriptSerializer(serializers.Serializer[Any]):
    version = serializers.IntegerField(allow_null=True, help_text="The saved version that says the same, if one does.")
    draft = serializers.BooleanField()
    generating = serializers.BooleanField()
    progress = serializers.DictField(help_text="`done` and `total` sections of the latest generation.")
    failure = serializers.CharField(allow_null=True)
    unconfirmed = serializers.ListField(child=serializers.CharField(), help_text="Stages to confirm or review.")
    open_items = serializers.IntegerField()
    sections = SectionSerializer(many=True)


class TodoItemSerializer(serializers.Serializer[Any]):
    key = serializers.CharField()
    kind = serializers.CharField(help_text="`ask` is a decision, `blank` a fact, and `board` is settled at `stage`.")
    title = serializers.CharField()
    question = serializers.CharField()
    section = serializers.CharField()
    stage = serializers.CharField(allow_null=True)
    answered = serializers.BooleanField()
    skipped = serializers.BooleanField()
    text = serializers.CharField()
    revision = serializers.CharField()
    options = serializers.ListField(child=serializers.CharField(), help_text="Built-in wordings.")
    proposals = serializers.ListField(child=serializers.CharField(), allow_null=True, help_text="The model's.")
    proposing = serializers.BooleanField()
    failure = serializers.CharField(allow_null=True)


class VersionNoteSerializer(serializers.Serializer[Any]):
    note = StrictText()


class DocumentVersionSerializer(serializers.ModelSerializer[DocumentVersion]):
    by = serializers.CharField(source="author.username", allow_null=True)
    draft = serializers.BooleanField(source="is_draft")

    class Meta:
        model = DocumentVersion
        fields = ["number", "dated", "note", "by", "draft"]


class SinceSerializer(serializers.Serializer[Any]):
    since = serializers.IntegerField(min_value=0, required=False, help_text="By default the version before.")


class SectionChangeSerializer(serializers.Serializer[Any]):
    code = serializers.CharField()
    title = serializers.CharField()
    lines = serializers.ListField(child=_objects("`text`, and `kind`: `same`, `removed` or `added`."))


class FinalSerializer(serializers.Serializer[Any]):
    final = serializers.BooleanField(default=False, help_text="Answer 409 instead of giving a draft.")


class WordTemplateSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(allow_null=True, help_text="Of the template in use. Null: the built-in styles.")
    owner = serializers.CharField(allow_null=True, help_text="`protocol` or `hospital`.")


class WordTemplateFileSerializer(serializers.Serializer[Any]):
    file = serializers.FileField()


def document_json(protocol: Protocol) -> dict[str, Any]:
    progress, edition = selectors.progress(protocol), selectors.latest(protocol)
    manuscript = edition.content.manuscript
    open_items = todo.open_items(manuscript.facts)
    return {
        "version": edition.number if edition.is_saved else None,
        "draft": edition.protocol.is_draft,
        "generating": progress.is_busy,
        "progress": {"done": progress.done, "total": progress.total},
        "failure": progress.generation and progress.generation.failure and say(progress.generation.failure),
        "unconfirmed": [item.stage for item in open_items if item.stage and not item.field],
        "open_items": len(open_items),
        "sections": [section_json(sheet, progress) for sheet in manuscript.sheets.values()],
    }


def section_json(sheet: Sheet, progress: selectors.Progress) -> dict[str, Any]:
    section, row = sheet.section, progress.rows.get(sheet.section.code)
    return {
        "code": section.code,
        "number": section.number,
        "title": section.title,
        "revision": sheet.revision,
        "content": "\n".join(plain(line) for block in sheet.blocks for line in lines(block)),
        "text": sheet.writing.text,
        "edited": sheet.writing.is_edited,
        "model_can_write": sheet.model_can_write,
        "state": progress.state(section.code),
        "failure": row and row.failure and say(row.failure),
        "flags": [asdict(flag) | {"reason": say(flag.reason)} for flag in sheet.flags],
        "stale_because": [{"field": say(s.label), "before": s.before, "after": s.after} for s in sheet.shifts],
        "passages": [asdict(passage) for passage in sheet.writing.passages],
    }


def task_json(task: Task, language: str) -> dict[str, Any]:
    item = task.item
    return {
        "key": item.key,
        "kind": item.kind,
        "title": say(item.label),
        "question": say(item.question),
        "section": item.section,
        "stage": item.stage or None,
        "answered": item.is_answered,
        "skipped": task.is_skipped,
        "text": item.answer,
        "revision": task.revision,
        "options": [option.render(language) for option in item.options],
        "proposals": task.proposals,
        "proposing": task.is_proposing,
        "failure": task.failure and say(task.failure),
    }


def template_json(owner: Protocol | None) -> dict[str, Any]:
    in_use = selectors.templates(owner).first()
    return {"name": in_use and in_use.name, "owner": in_use and ("protocol" if in_use.protocol_id else "hospital")}
