import pytest

from cra_agent.actions.setup import save_setup
from cra_agent.actions.sight import limit_member, set_blinded_fields
from cra_agent.domain.design_diff import design_changes
from cra_agent.engine.design import Design, Event, Field
from cra_agent.engine.setup import Setup
from cra_agent.pulling import pull
from cra_agent.selectors.rules import approved_rules
from tests.cra_agent.connection.conftest import DICTIONARY, RECORDS
from tests.cra_agent.web.conftest import ADULT


def history(api, subject, *keys, **query):
    results = api.get("history/", subject=subject, **query).json()["results"]
    return [tuple(change[key] for key in keys or ("column", "before", "after")) for change in results]


def test_each_change_of_a_value_is_kept_whether_uploaded_or_pulled(unconnected, study, api, page):
    api.upload(dictionary=DICTIONARY, records=RECORDS.replace(",212,", ",12,"))
    assert history(api, "007") == []
    api.upload(records=RECORDS.replace(",212,", ",,"))
    unconnected.connect(study)
    pull(study)
    unconnected.project.save("007", age=21)
    pull(study, subjects=["007"])
    changes = history(api, "007", "before", "after", "origin", "revision")
    assert changes == [("212", "21", "pull", 4), ("", "212", "pull", 3), ("12", "", "upload", 2)]
    assert (history(api, "7"), api.get("history/").status_code) == ([], 400)
    assert ">212<" in page("history/?subject=007&field=age")


def test_rows_that_come_and_go_and_ticks_have_a_history(sandbox, study, api):
    sandbox.project.delete("007", "", "events", 1)
    sandbox.project.save("007", form="events", instance=3, onset="2026-04-01")
    sandbox.project.save("007", signs___2=1)
    pull(study)
    assert history(api, "007", "instance", "before", "after", "row", field="onset") == [
        (1, "2026-02-30", "", "removed"),
        (3, "", "2026-04-01", "added"),
    ]
    assert history(api, "007", field="signs") == [("signs___2", "0", "1")]
    assert history(api, "007", instance=3, field="onset") == [("onset", "", "2026-04-01")]


def test_an_identifier_stays_masked_even_after_it_leaves_the_dictionary(sandbox, study, api):
    sandbox.project.save("007", name="Zhang Shan")
    pull(study)
    assert history(api, "007") == [("name", "***", "***")]
    sandbox.project.undefine("name")
    pull(study)
    assert history(api, "007") == [("name", "***", "***")]


def test_a_limited_member_sees_only_their_part_of_the_history(sandbox, study, pi, api, api_for, browser_as):
    api.post("rules/", ADULT | {"id": "by-sex", "when": "[sex] = '2'"})
    sandbox.project.save("007", age=21, sex=1)
    sandbox.project.save("S-1", age=41)
    sandbox.project.delete("7")
    sandbox.project.define("sex", select_choices_or_calculations="1, Female | 3, Male")
    pull(study)
    assert list(api.get("changes/").json()["results"][0]["broken_rules"]) == ["by-sex"]
    limited, member = api_for("coordinator"), study.memberships.get(role="coordinator")
    set_blinded_fields(study, by=pi, fields=["sex"])
    limit_member(study, by=pi, member=member, blinded=True, sites=["north"])
    assert (history(limited, "007"), history(limited, "S-1")) == ([("age", "212", "21")], [])
    [change] = limited.get("changes/").json()["results"]
    assert (change["design"], change["broken_rules"], change["deleted"]) == ([], {}, [])
    for route in ("connection/", "changes/", "history/?subject=007"):
        assert "sex" not in browser_as(member.user).get(f"/studies/{study.pk}/{route}").text


def test_a_dictionary_change_is_a_diff_with_the_rules_that_it_breaks(sandbox, study, api, page):
    api.post("rules/", ADULT)
    api.post("rules/", ADULT | {"id": "men", "field": "name", "require": "[sex] = '2'"})
    api.post("rules/", ADULT | {"id": "unharmed", "field": "onset", "require": "[onset] <> ''"})
    sandbox.project.undefine("age")
    sandbox.project.define("sex", select_choices_or_calculations="1, Female | 3, <b>Male</b>")
    sandbox.project.define("grade", field_label="Grade")
    sandbox.project.missing_codes.append("NASK")
    assert pull(study).full
    [change] = api.get("changes/").json()["results"]
    assert [tuple(entry.values()) for entry in change["design"]] == [
        ("field", "age", "removed", "", "Age", ""),
        ("field", "sex", "changed", "choices", "1, Female | 2, Male", "1, Female | 3, <b>Male</b>"),
        ("field", "grade", "added", "", "", "Grade"),
        ("missing_code", "NASK", "added", "", "", ""),
    ]
    assert list(change["broken_rules"]) == ["adult", "men"]
    for route in ("connection/", "changes/"):
        assert all(words in page(route) for words in (">adult<", ">men<", "&lt;b&gt;Male"))
    sandbox.project.define("grade", required_field="y")
    pull(study)
    assert api.get("changes/").json()["results"][0]["broken_rules"] == {}


def test_a_broken_rule_is_marked_among_the_rules_until_it_works_again(sandbox, study, api, page):
    api.post("rules/", ADULT | {"id": "unharmed", "field": "onset", "require": "[onset] <> ''"})
    api.post("rules/", ADULT)
    own_page, reason = f"rules/{approved_rules(study).last().pk}/", "</span> The data dictionary has no field “age”."
    sandbox.project.undefine("age")
    pull(study)
    listed = page("rules/")
    assert listed.index(">adult<") < listed.index(reason) < listed.index(">unharmed<")
    assert reason in page(own_page)
    sandbox.project.define("age", form_name="intake", text_validation_type_or_show_slider_number="integer")
    pull(study)
    assert reason not in page("rules/") + page(own_page)


def test_a_rule_that_loses_a_variable_of_the_set_up_is_broken_too(sandbox, study, pi, api):
    sandbox.project.define("consented", form_name="intake", text_validation_type_or_show_slider_number="date_ymd")
    pull(study)
    save_setup(study, by=pi, setup=Setup(consent_date="consented"))
    assert api.post("rules/", {"id": "order", "template": "before_consent", "field": "onset"}).status_code == 201
    sandbox.project.undefine("consented")
    pull(study)
    assert "consented" in api.get("changes/").json()["results"][0]["broken_rules"]["order"]


def test_an_uploaded_dictionary_is_compared_too(api):
    api.upload(dictionary=DICTIONARY, records=RECORDS)
    api.upload(dictionary=DICTIONARY.replace(",0,110,", ",18,110,"))
    [change] = api.get("changes/").json()["results"]
    assert (change["origin"], [(e["aspect"], e["after"]) for e in change["design"]]) == ("upload", [("minimum", "18")])


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ({"events": [Event(name="a", day_offset=7)]}, [("event", "a", "changed", "day_offset", "", "7")]),
        ({"designations": {"a": ()}}, [("designation", "a/f", "removed", "", "", "")]),
        ({"repeats": [("a", "")]}, [("repeat", "a", "added", "", "", "")]),
        ({"repeats": None, "designations": None}, []),
    ],
)
def test_events_designations_and_repeats_are_compared(parts, expected):
    fields, events = [Field(name="id", form="f", type="text")], [Event(name="a")]
    old = Design(fields=fields, events=events, designations={"a": ["f"]}, repeats=[])
    assert design_changes(old, old.changed(**parts)) == expected
