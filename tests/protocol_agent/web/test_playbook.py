import html
import re
from dataclasses import replace

import pytest
from django.db import IntegrityError
from django.urls import reverse

from core.audit import SYSTEM
from core.errors import ConflictError, InputError, NotAllowedError
from core.models import AuditEvent
from core.text import LANGUAGES
from protocol_agent.actions import playbook as actions
from protocol_agent.domain.intent import intent_by_rules
from protocol_agent.domain.intent_rules import BUILT_IN_RULES
from protocol_agent.domain.playbook import Playbook
from protocol_agent.domain.playbook_entries import Part
from protocol_agent.domain.prompts import PROMPT_TITLES, built_in_prompt
from protocol_agent.domain.stages import STAGES
from protocol_agent.models import PlaybookVersion
from protocol_agent.selectors import playbook as selectors
from protocol_agent.selectors.playbook import current_edition, current_playbook

ROOT = "/admin/protocol_agent/"
ROLE = ROOT + "prompts/role.en/"
SLANG = {"name": "Ward slang", "intent": "confirm_sync", "pattern": "ship it", "priority": 5, "enabled": True}


@pytest.fixture
def admin(make_user):
    return make_user("ada", administrator=True)


@pytest.fixture
def browser(browser_as, admin):
    return browser_as(admin)


def opened(browser, address):
    """What a browser would send back from an untouched editor."""
    values = {field.name: field.value() for field in browser.get(address).context["adminform"].form}
    return {
        name: value.replace("\n", "\r\n") if isinstance(value, str) else value
        for name, value in values.items()
        if value is not None and value is not False
    }


def submit(browser, address, **changes):
    return browser.post(address, opened(browser, address) | changes, follow=True)


def words(response):
    return html.unescape(response.content.decode())


def edit(part, key, **values):
    based_on = current_edition().entries[part, key].number
    return actions.edit(by=SYSTEM, part=part, key=key, values=values, based_on=based_on)


def intent(text):
    return intent_by_rules(text, focus="pico", rules=current_playbook().intent_rules)


def test_only_administrators_get_in_and_they_sign_in_on_the_products_page(client, browser_as, pi, browser):
    assert client.get("/admin/").url == "/login/?next=/admin/"
    assert browser.get("/admin/login/").url == "/admin/"
    for address in ("/admin/", ROOT, ROOT + "stages/", ROOT + "rules/add/", ROLE + "change/", ROLE + "history/"):
        assert browser_as(pi).get(address).status_code == browser_as(pi).post(address).status_code == 403
    with pytest.raises(NotAllowedError):
        actions.add_rule(by=pi, values=SLANG)
    assert 'href="/admin/"' in words(browser.get(reverse("people")))


@pytest.mark.parametrize(
    "address", ["core/user/", "auth/", "knox/authtoken/", "password_change/", "protocol_agent/stages/budget/change/"]
)
def test_nothing_else_is_reachable(browser, address):
    assert browser.get("/admin/" + address).status_code == 404


@pytest.mark.parametrize(
    ("section", "count"),
    [("stages", len(STAGES)), ("prompts", len(PROMPT_TITLES) * len(LANGUAGES)), ("rules", len(BUILT_IN_RULES))],
)
def test_everything_built_in_is_listed_and_saving_it_untouched_stores_nothing(browser, section, count):
    editors = re.findall(r'href="([^"]+/change/)"', words(browser.get(f"{ROOT}{section}/")))
    assert len(editors) == count
    for address in editors:
        assert "Nothing differed" in words(submit(browser, address)), address
    assert not PlaybookVersion.objects.exists()
    assert current_playbook() == Playbook()


