import re
from dataclasses import replace
from itertools import pairwise, permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import InputError
from protocol_agent.domain.playbook import Playbook
from protocol_agent.domain.playbook_entries import MAX_PROMPT_LENGTH, Part, edition_of
from protocol_agent.domain.playbook_stages import cycle_in
from protocol_agent.domain.stages import STAGES

REFUSED = [
    ("stage", "pico", {"requires": ["study_design"]}, "cycle: PICO → Study design → PICO."),
    ("stage", "pico", {"wants": [["study_design.study_type"]]}, "cycle: PICO → Study design → PICO."),
    ("stage", "pico", {"requires": ["pico"]}, "itself"),
    ("stage", "pico", {"wants": [["pico.outcome"]]}, "itself"),
    ("stage", "pico", {"requires": ["budget"]}, "“budget” is not a stage"),
    ("stage", "pico", {"wants": [["endpoints.primry"]]}, "“endpoints.primry” is not a field"),
    ("stage", "pico", {"wants": [["scientific_question.content"]] * 13}, "at most 12"),
    ("stage", "pico", {"wants": ["scientific_question.content"]}, "wrong kind"),
    ("stage", "pico", {"needs_setting": 1}, "“needs_setting” is not a setting"),
    ("stage", "pico", {"needs_outcome": "1"}, "wrong kind"),
    ("stage", "pico", {"needs_outcome": -1}, "from 0 to 500"),
    ("stage", "pico", {"title_zh-hans": ""}, "A title"),
    ("stage", "pico", {"title_en": "Two\nlines"}, "A title"),
    ("stage", "topic_evaluation", {"requires": ["study_design"]}, "Study design comes later"),
    ("stage", "endpoints", {"needs_primary": 0}, "At least one field"),
    ("stage", "sample_size", {"needs_total": 0, "needs_rationale": 1}, "needs its total"),
    ("stage", "sample_size", {"needs_design": 30}, "from 0 to 1"),
    ("prompt", "role.en", {"text": " \u200b"}, "Write the prompt"),
    ("prompt", "role.en", {"text": "x" * (MAX_PROMPT_LENGTH + 1)}, "at most"),
    ("rule", "confirm", {"pattern": "{gone}"}, "no word list"),
    ("rule", "confirm", {"priority": -1}, "from 0 to 1000"),
]


@pytest.mark.parametrize(("part", "key", "edits", "cause"), REFUSED, ids=lambda value: str(value)[:30])
def test_what_is_refused_on_save_falls_back_when_found_stored(part, key, edits, cause):
    built_in = edition_of([])
    with pytest.raises(InputError, match=re.escape(cause)):
        built_in.check(replace(built_in.entries[part, key], edits=edits))
    stored = edition_of([(part, key, 1, edits)])
    assert stored.playbook == Playbook()
    assert [entry.key for entry in stored.unusable] == [key]


def test_every_built_in_stage_and_prompt_could_be_saved_as_an_edit():
    edition = edition_of([])
    for entry in (*edition.of(Part.STAGE), *edition.of(Part.PROMPT)):
        edition.check(replace(entry, edits=entry.default))
    assert not edition.unusable


def test_a_stored_cycle_costs_only_the_edit_that_made_it():
    cycle = ("stage", "study_design", 1, {"wants": [["endpoints.primary"]]})
    edition = edition_of([cycle, ("stage", "endpoints", 1, {"needs_safety": 1})])
    assert [entry.key for entry in edition.unusable] == ["study_design"]
    assert edition.playbook.stages["endpoints"].all_fields["safety"].needs == 1


FOUR = list(STAGES)[:4]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.tuples(*(st.lists(st.sets(st.sampled_from(sorted({*FOUR} - {c})), min_size=1), max_size=2) for c in FOUR)))
def test_there_is_a_cycle_exactly_when_no_order_suits_every_dependency(choices):
    groups = dict(zip(FOUR, choices, strict=True))
    stages = {
        code: replace(STAGES[code], requires=(), wants=tuple(tuple(f"{c}.x" for c in sorted(g)) for g in groups[code]))
        for code in FOUR
    }
    has_order = any(
        all(group & {*order[:place]} for place, code in enumerate(order) for group in groups[code])
        for order in permutations(FOUR)
    )
    cycle = cycle_in(stages)
    assert bool(cycle) is not has_order
    assert cycle[:1] == cycle[-1:]
    assert all(any(later in group for group in groups[code]) for code, later in pairwise(cycle))
