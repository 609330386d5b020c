from pathlib import Path

from playwright.sync_api import expect

from tests.cra_agent.web.conftest import DICTIONARY, records


def choose(page, label, text):
    content = text.encode() if isinstance(text, str) else text
    page.get_by_label(label, exact=True).set_input_files(
        {"name": f"{label}.csv", "mimeType": "text/csv", "buffer": content}
    )


def test_a_newcomer_goes_from_the_first_link_to_a_resolved_finding(page, installation, set_up_administrator):
    installation.start()
    set_up_administrator()
    page.get_by_role("link", name="New study").click()
    page.get_by_label("Name").fill("Pulse study")
    page.get_by_role("button", name="Create the study").click()

    choose(page, "Data dictionary", DICTIONARY)
    choose(page, "Records", b"record_id,age\n1,\xff\n")
    page.get_by_role("button", name="Upload and check").click()
    expect(page.locator("#upload-problem")).to_contain_text("Records.csv")
    choose(page, "Records", records("007,212,,70", "008,40,,999"))
    page.get_by_role("button", name="Upload and check").click()
    rows = page.locator(".findings tbody tr")
    expect(rows).to_have_count(2)

    page.get_by_role("searchbox").fill("007")
    expect(rows).to_have_count(1)
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert len(Path(download.value.path()).read_text(encoding="utf-8-sig").splitlines()) == 2

    page.get_by_role("link", name="Data", exact=True).click()
    choose(page, "Records", "record_id,age,pulse\n007,21,70\n008,40,999\n")
    page.get_by_role("button", name="Upload and check").click()
    expect(page.locator("#upload-problem")).to_contain_text("phone")
    page.get_by_label("Replace the stored data anyway").check()
    page.get_by_role("button", name="Upload and check").click()
    expect(rows).to_have_count(1)
    expect(page.get_by_text("Stored. Fields: 4")).to_be_visible()
    page.get_by_role("link", name="Resolved").click()
    expect(rows).to_contain_text("Corrected")

    page.get_by_role("button", name="简体中文").click()
    page.set_viewport_size({"width": 375, "height": 740})
    expect(rows).to_contain_text("已更正")
    assert page.locator("html").evaluate("root => root.scrollWidth") <= 375
    expect(rows).to_be_in_viewport()
    expect(page.locator("[name=severity]")).to_be_hidden()
    page.get_by_role("button", name="筛选").click()
    expect(page.locator("[name=severity]")).to_be_visible()
