"""The header of each kind of REDCap file, and how to tell which kind a file is."""

import html
import re
from collections.abc import Iterable

from core.text import Text

# API spelling to web spelling, in REDCap's column order.
DICTIONARY_COLUMNS = {
    "field_name": "Variable / Field Name",
    "form_name": "Form Name",
    "section_header": "Section Header",
    "field_type": "Field Type",
    "field_label": "Field Label",
    "select_choices_or_calculations": "Choices, Calculations, OR Slider Labels",
    "field_note": "Field Note",
    "text_validation_type_or_show_slider_number": "Text Validation Type OR Show Slider Number",
    "text_validation_min": "Text Validation Min",
    "text_validation_max": "Text Validation Max",
    "identifier": "Identifier?",
    "branching_logic": "Branching Logic (Show field only if...)",
    "required_field": "Required Field?",
    "custom_alignment": "Custom Alignment",
    "question_number": "Question Number (surveys only)",
    "matrix_group_name": "Matrix Group Name",
    "matrix_ranking": "Matrix Ranking?",
    "field_annotation": "Field Annotation",
}
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_PUNCTUATION = re.compile(r"[\W_]+")


def plain(label: str) -> str:
    """A label without the markup, spacing and case that exports treat freely."""
    return "".join(html.unescape(_TAG.sub("", label)).split()).casefold()


def header_key(cell: str) -> str:
    return _PUNCTUATION.sub("", plain(cell))


def header_keys(cells: Iterable[str]) -> frozenset[str]:
    return frozenset(map(header_key, cells)) - {""}


KINDS = {
    "dictionary": Text("a data dictionary"),
    "records": Text("a records export"),
    "events": Text("a list of events"),
    "designations": Text("a list of instrument designations"),
    "project": Text("a project XML file"),
    "rules": Text("a rules file"),
}
# Any one of a kind's sets of columns marks a file as that kind. The first kind that fits is taken.
_SIGNATURES = [
    (kind, header_keys(columns))
    for kind, columns in [
        ("dictionary", ["form_name", "field_type"]),
        ("designations", ["unique_event_name", "form"]),
        ("events", ["unique_event_name", "event_name"]),
        ("rules", ["rule_name", "rule_logic"]),
        ("records", ["record_id"]),
        ("records", ["redcap_event_name"]),
    ]
]
SIGNATURE_KEYS = frozenset[str]().union(*(keys for _, keys in _SIGNATURES))


def kind_of(header: list[str]) -> str | None:
    keys = header_keys(header)
    for kind, signature in _SIGNATURES:
        if signature <= keys:
            return kind
    return "records" if any(key.endswith("complete") for key in keys) else None


def is_xml(content: bytes) -> bool:
    return re.match(rb"(\xef\xbb\xbf)?\s*<(\?xml|ODM\b)", content[:200]) is not None


def mistaken(found: str, wanted: str) -> Text:
    return Text("This looks like %(found)s, but it was given as %(wanted)s.", found=KINDS[found], wanted=KINDS[wanted])
