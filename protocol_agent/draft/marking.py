"""Plain prose made ready for the document: doubts become blanks, and nothing else becomes markup."""

import re
from collections.abc import Iterable, Sequence

from core.text import Text
from protocol_agent.document.facts import Facts
from protocol_agent.document.marks import blank, blank_spans
from protocol_agent.domain.prose import Flag, unsupported

_QUOTED_CHARACTERS = 80
_NO_BRACKETS = str.maketrans("[]【】\n", "()（） ")  # they would end the blank that quotes them
# A line that opens with "- " or "1. " is left to become a list.
_MARKUP = re.compile(r"\*{2,}|[\\*_`~<\[&|]|^[#>=+]|^-(?! \w)", re.MULTILINE)
_INDENT = re.compile(r"^[ \t]+", re.MULTILINE)


def flags_in(text: str, facts: Facts, sources: Iterable[str] = ()) -> list[Flag]:
    """What is inside a blank is already marked as open."""
    blanks = blank_spans(text)
    return [
        flag
        for flag in unsupported(text, facts, sources)
        if not any(start <= flag.start < end or start < flag.end < end for start, end in blanks)
    ]


def marked(text: str, flags: Sequence[Flag], facts: Facts) -> str:
    """A blank follows each flag, so it is highlighted, listed in the appendix and keeps the document a draft."""
    for flag in reversed(flags):
        words = flag.words.translate(_NO_BRACKETS)
        words = words if len(words) <= _QUOTED_CHARACTERS else f"{words[:_QUOTED_CHARACTERS]}…"
        what = Text("check “%(words)s”, %(reason)s", words=words, reason=flag.reason)
        text = facts.say(Text("%(text)s %(blank)s", text=text[: flag.end], blank=blank(what))) + text[flag.end :]
    return text


def as_markdown(text: str) -> str:
    """HLA-B*57 and 10**3 stay as they were typed. Only a code span keeps a run of stars."""
    return _MARKUP.sub(lambda found: f"`{found[0]}`" if found[0][1:] else f"\\{found[0]}", _INDENT.sub("", text))
