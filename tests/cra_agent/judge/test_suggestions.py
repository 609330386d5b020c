import pytest

from cra_agent.actions.sight import set_blinded_fields
from cra_agent.demo.protocol import protocol_pdf
from cra_agent.domain import protocol_text
from tests.cra_agent.judge.conftest import ADULTS, DOSE, NOTES, SOFT, honest, load, read
from tests.cra_agent.web.conftest import HEADER
from tests.cra_agent.web.limited import limit
from tests.scripted_model import Status

pytestmark = pytest.mark.django_db
LOGIC = {"id": "adult", "class": "variable", "severity": "critical", "field": "age", "message": "Under 18."}
ADULT = {"quote": "aged 18 or over", "why": "Adults only.", "rule": LOGIC | {"require": "[age] >= 18"}}
CEILING = {"quote": DOSE, "rule": {"id": "ceiling", "template": "dose", "field": "dose", "inputs": {"maximum": 5}}}


def adult(**rule):
    return ADULT | {"rule": ADULT["rule"] | rule}


@pytest.fixture
def suggest(api, model, upload_protocol):
    load(api, "Fell.", "Fluids were given.")
    upload_protocol()

    def ask(*proposals):
        model.queue({"proposals": proposals})
        return read(api, "suggestions")

    model.respond = {"proposals": []}
    return ask


def listed(api, **query):
    return api.get("suggestions/", **query).json()["results"]


def test_templates_logic_and_soft_rules_come_rehearsed_with_the_protocols_own_words(suggest, api, model, page):
    model.respond = honest
    assert suggest(ADULT, CEILING, {"quote": NOTES, "rule": SOFT})["added"] == 3
    found = listed(api)
    assert [each["rule"]["source"]["passage"] for each in found] == [ADULTS, DOSE, NOTES]
    assert [each["rehearsal"]["counts"]["fail"] for each in found] == [0, 2, 1]
    assert "nearly_all" in found[1]["rehearsal"]["warnings"]
    assert api.get("rules/").json()["count"] == 0
    assert all(words in page("suggestions/") for words in (DOSE, "Adults only.", "wrong way round"))


def test_the_page_number_comes_from_the_document_and_not_from_the_model(suggest, api, upload_protocol):
    upload_protocol(protocol_pdf(), "protocol.pdf")
    suggest(adult(source={"page": 99, "passage": "Invented"}) | {"quote": "be raised above one\ntablet a day"})
    passage = "The dose must not be raised above one tablet a day."
    assert listed(api)[0]["rule"]["source"] == {"document": "The protocol", "page": 3, "passage": passage}


@pytest.mark.parametrize(
    ("proposal", "reason"),
    [
        (ADULT | {"quote": "Aged 21 or over."}, "word for word"),
        (ADULT | {"quote": "Aged"}, "word for word"),
        ({"quote": None, "rule": None}, "word for word"),
        ({"quote": ADULTS}, "missing"),
        (adult(require="[years] >= 18"), "years"),
        (adult(field="years"), "years"),
        (adult(require="[age] >= "), "require"),
        (adult(require="[age] > 1 or [age] <= 1"), "never fail"),
        (adult(require=["[age]"]), "must be text"),
        (adult(template="clairvoyance"), "must be one of"),
        (adult(require="[arm] = '1'"), "arm"),
        (CEILING | {"rule": CEILING["rule"] | {"inputs": {"maximum": "lots"}}}, "number"),
        ({"quote": NOTES, "rule": SOFT | {"field": "full_name"}}, "identifier"),
    ],
)
def test_a_faulty_proposal_is_dropped_and_costs_no_other(suggest, api, study, pi, proposal, reason):
    set_blinded_fields(study, by=pi, fields=["arm"])
    [dropped] = suggest(proposal, CEILING)["dropped"]
    assert reason in dropped["reason"]
    assert [each["rule"]["id"] for each in listed(api)] == ["ceiling"]


def test_the_model_gets_one_chance_to_mend_what_code_refused(suggest, model):
    model.respond = {"proposals": [ADULT]}
    reading = suggest(adult(require="[aeg] >= 18"), CEILING)
    assert (reading["added"], reading["dropped"], len(model.requests)) == (2, [], 2)
    assert "aeg" in model.requests[1].messages[-1]["content"]


def test_no_more_than_ten_come_at_a_time_and_each_has_its_own_name(suggest, api):
    suggest(*(adult(require=f"[age] >= {age}") for age in range(15)))
    assert len({each["rule"]["id"] for each in listed(api)}) == 10


@pytest.mark.parametrize("reply", [Status(500), "Here are some ideas.", {"proposals": "none"}])
def test_a_failed_request_says_why_and_can_be_repeated(suggest, api, model, page, reply):
    model.respond = reply
    assert (read(api, "suggestions")["state"], listed(api)) == ("failed", [])
    assert "did not finish" in page("suggestions/")
    assert suggest(ADULT)["state"] == "done"


def test_what_was_rejected_or_exists_is_not_proposed_again(suggest, api, model):
    api.post("rules/", CEILING["rule"] | {"id": "mine"})
    suggest(ADULT)
    api.post(f"suggestions/{listed(api)[0]['id']}/reject/", {"reason": "Checked at consent"})
    reading = suggest(adult(id="again", require="[AGE]>='18'"), adult(id="reworded", require="[age] > 17"), CEILING)
    assert (reading["added"], len(reading["dropped"])) == (0, 3)
    assert "Checked at consent" in model.requests[-1].text


