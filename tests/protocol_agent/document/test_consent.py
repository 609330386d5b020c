from dataclasses import replace

import pytest

from core.text import Text
from protocol_agent.document import todo
from protocol_agent.document.consent import consent_document
from protocol_agent.document.facts import Facts
from protocol_agent.document.topics.conduct import WAIVER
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
