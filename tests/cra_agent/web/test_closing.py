"""Findings that no run can answer, and what people decide about findings."""

import pytest

from core.models import AuditEvent
from cra_agent.models import RuleVersion
from tests.cra_agent.web.conftest import ADULT, DICTIONARY, records

WHY = {"reason": "Agreed with the site"}


def only_finding(api):
    [(finding,)] = api.findings("id")
    return f"findings/{finding}/"


@pytest.mark.parametrize(
    ("files", "gap", "words"),
    [
        ({"records": records("1,,5,")}, "blank", "value is now blank"),
        ({"records": "record_id,phone,pulse\n1,5,\n"}, "not_exported", "variable is no longer in the export"),
        ({"records": records("2,40,5,")}, "row_gone", "row is no longer in the export"),
        ({"records": records()}, "row_gone", "row is no longer in the export"),
        ({"dictionary": DICTIONARY.replace("0,110", ",")}, "check_gone", "no longer has this variable or check"),
    ],
)
def test_a_finding_with_no_answer_says_why_and_is_not_healthy(api, page, files, gap, words):
    api.check("1,212,5,")
    api.upload(**files)
    api.check()
    assert api.findings("state", "rechecked", "gap", state="unchecked") == [("new", False, gap)]
    assert api.get().json()["health"] < 100
    assert words in api.findings()[0]["note"]
    assert words in page("findings/")
    assert words in page(only_finding(api))
    assert "Earlier value" in page(only_finding(api))
    assert "1 open finding could not be checked again" in page("unevaluated/")
    assert "Every check had an answer" not in page("unevaluated/")


def test_a_rules_finding_says_that_its_variable_was_deleted(api):
    api.post("rules/", ADULT)
    api.check("1,12,5,")
    without_age = "".join(line for line in DICTIONARY.splitlines(keepends=True) if not line.startswith("age,"))
    api.upload(dictionary=without_age, records="record_id,phone,pulse\n1,5,\n")
    api.check()
    assert api.findings("gap", check="adult") == [("check_gone",)]


def test_the_gap_follows_the_data(api):
    api.post("rules/", ADULT | {"require": "[age] > [pulse]"})
    api.check("1,40,,70")
    for row, gap in [("1,40,,", "undecided"), ("1,,,70", "blank"), ("2,90,,70", "row_gone"), ("1,40,,70", None)]:
        api.check(row)
        assert api.findings("gap", check="adult") == [(gap,)]


@pytest.mark.parametrize(
    ("later", "decision", "resolution"), [("1,,5,", "waive-gap", "waived"), ("2,40,5,", "withdraw", "withdrawn")]
)
def test_closing_a_gap_does_not_accept_the_earlier_value(api, browser_as, pi, study, later, decision, resolution):
    api.check("1,212,5,")
    api.check(later)
    browser, address = browser_as(pi), f"/studies/{study.pk}/{only_finding(api)}"
    assert f'value="{decision}">Close the finding' in browser.get(address).text
    assert browser.post(address, {"decision": decision, "reason": " "}).status_code == 200
    assert browser.post(address, {"decision": decision, **WHY}).status_code == 302
    api.check()
    assert (api.findings("resolution"), api.get().json()["health"]) == ([(resolution,)], 100)
    api.check("1,212,5,")
    assert api.findings("state", "gap") == [("new", None)]


def test_only_a_finding_that_is_gone_is_withdrawn(api, api_for):
    api.check("1,212,,")
    finding = only_finding(api)
    assert api.post(f"{finding}withdraw/", WHY).status_code == 409
    api.check("2,40,,")
    assert api_for("coordinator").post(f"{finding}withdraw/", WHY).status_code == 403
    assert api_for("data_manager").post(f"{finding}withdraw/", WHY).json()["resolution"] == "withdrawn"
    assert api.post(f"{finding}reopen/", WHY).json()["state"] == "new"


def test_a_waiver_is_undone_with_a_reason(api, api_for):
    api.post("rules/", ADULT)
    api.check("1,17,,")
    finding = only_finding(api)
    assert api.post(f"{finding}reopen/", WHY).status_code == 409
    api.post(f"{finding}waive/", {"reason": "Exception"})
    assert api.post(f"{finding}reopen/").status_code == 400
    assert api_for("coordinator").post(f"{finding}reopen/", WHY).status_code == 403
    assert api.post(f"{finding}reopen/", WHY).json()["resolution"] is None
    api.check()
    assert api.findings("state") == [("new",)]
    decisions = AuditEvent.objects.filter(action__startswith="finding.").order_by("pk")
    assert list(decisions.values_list("reason", flat=True)) == ["Exception", WHY["reason"]]


def test_a_reopened_finding_is_checked_against_todays_data(api, run_jobs):
    api.check("1,212,,")
    api.post(f"{only_finding(api)}waive/", WHY)
    api.check("1,40,,")
    api.post(f"{only_finding(api)}reopen/", WHY)
    run_jobs()
    assert api.findings("resolution") == [("cleared",)]
    assert api.post(f"{only_finding(api)}reopen/", WHY).status_code == 409


def test_a_retired_rules_finding_stays_closed(api, browser_as, pi, study):
    api.post("rules/", ADULT)
    api.check("1,17,,")
    api.post(f"{only_finding(api)}waive/", WHY)
    browser_as(pi).post(f"/studies/{study.pk}/rules/{RuleVersion.objects.get().pk}/retire/")
    assert api.post(f"{only_finding(api)}reopen/", WHY).json()["code"] == "rule_retired"


def test_on_the_page_a_waiver_sent_twice_does_not_reopen(api, browser_as, pi, study):
    api.check("1,212,,")
    browser, address = browser_as(pi), f"/studies/{study.pk}/{only_finding(api)}"
    browser.post(address, {"decision": "waive", **WHY})
    assert "changed while this page was open" in browser.post(address, {"decision": "waive", **WHY}).text
    assert api.findings("state") == [("resolved",)]
    browser.post(address, {"decision": "reopen", **WHY})
    assert api.findings("state") == [("new",)]
