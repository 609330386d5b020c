"""Adding, listing and removing documents, through the API and the pages."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from core import jobs
from llm.knowledge import actions
from llm.knowledge.readers import files, limits
from llm.models import Document, Original, StoredPassage
from tests.llm.knowledge.made_files import SCAN, pdf, typeset

TEXT = "Keep colchicine in the refrigerator."


def test_a_file_is_read_in_the_background_and_search_says_so_meanwhile(study, run_jobs):
    queued = study.upload("Manual.txt", TEXT, doc_type="protocol").json()
    assert (queued["state"], queued["title"], queued["doc_type"]) == ("reading", "Manual", "protocol")
    assert study.search("colchicine") == {
        "hits": [],
        "note": "Some documents are still being read, and were not searched.",
    }
    run_jobs()
    assert study.document(queued["id"])["state"] == "ready"
    assert study.titles("colchicine") == ["Manual"]


def test_progress_shows_until_the_work_is_done(study, browser_as, pi, run_jobs, monkeypatch):
    pk, browser, seen = study.upload("a.pdf", pdf(*[typeset(TEXT)] * 2)).json()["id"], browser_as(pi), []
    report = jobs.report_progress

    def report_and_look(job, **progress):
        report(job, **progress)
        seen.append((study.document(pk)["progress"], browser.get(f"{study.page}list/").text))

    monkeypatch.setattr(jobs, "report_progress", report_and_look)
    run_jobs()
    progress, listing = seen[0]
    assert progress == {"embedding": "off", "done": 1, "total": 2}
    assert '<progress value="1" max="2">' in listing
    assert "hx-trigger" in listing
    assert "hx-trigger" not in browser.get(f"{study.page}list/").text


@pytest.mark.parametrize(("language", "words"), [("en", "is a scan"), ("zh-hans", "扫描件")])
def test_a_scan_says_so_on_the_page_and_in_every_search(study, browser_as, pi, language, words):
    assert study.add("scan.pdf", pdf(SCAN))["state"] == "failed"
    assert words in browser_as(pi, language).get(study.page).text
    assert "could not be read" in study.search("dose")["note"]


def test_a_partly_scanned_file_is_searched_and_names_its_gaps(study):
    added = study.add("a.pdf", pdf(typeset(TEXT), SCAN, SCAN, typeset("End."), SCAN))
    assert "could not be read: 2–3, 5." in added["message"]
    found = study.search("colchicine")
    assert [hit["page"] for hit in found["hits"]] == [1]
    assert "could not be read" in found["note"]


def test_a_fault_in_a_reader_ends_as_a_failure_with_a_message(study, monkeypatch):
    monkeypatch.setattr(files, "read", lambda *arguments: 1 / 0)
    added = study.add("a.txt", TEXT)
    assert (added["state"], added["message"][:18]) == ("failed", "Trialwright failed")


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.xlsx", "x", {}),
        ("a.txt", "", {}),
        ("a.txt", TEXT, {"doc_type": "memo"}),
        ("a.txt", TEXT, {"encoding": "rot13"}),
        ("a.txt", TEXT, {"title": "x" * 201}),
        ("a.pdf", "x" * (2**20 + 1), {}),
    ],
    ids=["kind", "empty", "type", "encoding", "title", "size"],
)
def test_a_refused_upload_stores_nothing(study, monkeypatch, name, content, options):
    monkeypatch.setattr(limits, "MAX_MEGABYTES", 1)
    assert study.upload(name, content, **options).status_code == 400
    assert not Document.objects.exists()


def test_a_repeat_and_one_too_many_are_refused(study, protocol, monkeypatch):
    monkeypatch.setattr(actions, "MAX_DOCUMENTS", 1)
    study.add("a.txt", TEXT)
    assert study.upload("b.txt", TEXT).json()["code"] == "duplicate"
    assert study.upload("b.txt", "Other.").json()["code"] == "full"
    assert protocol.upload("a.txt", TEXT).status_code == 202


def test_removal_leaves_only_the_audit_trail(study):
    route = f"{study.route}documents/{study.add('a.txt', TEXT)['id']}/"
    assert study.api.get(f"{route}original/").content == TEXT.encode()
    assert study.titles("colchicine") == ["a"]
    assert study.api.delete(route).status_code == 204
    assert study.titles("colchicine") == []
    assert not Original.objects.exists()
    assert not StoredPassage.objects.exists()
    trail = study.api.get(f"{study.route}audit/").json()["results"]
    assert [entry["action"] for entry in trail[:2]] == ["document.remove", "document.add"]


def test_a_document_removed_before_it_is_read_stays_removed(study, run_jobs):
    study.api.delete(f"{study.route}documents/{study.upload('a.txt', TEXT).json()['id']}/")
    run_jobs()
    assert not StoredPassage.objects.exists()


@pytest.mark.parametrize("place", ["study", "library"])
def test_a_reader_may_search_but_not_add_or_remove(request, place, make_user, api_as, browser_as):
    shelf = request.getfixturevalue(place)
    pk = shelf.add("a.txt", TEXT)["id"]
    reader = make_user("reader", member_of=shelf.workspace)
    shelf.api, browser = api_as(reader), browser_as(reader)
    assert shelf.titles("colchicine") == ["a"]
    assert shelf.upload("b.txt", "More.").status_code == 403
    assert shelf.api.delete(f"{shelf.route}documents/{pk}/").status_code == 403
    assert browser.post(shelf.page).status_code == 403
    assert browser.post(f"{shelf.page}{pk}/remove/").status_code == 403
    assert 'type="file"' not in browser.get(shelf.page).text


def test_the_page_uploads_refuses_and_removes(study, browser_as, pi):
    browser = browser_as(pi)

    def send(encoding):
        file = SimpleUploadedFile("说明.txt", "每日两次".encode("gbk"))
        return browser.post(study.page, {"file": file, "doc_type": "crf", "encoding": encoding})

    assert "Choose its encoding" in send("").text
    assert send("gb18030").url == study.page
    assert browser.post(f"{study.page}{Document.objects.get().pk}/remove/").url == study.page
    assert "No documents yet" in browser.get(study.page).text


def test_a_documents_text_stays_text_on_every_page(study, browser_as, pi):
    markup = "<img src=x onerror=alert(1)>"
    pk = study.add("a.md", f"# {markup}\ncolchicine {markup}", title=markup)["id"]
    for address in (f"{study.page}?q=colchicine {markup}", f"{study.page}{pk}/"):
        page = browser_as(pi).get(address).text
        assert "colchicine &lt;img" in page
        assert "<img src=x" not in page
