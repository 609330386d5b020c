import re

import pytest

from core.text import Text

UNEVEN = {"study_design.allocation_ratio": "2:1"}
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def client(browser_as, pi):
    return browser_as(pi)


def dismiss(client, desk, reason):
    [seen] = re.findall(r'name="seen" value="(\w+)"', client.get(desk.page).text)
    return client.post(f"{desk.page}points/{desk.open_ids[0]}/dismiss/", {"reason": reason, "seen": seen})


def test_an_empty_protocol_says_what_to_do_first(client, desk):
    assert "Confirm the stages on the board first." in client.get(desk.page).text


def test_the_seventh_card_counts_what_is_open(client, desk):
    desk.confirm(UNEVEN)
    board = f"/protocols/{desk.protocol.pk}/"
    for address in (board, f"{board}board/", f"{desk.page}card/"):
        assert "Errors: 1" in client.get(address).text


def test_every_link_leads_to_a_page(client, desk):
    desk.confirm(UNEVEN)
    links = set(re.findall(r'<a [^>]*href="(/protocols/[^"]+)"', client.get(desk.page).text))
    assert f"/protocols/{desk.protocol.pk}/#edit-sample_size" in links
    for address in {link.partition("#")[0] for link in links}:
        assert client.get(address).status_code == 200, address


def test_a_point_is_dismissed_and_reopened(client, desk):
    desk.confirm(UNEVEN)
    assert dismiss(client, desk, "Agreed with\r\nthe statistician").url == desk.page
    assert (desk.open_ids, "Agreed with\nthe statistician" in client.get(desk.page).text) == ([], True)
    client.post(f"{desk.page}points/ratio-differs/reopen/")
    assert desk.open_ids == ["ratio-differs"]


def test_a_run_shows_its_progress_and_then_its_time(client, desk):
    assert "Waiting to start" in client.post(f"{desk.page}run/", headers={"HX-Request": "true"}).text
    desk.run_jobs()
    assert "Last run 20" in client.get(desk.page).text


def test_what_people_and_the_model_wrote_stays_text(client, desk, model):
    desk.confirm({"study_design.allocation_ratio": f"2:1 {MARKUP}"})
    dismiss(client, desk, MARKUP)
    model.queue({"points": [{"place": "stage:pico", "problem": MARKUP, "fix": MARKUP}]})
    desk.run()
    page = client.get(desk.page).text
    assert (page.count(MARKUP), page.count("&lt;img src=x")) == (0, 4)


def test_a_viewer_only_reads_and_a_stranger_finds_nothing(browser_as, make_user, desk):
    desk.confirm(UNEVEN)
    viewer, stranger = (
        browser_as(make_user("viewer", member_of=desk.protocol), "zh-hans"),
        browser_as(make_user("other")),
    )
    page = viewer.get(desk.page).text
    assert "方法学" in page
    assert "hx-post" not in page
    for address in ("run/", "points/ratio-differs/dismiss/", "points/ratio-differs/reopen/"):
        statuses = [client.post(desk.page + address, {"reason": "Agreed"}).status_code for client in (viewer, stranger)]
        assert statuses == [403, 404]
    assert [stranger.get(desk.page + address).status_code for address in ("", "card/")] == [404, 404]


def test_the_audit_trail_gives_a_dismissed_point_in_the_readers_language(client, browser_as, pi, desk):
    desk.confirm(UNEVEN)
    dismiss(client, desk, "Agreed")
    page = browser_as(pi, "zh-hans").get(f"/protocols/{desk.protocol.pk}/audit/").text
    assert Text("The sample size uses another ratio than the design.").render("zh-hans") in page
    assert "another ratio" not in page
