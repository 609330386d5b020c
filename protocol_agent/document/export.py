"""The Word protocol, from confirmed stages alone. It needs no model."""

from collections.abc import Collection, Mapping
from datetime import date
from typing import Any

from core.documents.word import to_docx
from protocol_agent.document.facts import Facts
from protocol_agent.document.outline import outline


def protocol_docx(
    *,
    title: str,
    language: str,
    revision: int,
    today: date,
    stages: Mapping[str, Mapping[str, Any]],
    needs_review: Collection[str] = (),
    is_demo: bool = False,
) -> bytes:
    """`stages` holds the confirmed data by stage code; `needs_review` names those whose ground has since changed."""
    facts = Facts(language, stages, needs_review)
    return to_docx(outline(facts, title=title, revision=revision, today=today, is_demo=is_demo))
