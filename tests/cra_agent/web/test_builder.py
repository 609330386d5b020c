import re

import pytest
from django.utils.html import escape

from core.text import Text
from cra_agent.engine.inputs import Holds, Input, InputKind
from cra_agent.engine.outcomes import RuleClass, Severity
from cra_agent.engine.templates.base import Template
from cra_agent.engine.templates.catalogue import TEMPLATES
from cra_agent.models import RuleVersion
from cra_agent.rule_parts import testing_parts as parts_of
from tests.cra_agent.command import report
from tests.cra_agent.web.conftest import ADULT
from tests.cra_agent.web.trial import AGE, FILES, SETUP, form_of

HTMX = {"HX-Request": "true"}


@pytest.fixture(autouse=True)
def uploaded(api):
    assert api.upload(**FILES).status_code == 201
    assert api.client.put(api.root + "setup/", SETUP).status_code == 200


@pytest.fixture
def browser(browser_as, pi):
    return browser_as(pi)


@pytest.fixture
def rules(study):
    return f"/studies/{study.pk}/rules/"


def send(browser, address, values, **options):
    return browser.post(address, form_of(browser.get(address)) | values, **options)


def test_every_template_is_offered_with_all_its_parts(api, browser, rules):
    offered = browser.get(rules + "new/").text
    assert list(api.get("rules/templates/").json()) == list(TEMPLATES)
    for name, template in TEMPLATES.items():
        assert escape(str(template.title)) in offered
        page = browser.get(f"{rules}new/{name}/").text
        assert [key for key in parts_of(template) if f'id="id_{key.replace(".", "-")}"' not in page] == [], name
        assert send(browser, f"{rules}new/{name}/", {"rehearse": ""}).status_code == 200


def test_a_new_template_needs_no_page_and_each_kind_of_input_survives_an_edit(browser, rules, monkeypatch):
    given = {
        "field": "pulse",
        "fields": ["age", "pulse"],
        "answer": {"field": "smoker", "codes": ["1", "2"]},
        "codes": ["0"],
        "forms": ["visit"],
        "event": "week_4_arm_1",
        "events": ["baseline_arm_1", "week_4_arm_1"],
        "number": 0,
        "text": "a, b\nc",
        "logic": "[age] > 1",
        "option": "b",
        "flag": True,
    }
    options = {"a": Text.verbatim("A"), "b": Text.verbatim("B")}
    inputs = [Input(kind, kind, Text.verbatim(kind), options=options if kind == "option" else {}) for kind in InputKind]
    own = Input("field", InputKind.FIELD, Text.verbatim("Own"), holds=Holds.CHOICE)
    words = Text.verbatim("Every kind")
    template = Template("all", words, words, RuleClass.ADVERSE_EVENT, Severity.INFO, lambda _: [], own, tuple(inputs))
    monkeypatch.setitem(TEMPLATES, "all", template)

    typed = {f"inputs.{name}": value for name, value in given.items()} | {"field": "smoker"}
    typed |= {"inputs.answer": "smoker", "inputs.answer.codes": ["1", "2"]}
    saved = send(browser, rules + "new/all/", typed, follow=True)
    version = RuleVersion.objects.get()
    assert (version.definition.inputs, version.state, version.definition.severity) == (given, "draft", "info")
    assert "Smoker (smoker) = Former (1), Current (2)" in saved.text
    assert send(browser, f"{rules}{version.pk}/edit/", {}).url == f"{rules}{version.pk}/"


def test_pickers_offer_variables_by_type_and_then_their_choices(browser, rules):
    page = browser.get(rules + "new/eligibility_answer/").text
    dates = re.search(r'<datalist id="variables-date">(.*?)</datalist>', page)[1]
    assert re.findall(r'value="(\w+)"', dates) == ["consent_date", "enrolment_date", "visit_date", "record_id"]
    assert "Age · age · whole number · Intake" in page
    assert "Current (2)" not in page
    assert "Current (2)" in browser.post(rules + "new/eligibility_answer/", {"field": "smoker"}, headers=HTMX).text


@pytest.mark.parametrize(
    ("change", "control", "cause"),
    [
        ({"require": "[agee] > 1"}, "require", "Did you mean “age”"),
        ({"field": "<i>"}, "field", "no field “&lt;i&gt;”"),
        ({"message": ""}, "message", "missing"),
        ({"id": "adult"}, "id", "already has a rule"),
        ({"id": "range"}, "id", "built-in"),
        ({"source.page": "ii"}, "source-page", "number"),
        ({"when": "\0"}, "when", "null"),
    ],
)
def test_a_refusal_stands_beside_its_control_and_keeps_what_was_typed(api, browser, rules, change, control, cause):
    api.post("rules/", ADULT)
    typed = {"field": "age", "require": "[age] > 1", "message": "Check", "source.passage": "Adults"} | change
    refused = send(browser, rules + "new/logic/", typed)
    assert cause in re.search(rf'id="id_{control}-notes">\s*<div[^>]*role="alert">(.*?)</div>', refused.text)[1]
    assert {key: form_of(refused)[key][0].strip() for key in typed} == typed
    assert RuleVersion.objects.count() == 1


