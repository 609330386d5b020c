from playwright.sync_api import expect

from tests.protocol_agent.boards import COMPLETE
from tests.protocol_agent.web.drafts import well_behaved
from tests.scripted_model import Pause, Status, Stream


def confirmed_protocol(api):
    board = api("protocols/", {"title": "Drug X"})
    route = f"protocols/{board['id']}/"
    for code, data in COMPLETE.items():
        board = api(f"{route}stages/{code}/confirm/", {"data": data, "revision": board["revision"]})
    return route


def test_writing_the_document(page, installation, set_up_administrator, scripted_model):
    installation.start(**scripted_model.environment)
    set_up_administrator()
    api = installation.api()
    route = confirmed_protocol(api)
    scripted_model.respond = well_behaved
    scripted_model.queue("It affects **31%** of adults.", Status(401), Stream(pause := Pause(), "Written late."))
    page.goto(route)
    page.get_by_role("link", name="Go to the document").click()
    page.get_by_role("button", name="Generate the document").click()
    background, rationale, endpoints, ethics = (
        page.locator(f"#section-{code}") for code in ("background", "rationale", "endpoints", "ethics")
    )
    expect(page.get_by_text("Sections done: 2 of 5.")).to_be_visible()
    expect(background.locator("mark").first).to_contain_text("check “31%”")

    # Two editors stay open while the rest is written, and the model gets to one of their sections first.
    for section, text in ((ethics, "Typed and not saved."), (endpoints, "My own reason.")):
        section.get_by_role("link", name="Add text").click()
        expect(section.get_by_role("textbox")).to_be_focused()
        page.keyboard.type(text)
    pause.release()
    expect(page.get_by_role("button", name="Generate the document")).to_be_visible()
    endpoints.get_by_role("button", name="Save").click()
    expect(endpoints.get_by_role("alert")).to_be_focused()
    expect(endpoints.locator(".sheet-body")).to_contain_text("Written late.")
    endpoints.get_by_role("button", name="Save").click()
    expect(endpoints.locator(".sheet-body")).to_contain_text("My own reason.")
    rationale.get_by_role("button", name="Retry").click()
    expect(rationale).to_contain_text("Plain words on why this study.")
    expect(ethics.get_by_role("textbox")).to_have_value("Typed and not saved.")
    page.once("dialog", lambda dialog: dialog.accept())
    ethics.get_by_role("link", name="Cancel").click()
    expect(ethics.get_by_role("textbox")).to_have_count(0)

    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.locator("#section-monitoring").get_by_role("link").last.click()
    scripted_model.queue({"options": ["The steering group watches the falls."]})
    page.get_by_role("button", name="Propose options for my study").click()
    page.get_by_role("button", name="The steering group watches the falls.").click()
    page.get_by_role("button", name="Save and go on").click()
    expect(page.get_by_role("heading", name="Protocol number")).to_be_focused()
    page.get_by_role("link", name="Versions").click()
    expect(page.locator("ins", has_text="The steering group watches the falls.")).to_be_visible()
    page.get_by_label("What changed").fill("Oversight decided")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing has changed since version 2.")).to_be_visible()