def test_a_pi_approves_and_a_data_manager_drafts(suggest, api, api_for):
    suggest(ADULT, CEILING)
    first, second = (f"suggestions/{each['id']}/" for each in listed(api))
    manager, coordinator = api_for("data_manager"), api_for("coordinator")
    refused = [
        manager.post(f"{first}approve/"),
        coordinator.post(f"{first}reject/"),
        coordinator.post(f"{first}accept/"),
    ]
    assert {response.status_code for response in refused} == {403}
    assert coordinator.post("protocol-readings/", {"kind": "suggestions"}).status_code == 403
    assert manager.post(f"{first}accept/", {"rule": ADULT["rule"] | {"require": "[nope] > 1"}}).status_code == 400
    assert manager.post(f"{first}accept/").json()["rule_id"] == "adult"
    assert api.post(f"{second}approve/").json()["state"] == "accepted"
    assert [api.post(f"{second}{again}/").status_code for again in ("approve", "reject")] == [409, 409]
    assert [rule["state"] for rule in api.get("rules/").json()["results"]] == ["draft", "approved"]
    api.run_jobs()
    assert len(api.findings(check="ceiling")) == 2


def test_approving_never_replaces_a_rule_that_took_the_name_meanwhile(suggest, api):
    suggest(ADULT)
    api.post("rules/", CEILING["rule"] | {"id": "adult"})
    assert api.post(f"suggestions/{listed(api)[0]['id']}/approve/").json()["rule_id"] == "adult-2"


def test_a_person_edits_approves_and_rejects_on_the_page(suggest, api, study, pi, browser_as, page):
    suggest(ADULT, CEILING, adult(id="old", require="[age] < 99"))
    first, second, third = (f"suggestions/{each['id']}/" for each in listed(api))
    assert "[age] &gt;= 18" in page(f"{first}edit/")
    browser, root = browser_as(pi), f"/studies/{study.pk}/"
    browser.post(f"{root}{first}edit/", LOGIC | {"require": "[age] >= 21", "source.passage": ADULTS})
    browser.post(f"{root}{second}approve/")
    browser.post(f"{root}{third}reject/", {"reason": "<b>No</b> limit"})
    rules = api.get("rules/").json()["results"]
    assert [(rule["require"], rule["state"]) for rule in rules] == [("[age] >= 21", "draft"), ("", "approved")]
    assert "&lt;b&gt;No&lt;/b&gt; limit" in page("suggestions/?state=rejected")
    assert "ceiling v1" in page("suggestions/?state=accepted")
    assert "Rejected a suggested rule" in page("audit/")


def test_the_page_says_what_is_missing(api, page, upload_protocol, request):
    def refusal():
        return api.post("protocol-readings/", {"kind": "suggestions"}).json().get("code")

    assert all(words in page("suggestions/") for words in ("No language model", "no protocol yet", "no variables yet"))
    assert refusal() == "no_model"
    request.getfixturevalue("model")
    upload_protocol("A consent form.", doc_type="icf")
    assert refusal() == "no_protocol"
    upload_protocol()
    assert refusal() == "no_data"


def test_progress_is_shown_and_a_second_request_shares_the_first(suggest, api, study, pi, browser_as, page):
    browser, root = browser_as(pi), f"/studies/{study.pk}/suggestions/"
    browser.post(f"{root}read/")
    browser.post(f"{root}read/")
    assert (study.readings.count(), "Waiting to start" in page("suggestions/")) == (1, True)
    api.run_jobs()
    assert browser.get(f"{root}progress/").headers["HX-Refresh"] == "true"


def test_the_model_is_shown_no_record_identifier_or_blinded_field(suggest, api, study, pi, model):
    api.post("rules/", LOGIC | {"id": "by-kit", "require": "[kit] > 0"})
    set_blinded_fields(study, by=pi, fields=["arm", "kit"])
    suggest()
    facts = model.requests[0].messages[-1]["content"]
    assert '"name":"dose"' in facts
    assert [word for word in ("Fell", "P-1", "full_name", "kit", "Placebo", "doubled") if word in facts] == []


def test_a_limited_member_sees_no_counts_nor_a_suggestion_on_a_field_blinded_since(suggest, api_for, study, pi):
    suggest(CEILING, adult(require="[kit] > 0"))
    member = api_for("data_manager")
    limit(study, pi, study.memberships.get(role="data_manager").user, blinded=True)
    assert [(each["rule"]["id"], each["rehearsal"]) for each in listed(member)] == [("ceiling", None)]


def test_of_a_thousand_variables_those_that_the_protocol_names_are_described(api, model, upload_protocol):
    rows = [f"q{n},form_{n // 50},,text,Questionnaire item {n} about sleep,,,integer,,,,,,,,,,\n" for n in range(999)]
    rows[900] = "x77,form_18,,text,Daily dose (mg),,,integer,,,,,,,,,,\n"
    assert api.upload(dictionary=HEADER + "id,form_0,,text,Id,,,,,,,,,,,,,\n" + "".join(rows)).status_code == 201
    upload_protocol()
    model.queue({"proposals": [CEILING | {"rule": CEILING["rule"] | {"field": "q998"}}]})
    assert read(api, "suggestions")["added"] == 1
    facts = model.requests[0].messages[-1]["content"]
    assert ("Daily dose (mg)" in facts, "q998" in facts, len(facts) < 25_000) == (True, True, True)


def test_a_long_protocol_is_gone_through_part_by_part(suggest, model, monkeypatch):
    monkeypatch.setattr(protocol_text, "PART_BYTES", 100)
    for _ in range(3):
        suggest()
    assert [(ADULTS in each.text, DOSE in each.text) for each in model.requests] == [
        (True, False),
        (False, True),
        (True, False),
    ]
