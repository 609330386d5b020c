import pytest

from cra_agent.domain.pointing import read_logic
from tests.cra_agent.engine.studies import design, field

STUDY = design(field("age", "integer"), field("sex", codes="1 2"), field("race", codes="1 2", type="checkbox"))


@pytest.mark.parametrize(
    ("logic", "pointed", "cause"),
    [
        ("[age] > 1 and [agee] < 9", "[age] > 1 and [«agee»] < 9", "Did you mean “age”"),
        ("[AGE] > 1 and\n[Ag] < 9", "[AGE] > 1 and\n[«Ag»] < 9", "no field"),
        ("[age] > > 1", "[age] > «>» 1", "character 9"),
        ("[age] > 1 annd [age] < 9", "[age] > 1 «annd» [age] < 9", "annd"),
        ("([age] > 1", "([age] > «1»", "ends too early"),
        ("[age] = 3 or [sex] = '3'", "[age] = 3 or [sex] = '«3»'", "codes (1, 2)"),
        ("[race(9)] = 1", "[race(«9»)] = 1", "no option"),
        ("[race] = 1", "[«race»] = 1", "checkbox"),
        ("rownd([age]) > 1", "«rownd»([age]) > 1", "no function"),
        ("[age] ＞ 1", "[age] «＞» 1", "character 7"),
    ],
)
def test_the_first_mistake_is_pointed_at(logic, pointed, cause):
    reading = read_logic(logic, STUDY)
    assert f"{reading.before}«{reading.marked}»{reading.after}" == pointed
    assert cause in str(reading.mistake)


def test_sound_logic_lists_what_it_reads():
    reading = read_logic("[sex] = '1' or [race(2)] = 1 or [sex] = '2'", STUDY)
    assert (reading.mistake, [each.name for each in reading.fields]) == (None, ["sex", "race"])
