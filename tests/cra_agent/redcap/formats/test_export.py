from itertools import permutations

import pytest

from core.errors import InputError

from .samples import DICTIONARY, EVENTS, RECORDS, dictionary_of, read, refusal
from .test_odm import PROJECT

DESIGNATIONS = "arm_num,unique_event_name,form\n1,day_1_arm_1,intake\n1,day_1_arm_1,falls\n2,day_1_arm_2,intake\n"
FILES = {"dictionary": DICTIONARY, "records": RECORDS, "events": EVENTS, "designations": DESIGNATIONS}


def test_all_files_together():
    export = read(**FILES, missing_codes=[" UNK", ""])
    assert export.counts == {"fields": 8, "forms": 2, "subjects": 2, "rows": 3}
    assert [(e.name, e.arm, e.day_offset) for e in export.design.events] == [
        ("day_1_arm_1", 1, 0),
        ("day_1_arm_2", 2, 1.5),
    ]
    assert export.design.designations == {"day_1_arm_1": ("intake", "falls"), "day_1_arm_2": ("intake",)}
    assert (export.design.missing_codes, export.notes) == (("UNK",), ())


def test_what_is_not_uploaded_again_comes_from_the_stored_design():
    first = read(**FILES, missing_codes=["UNK"])
    again = read(records=RECORDS, base=first.design)
    assert again.design.model_dump() == first.design.model_dump()
    assert again.rows.equals(first.rows)
    changed = read(dictionary=dictionary_of(("pid", "intake", "text")), base=first.design, missing_codes=[])
    assert (list(changed.design.by_name), changed.design.missing_codes, changed.rows) == (["pid"], (), None)
    assert changed.design.events == first.design.events


def test_records_need_a_design():
    with pytest.raises(InputError, match="dictionary or a project XML"):
        read(records=RECORDS)


@pytest.mark.parametrize(("slot", "kind"), list(permutations([*FILES, "project"], 2)))
def test_a_file_in_the_wrong_slot_is_named_for_what_it_is(slot, kind):
    others = {} if slot == "project" else FILES
    message = refusal(slot, **others | {slot: FILES.get(kind, PROJECT)})
    assert kind in message.split("looks like")[1].split(", but")[0]


@pytest.mark.parametrize(
    ("slot", "content", "words"),
    [
        ("events", EVENTS + "Again,1,day_1_arm_1,3\n", "line 4: The event day_1_arm_1 is listed twice"),
        ("events", EVENTS.replace("1.5", "soon"), "line 3: day_offset must be a number"),
        ("designations", DESIGNATIONS + "1,day_1_arm_1,\n", "line 5: form is blank"),
        ("designations", "unique_event_name,form\nday_1_arm_1,other\n", "same project"),
    ],
)
def test_bad_lists(slot, content, words):
    assert words in refusal(slot, **FILES | {slot: content})


def test_what_will_go_unchecked_is_told():
    export = read(**FILES | {"designations": "unique_event_name,form\nday_1_arm_1,intake\n"})
    assert "not checked: falls" in str(export.notes[-1])
