"""The whole protocol as a document. It needs no model, and the same facts and prose give the same text."""

from collections.abc import Mapping, Sequence
from datetime import date

from core.documents.blocks import Contents, Document
from core.documents.word import to_docx
from core.documents.word_template import check_template
from core.text import Text
from protocol_agent.document import appendices, front
from protocol_agent.document.appendices import Finding
from protocol_agent.document.facts import Facts
from protocol_agent.document.front import Version
from protocol_agent.document.marks import highlighted
from protocol_agent.document.outline import outline

__all__ = ["Finding", "Version", "check_template", "protocol_document", "to_docx"]


def protocol_document(
    facts: Facts,
    *,
    version: int | str,
    today: date,
    prose: Mapping[str, str] | None = None,
    history: Sequence[Version] = (),
    findings: Sequence[Finding] = (),
    dismissed: Sequence[Text] = (),
) -> Document:
    """`prose` is Markdown by section code, and `history` is oldest first; this version is added if it is not there.

    The document is marked as a draft while a blank, an unsettled stage or one of `findings` remains.
    """
    prose = prose or {}
    is_listed = any(str(row.number) == str(version) for row in history)
    versions = history if is_listed else [*history, Version(version, today)]
    body = [
        *front.history(facts, versions),
        *map(highlighted, front.signatures(facts)),
        Contents(),
        *(
            block
            for section in outline(facts, prose)
            for block in (section.heading, *section.with_prose(prose.get(section.code, "")))
        ),
    ]
    remaining = appendices.still_open(facts, [highlighted(front.cover(facts, version, today)), *body], findings)
    cover = highlighted(front.cover(facts, version, today, front.notices(facts, is_draft=bool(remaining))))
    blocks = [cover, *body, *appendices.checklist(facts, prose), *appendices.dismissals(facts, dismissed), *remaining]
    return Document(
        facts.title,
        facts.language,
        today,
        front.status(facts, version, today, is_draft=bool(remaining)),
        blocks,
        bool(remaining),
    )
