import docx
from playwright.sync_api import expect

from tests.scripted_model import Pause, Status, Stream

QUESTION = "Does drug X lower systolic pressure in adults with hypertension?"


def fill_in(page, title, typed):
    stage = page.get_by_role("region", name=title, exact=True)
    stage.get_by_role("button", name="Fill in").click()
    for label, text in typed.items():
        stage.get_by_role("textbox", name=label).fill(text)
    return stage


def confirm(stage):
    stage.get_by_role("button", name="Confirm").click()
    expect(stage).to_have_attribute("data-status", "completed")


def talk(page, model):
    model.queue(Status(401), Stream("Start with **the patients**.", stall := Pause(), " Who are they?"))
    box = page.get_by_label("Your message")
    box.fill("高血压")
    box.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    box.press_sequentially(" and <b>drug X</b>")
    box.press("Enter")
    page.get_by_role("button", name="Retry").click()
    reply = page.locator(".turn-assistant .turn-text")
    expect(reply).to_have_text("Start with the patients.")
    expect(box).to_have_value("")
    page.reload()
    expect(reply.locator("strong")).to_have_text("the patients")
    expect(page.locator(".turn-user .turn-text")).to_have_text("高血压 and <b>drug X</b>")
    stall.release()
    expect(page.locator("#spoken")).to_contain_text("Start with the patients. Who are they?")


def test_from_an_idea_to_a_word_file(page, installation, set_up_administrator, scripted_model):
    installation.start(**scripted_model.environment)
    set_up_administrator()
    page.get_by_role("link", name="New protocol").click()
    page.get_by_label("Title").fill("Drug X")
    page.keyboard.press("Enter")
    talk(page, scripted_model)

    # A change made elsewhere arrives, and leaves the open form alone.
    question = fill_in(page, "Scientific question", {"Research question": QUESTION})
    draft = {"data": {"summary": "Worth doing"}, "revision": 0}
    installation.api()(
        f"{page.url.removeprefix(installation.url + '/')}stages/topic_evaluation/draft/", draft, method="PUT"
    )
    evaluation = page.get_by_role("region", name="Topic evaluation")
    expect(evaluation).to_contain_text("Worth doing")
    confirm(question)

    design = fill_in(page, "Study design", {"Study type": "Randomised trial"})
    design.get_by_role("button", name="Confirm").click()
    design.get_by_role("button", name="Go to PICO").click()
    pico = page.get_by_role("region", name="PICO")
    for label, text in {"Population": "Adults", "Intervention": "Drug X", "Outcome": "Systolic pressure"}.items():
        pico.get_by_role("textbox", name=label).fill(text)
    pico.get_by_role("button", name="Confirm").click()
    expect(pico.get_by_role("textbox", name="Comparison")).to_be_focused()
    pico.get_by_label("Not applicable: Comparison").check()
    confirm(pico)
    expect(design.get_by_role("alert")).to_have_count(0)
    confirm(design)

    evaluation.get_by_role("button", name="Edit").click()
    confirm(evaluation)
    confirm(fill_in(page, "Endpoints", {"Primary endpoint": "Systolic pressure at week 12"}))
    size = fill_in(page, "Sample size", {})
    size.get_by_label("Calculation method").select_option("two-means")
    for label, text in {"Difference in means": "5", "Standard deviation": "10", "Dropout rate": "0.1"}.items():
        size.get_by_label(label).fill(text)
    expect(size.locator(".result-total")).to_have_text("144")
    confirm(size)
    expect(page.get_by_text("6 of 6 stages confirmed")).to_be_visible()

    with page.expect_download() as download:
        page.get_by_role("link", name="Download Word").first.click()
    assert download.value.suggested_filename == "Drug X.docx"
    with download.value.path().open("rb") as file:
        text = "\n".join(paragraph.text for paragraph in docx.Document(file).paragraphs)
    for confirmed in (QUESTION, "Randomised trial", "Systolic pressure at week 12", "144 subjects"):
        assert confirmed in text
