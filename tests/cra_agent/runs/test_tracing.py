from cra_agent.engine.outcomes import Target
from cra_agent.redcap.links import Pages
from tests.cra_agent.web.conftest import ADULT

RULE = ADULT | {"require": "[age] > [pulse] or [phone] = '1'"}


def test_a_finding_names_its_rule_version_and_what_it_read(api, page, study):
    api.check("1,30,5550123,70")
    api.post("rules/", ADULT)
    api.post("rules/", RULE)
    api.check()
    [finding] = api.findings()
    assert (finding["rule_version"], finding["redcap_url"]) == (2, None)
    assert {each["field"]: each["value"] for each in finding["read"]} == {"age": "30", "pulse": "70", "phone": "***"}
    shown = page(f"findings/{finding['id']}/")
    assert all(words in shown for words in ("adult v2", "Values that the check read", "record 1 › Intake"))
    assert "5550123" not in shown + str(study.findings.values().get())


def test_a_waiver_lapses_when_any_value_read_changes(api):
    api.post("rules/", RULE)
    for changed in ("1,30,5550123,71", "1,30,5550124,70"):
        api.check("1,30,5550123,70", "2,80,,70")
        api.post(f"findings/{api.findings()[0]['id']}/waive/", {"reason": "Checked"})
        api.check("1,30,5550123,70", "2,81,,70")
        assert api.findings("state") == [("resolved",)]
        api.check(changed, "2,81,,70")
        assert api.findings("state") == [("new",)]


def test_the_link_follows_an_upgrade_of_redcap(sandbox, api, page):
    sandbox.version = "16.0.1"
    api.check()
    [finding] = api.findings()
    form = "redcap_v16.0.1/DataEntry/index.php?pid=17&page=intake&id=2"
    assert finding["redcap_url"] == sandbox.url.replace("api/", form)
    assert form.replace("&", "&amp;") in page(f"findings/{finding['id']}/")


def test_a_link_encodes_the_id_and_needs_the_events_number():
    pages = Pages("https://redcap.example", "15.5.2", 17, {"week_4_arm_1": 42})
    target = Target("range", "A&B #7/中", "week_4_arm_1", "labs", 3, "alt")
    assert pages.form(target).endswith("?pid=17&page=labs&id=A%26B%20%237%2F%E4%B8%AD&event_id=42&instance=3")
    assert pages.form(target._replace(event="week_8_arm_1")) is None
