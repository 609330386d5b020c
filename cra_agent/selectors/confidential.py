"""What the gateway must keep from a model in a study: identifiers, record ids and blinded fields."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache

from core.models import Study
from cra_agent.domain.sight import withheld_fields
from cra_agent.engine.design import Design, Field
from cra_agent.engine.identifiers import identifying_fields
from cra_agent.models import Record, Source
from cra_agent.selectors.data import BATCH
from cra_agent.selectors.sight import blinded_fields
from llm.confidential import WITHHELD, Confidential
from llm.known_values import NAME

_NAMES_SOMEONE = re.compile(r"name|xingming|(?<![a-z])xm(?![a-z])|contact|姓|名|联系人|监护人", re.IGNORECASE)
_NAME_PART = re.compile(r"first|last|given|family|sur_?name|forename|[fl]_?name|^[姓名]$|姓氏|名字", re.IGNORECASE)
_CODE = re.compile(r"[A-Za-z]+[-_]?[0-9][\w-]*|[0-9]{6,}")  # a kit number, unlike a dose or “placebo”


def confidential_of(study: Study) -> Confidential:
    stamp = Source.objects.filter(study=study).values_list("revision", "data_at").first()
    return _confidential(study.pk, tuple(blinded_fields(study)), stamp and (study.created_at, *stamp))


@lru_cache(maxsize=16)
def _confidential(study_id: int, blinded: tuple[str, ...], stamp: object) -> Confidential:
    """`stamp` changes whenever the data does."""
    if stamp is None:
        return Confidential(dict.fromkeys(blinded, ()), {})
    design = Source.objects.get(study_id=study_id).design
    held = _stated_values(design, {*withheld_fields(design, blinded), *identifying_fields(design)})
    typed = [field for field in design.fields if field.name in held and field.type in ("text", "notes")]
    kinds = {field.name: _kind(field) for field in typed if field.identifier}
    parts = [field.name for field in typed if kinds.get(field.name) == NAME and _is_part_of_a_name(field)]
    free = {field.name for field in typed}
    subjects: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for subject, stored in Record.objects.filter(study_id=study_id).values_list("subject", "cells").iterator(BATCH):
        known, cells = subjects[subject], json.loads(stored) if held else {}
        known += ((NAME, name) for name in _whole_names(cells, parts))
        for name in held.keys() & cells.keys():
            if (value := cells[name]) in design.missing_codes:
                continue
            held[name].add(value)
            if name in kinds:
                known.append((kinds[name], value))
            elif name in free and _CODE.fullmatch(value):
                known.append((WITHHELD, value))
    return Confidential(held, dict(subjects))


def _stated_values(design: Design, names: set[str]) -> dict[str, set[str]]:
    """Each of these fields and of their columns, with what the dictionary says it can hold."""
    held: dict[str, set[str]] = {name: set() for name in names}
    for field in design.fields:
        for choice in field.choices if field.name in names else ():
            held[field.name] |= {choice.code, choice.label}
            if field.type == "checkbox":
                held[field.checkbox_column(choice.code)] = {"0", "1"}
    return held


def _kind(field: Field) -> str:
    return NAME if _NAMES_SOMEONE.search(f"{field.name} {field.label}") else "ID"


def _is_part_of_a_name(field: Field) -> bool:
    return any(_NAME_PART.search(words) for words in (field.name, field.label))


def _whole_names(cells: Mapping[str, str], parts: list[str]) -> list[str]:
    """A surname and a given name that are kept in two fields, in both orders."""
    values = [cells[name] for name in parts if name in cells]
    return [f"{one} {other}" for one in values for other in values if one is not other]
