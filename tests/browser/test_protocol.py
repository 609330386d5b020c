import re

import docx
from playwright.sync_api import expect

from tests.scripted_model import Pause, Stall, Status, Stream

QUESTION = "Does drug X lower systolic pressure in adults with hypertension?"


def fill_in(page, title, typed):
    stage = page.get_by_role("region", name=title, exact=True)
    stage.get_by_role("button", name=re.compile("Fill in|Edit|Review")).click()
    for label, text in typed.items():
        stage.get_by_role("textbox", name=label).fill(text)
    return stage


def confirm(stage):
    stage.get_by_role("button", name="Confirm").click()
    expect(stage).to_have_attribute("data-status", "completed")


def script(model, *replies, files=()):
    waiting = list(replies)

    def respond(request):
        if not request.wants_json:
            return waiting.pop(0)
        return {"entries": list(files)} if "form_now" in request.text else {"intent": "provide_info"}

    model.respond = respond


def start_protocol(page):
    page.get_by_role("link", name="New protocol").click()
    page.get_by_label("Title").fill("Drug X")
    page.keyboard.press("Enter")


def send(page, text):
    page.get_by_label("Your message").fill(text)
    page.keyboard.press("Enter")


def talk(page, model):
    script(model, Status(401), Stream("Start with **the patients**.", stall := Pause(), " Who are they?"))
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
    start_protocol(page)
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

    confirm(fill_in(page, "Topic evaluation", {}))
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
    assert download.value.suggested_filename == "Drug X - protocol v1 (unsaved).docx"
    with download.value.path().open("rb") as file:
        text = "\n".join(paragraph.text for paragraph in docx.Document(file).paragraphs)
    for confirmed in (QUESTION, "Randomised trial", "Systolic pressure at week 12", "144 subjects"):
        assert confirmed in text


def test_the_chat_drafts_and_a_person_confirms(page, installation, set_up_administrator, scripted_model):
    installation.start(**scripted_model.environment)
    set_up_administrator()
    start_protocol(page)
    filed = {"path": "scientific_question.content", "value": QUESTION, "quote": QUESTION, "confidence": 0.9}
    script(scripted_model, "A clear question.", Stream("Blinding is", Stall()), files=[filed])
    send(page, QUESTION)
    question = page.get_by_role("region", name="Scientific question", exact=True)
    expect(question).to_contain_text("Ready to confirm.")

    send(page, "What is blinding?")
    expect(page.locator(".turn-assistant").last).to_contain_text("Blinding is")
    page.get_by_role("button", name="Stop").click()
    expect(page.locator(".turn-assistant").last).to_contain_text("It was stopped before its end.")

    page.get_by_label("Talking about").select_option("scientific_question")
    send(page, "确认")
    expect(question.get_by_role("textbox", name="Research question")).to_have_value(QUESTION)
    expect(question).to_have_attribute("data-status", "in_progress")
    confirm(question)

    endpoints = fill_in(page, "Endpoints", {})
    endpoints.get_by_text("Detail for the protocol").click()
    endpoints.get_by_role("group", name="Visits").get_by_role("button", name="Add a row").click()
    endpoints.get_by_role("textbox", name="Visit", exact=True).last.fill("Week 12")
    endpoints.get_by_role("button", name="Save draft").click()
    expect(endpoints.locator(".stage-body")).to_contain_text("Week 12")
