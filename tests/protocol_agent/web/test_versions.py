import io

import docx
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from protocol_agent.actions.answers import save_answer
from protocol_agent.actions.board import confirm_stage
from protocol_agent.demo import BOARD
from protocol_agent.selectors import manuscript, protocols
from tests.protocol_agent.web.drafts import Desk, opened, words


def save(desk, note="Changed"):
    return desk.api.post(f"{desk.route}versions/", {"note": note})


def template(font):
    file, content = docx.Document(), io.BytesIO()
    file.styles["Normal"].font.name = font
    file.save(content)
    return {"file": SimpleUploadedFile(f"{font}.docx", content.getvalue())}


def font(response):
    return opened(response).styles["Normal"].font.name


def test_a_version_keeps_its_files_and_says_what_changed(desk):
    desk.edit("design", "Visits take place on weekdays.")
    assert save(desk, "First").json()["number"] == 1
    first = desk.api.get(f"{desk.route}versions/1/export.docx").content
    assert save(desk).json()["code"] == "unchanged"
    desk.edit("design", "Visits take place on Mondays.")
    assert desk.get()["version"] is None
    assert "2 (unsaved)" in words(desk.export())
    assert [save(desk, note).status_code for note in ("\u200b", "x" * 301, "Second")] == [400, 400, 201]

    [change] = desk.get("versions/2/changes/")["results"]
    assert [(piece["kind"], piece["text"]) for piece in change["lines"][0]] == [
        ("same", "Visits take place on "),
        ("removed", "weekdays"),
        ("added", "Mondays"),
        ("same", "."),
    ]
    assert desk.api.get(f"{desk.route}versions/1/export.docx").content == first
    assert "First\n2\n" in words(desk.export())
    assert "consent form" in words(desk.api.get(f"{desk.route}versions/2/consent.docx"))
    for missing in ("3/export.docx", "2/changes/?since=9", f"{10**30}/changes/"):
        assert desk.api.get(f"{desk.route}versions/{missing}").status_code == 404


def test_the_protocols_template_comes_before_the_hospitals(desk, api_as, make_user):
    administrator, hospital = api_as(make_user("admin", administrator=True)), "/api/v1/word-template/"
    assert desk.api.put(hospital, template("Arial"), format="multipart").status_code == 403
    for name in ("Calibri", "Arial"):
        administrator.put(hospital, template(name), format="multipart")
    assert font(desk.export()) == "Arial"
    own = desk.api.put(f"{desk.route}template/", template("Georgia"), format="multipart")
    assert own.json() == {"name": "Georgia.docx", "owner": "protocol"}
    refused = desk.api.put(f"{desk.route}template/", {"file": SimpleUploadedFile("a.docx", b"x")}, format="multipart")
    assert (refused.status_code, "not a .docx" in refused.json()["detail"]) == (400, True)
    assert font(desk.api.get(f"{desk.root}consent.docx")) == "Georgia"
    assert desk.api.delete(f"{desk.route}template/").json() == {"name": "Arial.docx", "owner": "hospital"}
    assert administrator.delete(hospital).json() == {"name": None, "owner": None}


def test_the_template_pages_upload_refuse_and_remove(protocol, browser_as, make_user):
    browser = browser_as(make_user("admin", administrator=True, member_of=protocol, role="pi"))
    for page in ("/settings/word-template/", f"/protocols/{protocol.pk}/document/template/"):
        assert "In use: Arial.docx" in browser.post(page, template("Arial"), follow=True).text
        assert browser.post(page).status_code == 400
        assert "Arial.docx" not in browser.post(page, {"remove": ""}, follow=True).text


@pytest.fixture
def finished(api, route, run_jobs, protocol, pi):
    for stage, data in BOARD.items():
        confirm_stage(protocol, by=pi, stage=stage, data=data, revision=protocols.board(protocol).revision)
    facts = manuscript.facts(protocol)
    for key, task in manuscript.tasks(protocol, facts).items():
        if task.item.kind != "board":
            text = facts.say(task.item.options[0]) if task.item.options else "As agreed."
            save_answer(protocol, by=pi, key=key, text=text, revision=task.revision)
    return Desk(api, route, run_jobs)


def test_an_error_of_the_review_blocks_a_final_file_until_it_is_dismissed(finished, protocol, pi):
    assert "DRAFT" not in words(finished.export("?final=true"))
    size = BOARD["sample_size"] | {"inputs": BOARD["sample_size"]["inputs"] | {"ratio": 2}}
    confirm_stage(protocol, by=pi, stage="sample_size", data=size, revision=protocols.board(protocol).revision)
    [point] = finished.api.get(f"{finished.root}review/").json()["points"]
    assert finished.export("?final=true").status_code == 409
    draft = words(finished.export())
    assert "DRAFT" in draft
    assert point["problem"] in draft

    finished.api.post(f"{finished.root}review/points/{point['id']}/dismissal/", {"reason": "Meant as it is."})
    final = words(finished.export("?final=true"))
    assert "DRAFT" not in final
    assert "Meant as it is." in final
