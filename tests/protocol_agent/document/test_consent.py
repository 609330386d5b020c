from dataclasses import replace

import pytest

from core.text import Text
from protocol_agent.document import todo
from protocol_agent.document.consent import consent_document
from protocol_agent.document.facts import Facts
from protocol_agent.document.topics.conduct import ADULTS_ONLY, WAIVER
from tests.protocol_agent.document.reading import TODAY, words
from tests.protocol_agent.document.studies import LANGUAGES, STUDIES, answered, changed, study

TRIAL = answered(study("randomised"))


def form(facts):
    return consent_document(facts, version=3, today=TODAY)


def test_the_form_repeats_the_facts_that_a_participant_weighs():
    text = words(form(TRIAL))
    answers = [TRIAL.answers[key] for key in ("risks", "alternatives", "compensation", "contact", "ethics_contact")]
    facts = ["About 161 people", "by chance", "Home: Daily readings", "24 weeks", "Day 168 after you start"]
    assert [wanted for wanted in (*answers, *facts) if wanted not in text] == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_proposed_wording_reaches_the_form_in_plain_words_or_not_at_all(language):
    facts = answered(study("randomised", language))
    for key, topic in todo.CATALOGUE.items():
        for option in topic.options:
            text = words(form(replace(facts, answers={**facts.answers, key: facts.say(option.wording)})))
            assert facts.say(option.wording) not in text
            assert facts.say(option.plain or Text.verbatim("")) in text


def test_the_investigators_own_words_are_not_replaced():
    assert "Each visit pays 50 yuan." in words(form(answered(study("randomised"), costs="Each visit pays 50 yuan.")))


@pytest.mark.parametrize("kind", [kind for kind in STUDIES if kind != "randomised"])
def test_only_a_randomised_trial_speaks_of_chance(kind):
    text = words(form(answered(study(kind))))
    assert "by chance" not in text
    assert "Not applicable" not in text


def test_a_placebo_and_blinding_are_explained():
    text = words(form(changed(changed(TRIAL, "pico", comparison="Placebo"), "study_design", blinding="double")))
    assert "A placebo looks like" in text
    assert "neither you nor your study doctor will know" in text
    assert "placebo" not in words(form(TRIAL))


def test_the_form_is_a_draft_while_it_has_a_blank_or_a_stage_awaits_review():
    assert form(TRIAL).status == "Version 3 · 2026-03-01"
    for facts in (study("randomised"), Facts("", "en", {}), replace(TRIAL, needs_review=["pico"])):
        assert form(facts).status.startswith("DRAFT")


def test_a_guardian_signs_unless_only_adults_who_can_consent_are_enrolled():
    assert "guardian" not in words(form(TRIAL))
    assert "Legal guardian" in words(form(study("randomised")))


def test_a_requested_waiver_is_not_taken_as_granted():
    assert "if the committee does not grant one" in words(form(answered(study("cohort"), consent=str(WAIVER))))


def offered(facts, key):
    return next(item.options for item in todo.items(facts) if item.key == key)


@pytest.mark.parametrize(
    ("population", "inclusion", "has_children"),
    [
        ("Children with asthma", [], True),
        ("哮喘患者", ["年龄6至17岁"], True),
        ("People with asthma", ["Aged 16 to 65 years"], True),
        ("Parents of children with asthma", [], False),
        ("Adolescents and students", ["Aged 18 or older"], False),
    ],
)
def test_a_study_of_children_addresses_their_parents(population, inclusion, has_children):
    facts = changed(study("randomised"), "pico", population=population, inclusion=inclusion)
    text = words(form(facts))
    assert ("means your child" in text) == ("needed for every child" in text) == has_children
    assert (ADULTS_ONLY in offered(facts, "guardian_consent")) != has_children


@pytest.mark.parametrize(
    ("direction", "is_offered"), [("retrospective", True), ("prospective", False), ("both", False)]
)
def test_the_waiver_for_existing_records_is_not_proposed_to_a_study_that_meets_patients(direction, is_offered):
    facts = changed(study("diagnostic"), "study_design", time_direction=direction)
    assert (WAIVER in offered(facts, "consent")) == is_offered
    assert ("A study doctor will check" in words(form(facts))) != is_offered


def test_no_follow_up_is_not_given_as_how_long_the_study_lasts():
    assert "How long it lasts" not in words(form(changed(study("diagnostic"), "endpoints", follow_up="None")))