@pytest.mark.parametrize("language", LANGUAGES)
def test_pages_are_in_the_readers_language_and_have_no_inline_code(browser_as, admin, language):
    edit(Part.PROMPT, "role.en", text="<script>alert(1)</script>")
    pages = ("", "stages/", "stages/pico/change/", "rules/", "rules/add/", "prompts/role.en/history/")
    for page in (browser_as(admin, language).get(ROOT + page) for page in pages):
        assert page["Content-Security-Policy"].startswith("default-src 'self'")
        assert not re.search(r"<script(?![^>]*\bsrc=)|<style| style=| on\w+=", page.content.decode())
        assert ("Sign out" in words(page)) is (language == "en")


def test_an_edited_stage_is_in_use_at_once_and_only_the_difference_is_stored(browser, admin):
    changes = {"title_zh-hans": "结局", "needs_safety": 2, "wants": "PICO.outcome，pico.population\r\n\r\n"}
    submit(browser, ROOT + "stages/endpoints/change/", requires=["study_design", "pico"], **changes)
    stage = current_playbook().stages["endpoints"]
    assert [stage.title.render(language) for language in LANGUAGES] == ["Endpoints", "结局"]
    assert [field.name for field in stage.missing({"primary": ["death"], "safety": ["bleeding"]})] == ["safety"]
    assert (stage.requires, stage.wants) == (("pico", "study_design"), (("pico.outcome", "pico.population"),))
    version, event = PlaybookVersion.objects.get(), AuditEvent.objects.get(action="playbook.edit")
    assert set(version.edits) == {*changes, "requires"}
    assert (version.number, version.author, event.actor) == (1, admin, admin)
    assert (event.before["needs_safety"], event.after["needs_safety"]) == (0, 2)


def test_a_refused_stage_comes_back_as_it_was_typed(browser):
    page = words(submit(browser, ROOT + "stages/pico/change/", requires=["endpoints"], title_en="Frame"))
    assert "cycle: Frame → Endpoints → Study design → Frame." in page
    assert 'value="Frame"' in page
    assert current_playbook() == Playbook()


def test_versions_show_their_diff_and_can_be_restored_or_reset(browser):
    submit(browser, ROLE + "change/", text="Be brief.\r\nUse {braces} and %(this)s.")
    submit(browser, ROLE + "change/", text="Be kind.\r\nUse {braces} and %(this)s.")
    assert '<div class="diff"><del>Be brief.</del><ins>Be kind.</ins></div>' in words(browser.get(ROLE + "history/"))
    browser.post(ROLE + "history/", {"number": 1, "based_on": 2})
    assert current_playbook().prompt("role", "en") == "Be brief.\nUse {braces} and %(this)s."
    assert current_playbook().prompt("role", "zh-hans") == built_in_prompt("role", "zh-hans")
    browser.post(ROLE + "history/", {"number": 0, "based_on": 3})
    assert current_playbook() == Playbook()
    assert list(PlaybookVersion.objects.order_by("number").values_list("restored_from", flat=True)) == [
        None,
        None,
        1,
        0,
    ]
    assert "no version 9" in words(browser.post(ROLE + "history/", {"number": 9, "based_on": 4}, follow=True))


def test_resetting_and_restoring_are_validated(db):
    edit(Part.STAGE, "topic_evaluation", wants=[])
    edit(Part.STAGE, "topic_evaluation", wants=[], requires=[])
    edit(Part.STAGE, "pico", wants=[["topic_evaluation.summary"]])
    for number in (0, 1):
        with pytest.raises(InputError, match="cycle: PICO → Topic evaluation → PICO"):
            actions.restore(by=SYSTEM, part=Part.STAGE, key="topic_evaluation", number=number, based_on=2)


def test_the_second_of_two_editors_sees_the_first_ones_change_before_replacing_it(browser):
    mine = opened(browser, ROLE + "change/") | {"text": "Mine."}
    edit(Part.PROMPT, "role.en", text="Theirs.")
    refused = words(browser.post(ROLE + "change/", mine))
    assert all(part in refused for part in ("Version 1 was saved after", "<ins>Theirs.</ins>", "Mine.</textarea>"))
    assert "was saved after" in words(browser.post(ROLE + "history/", {"number": 0, "based_on": 0}, follow=True))
    assert current_playbook().prompt("role", "en") == "Theirs."
    browser.post(ROLE + "change/", mine | {"based_on": re.search(r'name="based_on" value="(\d+)"', refused)[1]})
    assert current_playbook().prompt("role", "en") == "Mine."


