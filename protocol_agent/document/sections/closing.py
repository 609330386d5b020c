"""The references and the abbreviations."""

import re
from collections.abc import Collection

from core.documents.blocks import Items, Paragraph, Table
from core.text import Text
from protocol_agent.document.abbreviations import KNOWN
from protocol_agent.document.marks import has_blank
from protocol_agent.document.pen import Pen, Writing

_NUMBERED = re.compile(r"(?:[\[［(（](\d{1,3})[\]］)）]|(\d{1,3})[.．、)](?!\d))\s*(.+)")
_DEFINED = re.compile(r"([^:：=\t]{1,30}?)\s*[:：=\t]\s*(.+)")


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def references(pen: Pen) -> Writing:
    """Numbers that the investigator typed are kept, since the text cites them."""
    entries = _lines(pen.answer("references"))
    typed = [match for entry in entries if (match := _NUMBERED.fullmatch(entry))]
    if [int(match[1] or match[2]) for match in typed] == list(range(1, len(entries) + 1)):
        yield Items([match[3] for match in typed], numbered=True)
    elif typed or has_blank(entries[0]):
        yield from map(Paragraph, entries)
    else:
        yield Items(entries, numbered=True)


def abbreviations(pen: Pen, used: Collection[str], unexplained: Collection[str]) -> Writing:
    meanings = {short: pen.say(KNOWN[short]) for short in used if short in KNOWN}
    answer, remarks = pen.answer("abbreviations"), []
    if answer == pen.blank(Text("Meaning of the abbreviations")):
        meanings |= dict.fromkeys(unexplained, answer)
    else:
        for line in _lines(answer):
            if not has_blank(line) and (match := _DEFINED.fullmatch(line)):
                meanings[match[1]] = match[2]
            else:
                remarks.append(Paragraph(line))
    rows = [[short, meanings[short]] for short in sorted(meanings, key=lambda short: (short.casefold(), short))]
    yield Table("", [[pen.say(Text("Abbreviation")), pen.say(Text("Stands for"))], *rows], (2, 7))
    yield from remarks
