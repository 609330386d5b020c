"""Only reads addresses. None of them is called."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import InputError
from cra_agent.redcap.address import api_url, host_of, is_allowed, parse_hosts


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        (" https://REDCap.example.org/api ", "https://redcap.example.org/api/"),
        ("http://redcap_1:8080/redcap/api/index.php", "http://redcap_1:8080/redcap/api/index.php"),
        ("http://[2001:db8::1]/api/", "http://[2001:db8::1]/api/"),
    ],
)
def test_an_address_is_tidied(typed, stored):
    assert api_url(typed) == stored


@pytest.mark.parametrize(
    "typed",
    [
        "redcap.example.org/api/",
        "https:///api/",
        "https://red cap.example.org/api/",
        "https://redcap.example.org:99999/api/",
        "https://name:SECRET@redcap.example.org/api/",
        "https://redcap.example.org/api/?token=SECRET",
        "https://redcap.example.org/" + "a" * 500,
    ],
)
def test_a_bad_address_is_refused_without_being_quoted(typed):
    with pytest.raises(InputError) as refusal:
        api_url(typed)
    assert "SECRET" not in str(refusal.value)


@pytest.mark.parametrize(
    ("url", "allowed"),
    [
        ("https://REDCap.example.org.:8443/api/", True),
        ("https://a.b.example.net/api/", True),
        ("http://[2001:db8::1]/api/", True),
        ("https://example.net/api/", False),
        ("https://myexample.net/api/", False),
        ("https://redcap.example.org.example.com/api/", False),
        ("https://test.redcap.example.org/api/", False),
    ],
)
def test_the_list_of_hosts(url, allowed):
    hosts = parse_hosts("https://redcap.example.org/api/\n*.example.net，2001:db8::1")
    assert is_allowed(host_of(api_url(url)), hosts) is allowed
    assert is_allowed(host_of(api_url(url)), [])


@pytest.mark.parametrize("typed", ["*", "a*.example.org", "name@example.org"])
def test_what_is_no_host_is_refused(typed):
    with pytest.raises(InputError, match="not a host name"):
        parse_hosts(typed)


@settings(derandomize=True, deadline=None)
@given(st.text("ab.:/@[]%-\\#? 医\0\ud800", max_size=12))
def test_any_address_is_refused_or_stays_as_stored(rest):
    with suppress(InputError):
        url = api_url(f"https://{rest}")
        assert api_url(url) == url
        assert is_allowed(host_of(url), parse_hosts(host_of(url)))