def test_two_saves_checked_against_the_same_playbook_cannot_both_commit(db, monkeypatch):
    edit(Part.PROMPT, "role.en", text="First.")
    monkeypatch.setattr(selectors, "latest_revision", lambda: 0)
    with pytest.raises(ConflictError, match="same moment"):
        edit(Part.PROMPT, "role.zh-hans", text="第二。")
    assert PlaybookVersion.objects.count() == 1


def test_a_rule_is_tried_added_and_switched_off(browser):
    add = ROOT + "rules/add/"
    tried = words(submit(browser, add, **SLANG, sample="SHIP IT！", _try="1"))
    assert all(part in tried for part in ("This rule holds", "“Ward slang” decides", "<code>ship it!</code>"))
    outranked = words(submit(browser, add, **SLANG | {"priority": 900}, sample="why ship it?", _try="1"))
    assert "“Asks a question” decides" in outranked
    assert "left to the model" in words(submit(browser, add, **SLANG, sample="sail", _try="1"))
    assert "not a regular expression" in words(submit(browser, add, **SLANG | {"pattern": "(ship"}))
    assert intent("ship it") is None
    submit(browser, add, **SLANG)
    assert intent("ship it") == "confirm_sync"
    submit(browser, ROOT + "rules/added-1/change/", enabled="")
    assert intent("ship it") is None


def test_a_built_in_rule_that_is_switched_off_still_follows_the_release(browser):
    submit(browser, ROOT + "rules/confirm/change/", enabled="")
    assert intent("confirm") != "confirm_sync"
    assert PlaybookVersion.objects.get().edits == {"enabled": False}


def test_an_unchanged_playbook_costs_one_query(db, django_assert_num_queries):
    edit(Part.PROMPT, "role.en", text="Be brief.")
    first = current_playbook()
    with django_assert_num_queries(1):
        assert current_playbook() is first


@pytest.mark.direct_writes
def test_stored_edits_that_no_longer_validate_fall_back_with_a_notice_until_reset(browser, caplog):
    stored = [("stage", "pico", {"needs_setting": 1}), ("prompt", "gone.en", {"text": "Old."})]
    stored += [("rule", "added-3", SLANG | {"pattern": "{gone}"})]
    for revision, (part, key, edits) in enumerate(stored, 1):
        PlaybookVersion.objects.create(revision=revision, part=part, key=key, number=1, edits=edits, changes={})
    assert current_playbook() == Playbook()
    assert "stage pico are not in use" in caplog.text
    for section in ("stages/", "prompts/", "rules/"):
        assert words(browser.get(ROOT + section)).count("These edits are not in use") == 3
    for address in ("stages/pico/", "prompts/gone.en/"):
        assert browser.get(f"{ROOT}{address}change/", follow=True).status_code == 200
        browser.post(f"{ROOT}{address}history/", {"number": 0, "based_on": 1})
    submit(browser, ROOT + "rules/added-3/change/", pattern="ship it")
    assert "not in use" not in words(browser.get("/admin/"))
    assert replace(current_playbook(), intent_rules=BUILT_IN_RULES) == Playbook()
    assert intent("ship it") == "confirm_sync"


@pytest.mark.direct_writes
def test_a_version_number_is_used_once(db):
    version = {"part": "stage", "key": "pico", "number": 1, "edits": {}, "changes": {}}
    PlaybookVersion.objects.create(revision=1, **version)
    with pytest.raises(IntegrityError):
        PlaybookVersion.objects.create(revision=2, **version)
