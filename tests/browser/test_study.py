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
    choose(page, "Records", records("007,21,,70", "008,40,,999"))
    page.get_by_role("button", name="Upload and check").click()
    expect(rows).to_have_count(1)
    page.get_by_role("link", name="Resolved").click()
    expect(rows).to_contain_text("Corrected")

    page.get_by_role("button", name="简体中文").click()
    page.set_viewport_size({"width": 375, "height": 740})
    expect(rows).to_contain_text("已更正")
    assert page.locator("html").evaluate("root => root.scrollWidth") <= 375