def test_the_logic_box_marks_the_mistake(browser, rules):
    answer = browser.post(rules + "logic/?box=when", {"when": "[age] < 1 or [<b>] = 1"}, headers=HTMX).text
    assert "[age] &lt; 1 or <mark>[</mark>&lt;b&gt;] = 1" in answer
    assert "Former" in browser.post(rules + "logic/?box=when", {"when": "[smoker] = 1"}, headers=HTMX).text


def test_an_edit_waits_as_a_draft_and_shows_what_changed(api, browser, rules, run_jobs):
    api.post("rules/", AGE | {"source": {"document": "Protocol v2", "page": 7, "passage": "Aged <18> or over"}})
    api.check()
    edit = f"{rules}{RuleVersion.objects.get().pk}/edit/"
    late = form_of(browser.get(edit)) | {"inputs.minimum": "15"}
    page = send(browser, edit, {"inputs.minimum": "16"}, follow=True).text
    assert re.search(r"Minimum</dt>\s*<dd><del>.*?18</del><ins>.*?16</ins>", page)
    assert ("Aged &lt;18&gt; or over" in page, "page 7" in page) == (True, True)
    assert api.findings("state") == [("new",)]

    warned = browser.post(edit, late)
    assert "Version 2 of this rule was saved while you were editing" in warned.text
    browser.post(browser.post(edit, form_of(warned)).url + "approve/")
    run_jobs()
    assert api.findings("state") == [("resolved",)]
    versions = api.get("rules/adult/versions/").json()["results"]
    assert [(each["inputs"]["minimum"], each["state"], each["approved_by"]) for each in versions] == [
        (18, "retired", "pi"),
        (16, "retired", None),
        (15, "approved", "pi"),
    ]


def test_a_retired_rule_is_listed_apart_and_can_return(api, api_for, browser, rules):
    manager = api_for("data_manager")
    manager.post("rules/", ADULT | {"id": "3/a"})
    assert manager.post("rules/3/a/versions/1/approve/").status_code == 403
    assert [api.post("rules/3/a/versions/1/approve/").status_code for _ in range(2)] == [200, 409]
    retired = api.post("rules/3/a/versions/1/retire/").json()
    assert ("3/a" in browser.get(rules).text, "3/a" in browser.get(rules + "?state=retired").text) == (False, True)
    assert api.post("rules/", retired).json()["version"] == 2
    assert ("3/a" in browser.get(rules).text, "3/a" in browser.get(rules + "?state=retired").text) == (True, False)
    assert "3/a" not in browser.get(rules + "?rule_class=variable").text + browser.get(rules + "?search=pulse").text
    assert api.get("rules/other/versions/").status_code == 404


def test_a_coordinator_reads_a_rule_and_writes_none(api, browser_as, make_user, study, rules):
    api.post("rules/", ADULT)
    browser, page = browser_as(make_user("c", member_of=study, role="coordinator")), RuleVersion.objects.get().pk
    assert "[age] &gt;= 18" in browser.get(f"{rules}{page}/").text
    assert {browser.post(rules + route).status_code for route in ("new/logic/", f"{page}/edit/", "rehearsal/")} == {403}


@pytest.mark.parametrize("extension", ["yaml", "json", "csv"])
def test_exported_files_give_the_same_findings_on_the_command_line(api, tmp_path, extension):
    fast = ADULT | {"id": "fast", "field": "pulse", "require": "[pulse] < 200", "message": "心率过快"}
    for rule in (AGE, fast, {"id": "window", "template": "visit_window"}):
        assert api.post("rules/", rule).status_code == 201
    api.check()
    exported = api.get(f"rules/export.{extension}")
    files = {f"{kind}.csv": text.encode() for kind, text in FILES.items()}
    files |= {f"rules.{extension}": exported.content, "setup.yaml": api.get("setup/export.yaml").content}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    dictionary, events, designations, records, rules, setup = (tmp_path / name for name in files)
    flags = ["--events", events, "--designations", designations, "--rules", rules, "--setup", setup]
    printed = report(dictionary, records, *flags)["findings"]

    keys = ("subject", "event", "field", "value", "message", *(("check", "class", "severity") * (extension != "csv")))
    stored = api.findings(*keys, **({"check": "fast"} if extension == "csv" else {}))
    assert sorted(tuple(finding[key] for key in keys) for finding in printed) == sorted(stored)
    assert (len(stored), exported["X-Rules-Left-Out"]) == ((1, "2") if extension == "csv" else (3, "0"))


def test_importing_an_export_makes_no_new_version(api, page):
    api.post("rules/", AGE)
    api.post("rules/", ADULT | {"id": "plain"})
    assert api.upload(rules=api.get("rules/export.yaml").content).status_code == 201
    assert RuleVersion.objects.count() == 2
    assert "<strong>adult</strong>: It is made from a template" in page("rules/files/")
