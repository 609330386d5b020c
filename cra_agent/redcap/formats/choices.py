"""Lists of codes with labels: a field's choices, and a project's missing-data codes."""

import re
import unicodedata

from cra_agent.engine.design import Choice

# A Chinese keyboard gives full-width bars and commas. Such a bar is part of a label unless a code follows it.
_BAR = re.compile(r"\||[｜丨](?=\s*(?:[-+.\w]+\s*[,，]|$))")
_COMMA = re.compile("[,，]")


def parse_choices(text: str) -> tuple[Choice, ...]:
    entries = _BAR.split(text) if _BAR.search(text) else re.split(r"\\n|[\r\n]", text)
    pairs = (_COMMA.split(entry, maxsplit=1) for entry in entries if entry.strip())
    return tuple(Choice(code=half_width(pair[0]).strip(), label=pair[-1].strip()) for pair in pairs)


def half_width(text: str) -> str:
    return re.sub("[！-～]+", lambda match: unicodedata.normalize("NFKC", match[0]), text)


def parse_missing_codes(text: str) -> list[str]:
    """Takes a plain list (`UNK, NASK`), or REDCap's own syntax (`UNK, Unknown | NASK, Not asked`, or one a line)."""
    entries = [entry.strip() for entry in re.split(r"\||\\n|[\r\n]", half_width(text)) if entry.strip()]
    if len(entries) != 1:
        return [code for entry in entries if (code := entry.partition(",")[0].strip())]
    parts = [part.strip() for part in re.split("[,;、]", entries[0]) if part.strip()]
    if len(parts) == 1:
        parts = parts[0].split()
    return parts if parts and _is_wording(parts[0]) else [part for part in parts if not _is_wording(part)]


def _is_wording(part: str) -> bool:
    """`UNK, Unknown` is one code with its label, where `UNK, NASK` is two codes."""
    return not part.isascii() or " " in part or re.fullmatch(r"[A-Z][a-z']{2,}", part) is not None
