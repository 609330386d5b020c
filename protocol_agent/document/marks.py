"""The one searchable form of a blank, and of a stage that awaits review."""

import re
from dataclasses import dataclass

from core.documents.blocks import Block, Heading, Highlight, Paragraph, Span, Strong, lines, rewritten, spans
from core.text import Text

_BLANK = re.compile(r"(\[TO COMPLETE[:：]\s*([^\]\n]{0,300})\]|[【\[]待填写[:：]\s*([^】\]\n]{0,300})[】\]])")


@dataclass(frozen=True)
class Blank(Highlight):
    """Something that a person has still to supply. The appendix lists each by `what`."""

    what: str


def blank(what: Text) -> Text:
    return Text("[TO COMPLETE: %(what)s]", what=what)


def highlighted(block: Block) -> Block:
    """Whoever wrote a blank, code, a model or a person, it is highlighted and keeps the document a draft."""
    if isinstance(block, Heading) and has_blank(block.text):
        block = Paragraph(Strong(block.text), leads_in=True)
    return rewritten(block, lambda line: tuple(part for span in spans(line) for part in _split(span)))


def blanks_in(block: Block) -> list[Blank]:
    return [span for line in lines(block) for span in spans(line) if isinstance(span, Blank)]


def has_blank(text: str) -> bool:
    return bool(_BLANK.search(text))


def blank_spans(text: str) -> list[tuple[int, int]]:
    return [match.span() for match in _BLANK.finditer(text)]


def _split(span: Span) -> list[Span]:
    text = span if isinstance(span, str) else span.text
    if isinstance(span, Highlight) or not has_blank(text):
        return [span]
    parts: list[Span] = []
    end = 0
    for match in _BLANK.finditer(text):
        parts += [type(span)(text[end : match.start()]), Blank(match[1], match[2] or match[3] or match[1])]
        end = match.end()
    return [*parts, type(span)(text[end:])]
