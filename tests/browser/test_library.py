from playwright.sync_api import expect

from tests.llm.knowledge.made_files import SCAN, pdf, typeset


def test_an_upload_is_read_by_the_worker_and_a_hit_opens_its_passage(page, installation, set_up_administrator):
    installation.start()
    set_up_administrator()
    page.get_by_role("link", name="Library", exact=True).click()
    content = pdf(SCAN, typeset("Freezer logs are signed weekly."))
    page.get_by_label("File", exact=True).set_input_files(
        {"name": "SOP.pdf", "mimeType": "application/pdf", "buffer": content}
    )
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_text("Partly searchable")).to_be_visible()

    page.get_by_role("searchbox").fill("freezer logs")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="SOP · page 2").click()
    expect(page.locator(":target")).to_have_text("Freezer logs are signed weekly.")
