from hashlib import sha256

import pytest
from django.db import IntegrityError

from core.models import AuditEvent
from llm import gateway, selectors
from llm.errors import NotConfiguredError
from llm.messages import Message
from llm.models import ModelSettings
from tests.scripted_model import KEY, ScriptedModel, Status, Stream

PAGE, TEST, REMOVE = "/settings/model/", "/settings/model/test/", "/settings/model/remove/"


@pytest.fixture
def admin(make_user, browser_as):
    return browser_as(make_user("admin", administrator=True))


@pytest.fixture
def typed(scripted_model):
    return {"base_url": scripted_model.url, "model": "scripted", "api_key": KEY}


def test_only_administrators(browser_as, pi, typed, scripted_model):
    browser = browser_as(pi)
    assert browser.get(PAGE).status_code == 403
    assert [browser.post(path, typed).status_code for path in (PAGE, TEST, REMOVE)] == [403] * 3
    assert scripted_model.requests == []


def test_saved_settings_are_used_and_the_key_is_never_readable(admin, typed, scripted_model):
    pasted = {"base_url": f" {scripted_model.url}/chat/completions ", "extra_body": '{"top_k": 5}'}
    page = admin.post(PAGE, typed | pasted, follow=True)
    assert scripted_model.requests == []
    gateway.complete([Message("user", "Hello")], purpose="test")
    (request,) = scripted_model.requests
    assert (request.path, request.body["top_k"]) == ("/v1/chat/completions", 5)
    assert request.headers["authorization"] == f"Bearer {KEY}"
    assert KEY not in page.text + str([*ModelSettings.objects.values(), *AuditEvent.objects.values()])
    assert AuditEvent.objects.get(action="model.save").after["key_changed"]


def test_a_saved_key_is_kept_for_its_own_address_only(admin, typed):
    admin.post(PAGE, typed)
    admin.post(PAGE, typed | {"api_key": "", "model": "larger"})
    assert (selectors.current_endpoint().model, selectors.current_endpoint().api_key) == ("larger", KEY)
    with ScriptedModel() as other:
        moved = typed | {"api_key": "", "base_url": other.url}
        assert all("Type the API key again" in admin.post(path, moved).text for path in (PAGE, TEST))
        assert other.requests == []
    admin.post(PAGE, moved | {"no_key": "on"})
    assert (selectors.current_endpoint().base_url, selectors.current_endpoint().api_key) == (other.url, "")


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("base_url", "model.example/v1"),
        ("base_url", "http://user:password@model.example/v1"),
        ("base_url", "http://model.example/v1?key=1"),
        ("base_url", "http://model.example:port/v1"),
        ("base_url", "http://[/v1"),
        ("base_url", "http://model..example/v1"),
        ("api_key", "密钥"),
        ("extra_body", "[1]"),
        ("extra_body", '{"top_p": NaN}'),
        ("extra_body", '{"messages": []}'),
    ],
)
def test_bad_values_are_refused_beside_their_field(admin, typed, field, value):
    page = admin.post(PAGE, typed | {field: value})
    assert set(page.context["form"].errors) == {field, "api_key"}
    assert KEY not in page.text
    assert not gateway.is_configured()


def test_the_connection_test_tries_the_form_and_saves_nothing(admin, typed, scripted_model):
    thinking = Stream({"reasoning_content": "Hm"}, finish="length")
    scripted_model.queue("OK", thinking, Status(503, "overloaded", f"Key {KEY}"))
    assert "Connected." in admin.post(TEST, typed).text
    assert "Connected." in admin.post(TEST, typed).text
    refused = admin.post(TEST, typed).text
    assert "HTTP 503 overloaded" in refused
    assert "Connected." not in refused
    assert KEY not in refused
    assert not gateway.is_configured()
    assert admin.get(PAGE).text.count("connection_test") == len(scripted_model.requests) == 3


def test_removing(admin, typed):
    admin.post(PAGE, typed)
    admin.post(REMOVE)
    admin.post(REMOVE)
    assert not gateway.is_configured()
    assert AuditEvent.objects.get(action="model.remove").before["model"] == "scripted"


def test_the_environment_wins_and_never_borrows_the_saved_key(admin, typed, settings):
    admin.post(PAGE, typed)
    with ScriptedModel() as other:
        settings.LLM_BASE_URL, settings.LLM_MODEL = other.url, "from-environment"
        page = admin.post(PAGE, typed | {"model": "ignored"}).text
        assert "Connected." in admin.post(TEST, typed).text
    assert "overrides this page" in page
    assert "from-environment" in page
    assert "authorization" not in other.requests[0].headers
    assert ModelSettings.objects.get().model == "scripted"


def test_an_unusable_variable_is_named(admin, model, settings):
    settings.LLM_MODEL = ""
    assert "LLM_MODEL cannot be used" in admin.get(PAGE).text
    assert not gateway.is_configured()


def test_a_key_saved_under_another_secret_key_can_be_replaced(admin, typed, monkeypatch):
    admin.post(PAGE, typed)
    monkeypatch.setattr("core.secrets.salted_hmac", lambda *_, **__: sha256(b"another"))
    with pytest.raises(NotConfiguredError, match="another secret key"):
        selectors.current_endpoint()
    admin.post(PAGE, typed)
    assert selectors.current_endpoint().api_key == KEY


@pytest.mark.direct_writes
def test_there_is_at_most_one_setting_for_each_use(db):
    with pytest.raises(IntegrityError, match="one_model_setting"):
        ModelSettings.objects.create(id=3)
