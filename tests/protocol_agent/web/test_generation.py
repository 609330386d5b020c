import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from core import jobs
from core.models import Job
from llm import gateway
from protocol_agent import drafting
from tests.protocol_agent.boards import confirm
from tests.protocol_agent.web.drafts import WITH_PROSE, Desk, asked, highlights, words
from tests.scripted_model import Cut, Status, Stream

INVENTED = "Hypertension affects 31% of adults (Smith et al., 2019). Follow-up lasts 12 weeks."


def during_the_call(monkeypatch, happening):
    """Something happens after the model was asked, and before its reply is stored."""
    complete = gateway.complete

    def slowly(*args, **kwargs):
        reply = complete(*args, **kwargs)
        worker = jobs._current.set(None)
        happening()
        jobs._current.reset(worker)
        return reply

    monkeypatch.setattr(gateway, "complete", slowly)


def test_with_no_model_the_document_is_whole_and_is_still_a_draft(desk):
    document = desk.generate()
    assert (document["version"], document["draft"], document["generating"]) == (1, True, False)
    assert document["unconfirmed"] == []
    assert document["open_items"] > 30
    assert desk.texts() == {}
    text = words(desk.export())
    assert "DRAFT: not ready for submission" in text
    assert "Pressure at week 12" in text
    assert desk.export("?final=true").json()["code"] == "draft"
    assert desk.api.get(f"{desk.root}review/").json()["last_run"]["state"] == "done"


def test_generating_says_what_is_missing_and_writes_only_on_confirmed_ground(
    api, route, run_jobs, protocol, pi, writer
):
    desk = Desk(api, route, run_jobs)
    assert api.post(f"{desk.route}generate/").json()["code"] == "dependencies"
    confirm(protocol, pi, "scientific_question", "pico")
    assert desk.generate()["unconfirmed"] == ["topic_evaluation", "study_design", "endpoints", "sample_size"]
    assert list(desk.texts()) == ["population"]
    assert desk.press("design", "rewrite").json()["code"] == "dependencies"
    assert desk.press("ethics", "rewrite").json()["code"] == "facts"


def test_sections_are_written_in_order_with_progress_and_once(desk, writer):
    for _ in range(2):
        started = desk.api.post(f"{desk.route}generate/").json()
    assert (started["generating"], started["progress"]) == (True, {"done": 0, "total": 5})
    jobs.perform(Job.objects.filter(state="queued").earliest("pk").pk)
    assert desk.get()["progress"] == {"done": 1, "total": 5}
    assert [desk.section(code)["state"] for code in WITH_PROSE[:2]] == ["idle", "waiting"]
    desk.run_jobs()
    assert list(desk.texts()) == WITH_PROSE
    assert desk.generate()["version"] == 1
    assert sum(not request.wants_json for request in writer.requests) == 5


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (Status(401), "refused the API key"),
        (Stream("Half a sen", finish="length"), "length limit"),
        ("# Only a heading", "empty"),
        (Stream("On and on. " * 600, piece=2000), "length limit"),
    ],
)
def test_a_section_that_fails_mid_run_is_retried_alone(desk, writer, fault, reason):
    writer.queue("First.", fault)
    desk.generate()
    failed = desk.section("rationale")
    assert (failed["state"], failed["text"]) == ("failed", "")
    assert reason in failed["failure"]
    others = desk.texts()
    assert len(others) == 4
    writer.requests.clear()
    writer.queue(Stream("Broken of", Cut()), "Second.")
    assert desk.write("rationale")["failure"] is None
    assert desk.texts() == others | {"rationale": "Second."}
    assert {asked(request)["section"] for request in writer.requests} == {"Why this study"}


def test_a_fault_of_our_own_ends_the_section_and_not_the_run(desk, writer, monkeypatch):
    monkeypatch.setattr(drafting, "search", lambda *args, **kwargs: 1 / 0)
    document = desk.generate()
    assert not document["generating"]
    assert [section["code"] for section in document["sections"] if section["state"] == "failed"] == WITH_PROSE


def test_stopping_keeps_what_was_written(desk, writer):
    desk.api.post(f"{desk.route}generate/")
    jobs.perform(Job.objects.filter(state="queued").earliest("pk").pk)
    assert not desk.api.post(f"{desk.route}stop/").json()["generating"]
    desk.run_jobs()
    assert list(desk.texts()) == ["background"]
    assert desk.generate()["progress"] == {"done": 4, "total": 4}


def test_invented_numbers_and_citations_are_flagged_everywhere_until_a_person_accepts_them(desk, writer):
    writer.queue(f"## Background\n\n- **{INVENTED}**")
    section = desk.write("background")
    assert section["text"] == INVENTED
    assert [(flag["kind"], flag["words"]) for flag in section["flags"]] == [
        ("number", "31%"),
        ("citation", "Smith et al., 2019"),
    ]
    assert "[TO COMPLETE: check “31%”, a number that nobody supplied]" in highlights(desk.export())
    assert "The model's prose states something" in words(desk.export())

    mended = desk.edit("background", INVENTED.replace("31%", "about 31%") + " We see 450 a year.").json()
    assert [flag["words"] for flag in mended["flags"]] == ["31%", "Smith et al., 2019"]
    assert desk.press("background", "accept", section["revision"]).status_code == 409
    assert desk.press("background", "accept").json()["flags"] == []
    text = words(desk.export())
    assert "about 31% of adults (Smith et al., 2019)." in text
    assert "nobody supplied" not in text

    writer.queue(INVENTED)
    assert len(desk.write("background")["flags"]) == 2


def test_a_retrieved_passage_bears_a_number_out(desk, writer, api):
    notes = SimpleUploadedFile(
        "survey.txt", b"In our county, hypertension affects 31% of adults. Systolic pressure is high."
    )
    assert api.post(f"{desk.root}documents/", {"file": notes}, format="multipart").status_code in (201, 202)
    desk.run_jobs()
    writer.queue(INVENTED)
    section = desk.write("background")
    assert "31% of adults" in asked(writer.requests[-1])["passages"][0]["text"]
    assert [flag["words"] for flag in section["flags"]] == ["Smith et al., 2019"]


def test_a_late_reply_never_overwrites_an_edit(desk, writer, monkeypatch):
    during_the_call(monkeypatch, lambda: desk.edit("design", "Mine."))
    section = desk.write("design")
    assert (section["text"], section["state"]) == ("Mine.", "idle")


def test_prose_written_while_the_board_changed_is_stale_at_once(desk, writer, monkeypatch, protocol, pi):
    during_the_call(monkeypatch, lambda: confirm(protocol, pi, "pico", population="Children"))
    assert [shift["after"] for shift in desk.write("population")["stale_because"]] == ["Children"]


def test_a_stale_edit_is_refused(desk):
    seen = desk.section("ethics")["revision"]
    assert desk.edit("ethics", "First.", seen).status_code == 200
    refused = desk.edit("ethics", "Second.", seen)
    assert (refused.status_code, refused.json()["code"]) == (409, "stale")
    assert desk.section("ethics")["text"] == "First."


def test_a_change_on_the_board_makes_only_its_sections_stale_and_edits_survive(desk, writer, protocol, pi):
    desk.generate()
    desk.edit("rationale", "Mine.")
    confirm(protocol, pi, "topic_evaluation", novelty="None so far", feasibility="Fair")
    stale = {
        section["code"]: section["stale_because"] for section in desk.get()["sections"] if section["stale_because"]
    }
    assert list(stale) == ["background", "rationale"]
    assert stale["background"] == [{"field": "Topic evaluation (Novelty)", "before": "Some", "after": "None so far"}]
    assert any("written before the facts under it changed" in mark for mark in highlights(desk.export()))

    writer.queue("Afresh.")
    assert desk.generate()["progress"]["total"] == 1
    assert (desk.section("background")["text"], desk.section("background")["stale_because"]) == ("Afresh.", [])
    assert desk.section("rationale")["text"] == "Mine."
    assert desk.press("rationale", "accept").json()["stale_because"] == []


def test_a_persons_text_reaches_word_as_typed(desk):
    text = "HLA-B*57 and HLA-B*15, <b>x</b> &amp; a_b_c ~~5~~ [1](2)\n\n# 3 | 4\n\n---"
    desk.edit("ethics", text)
    assert text.replace("\n\n", "\n") in words(desk.export())


@pytest.mark.parametrize("body", [{"text": "x" * 20_001}, {"text": 5}, {"text": None}, {"revision": 3}, {"text": "\0"}])
def test_an_unusable_edit_is_refused(desk, body):
    good = {"text": "Fine.", "revision": desk.section("ethics")["revision"]}
    assert desk.api.put(f"{desk.route}sections/ethics/", good | body).status_code == 400
    assert desk.api.put(f"{desk.route}sections/nothing/", good).status_code == 404
    assert desk.texts() == {}


def test_a_viewer_reads_and_changes_nothing(desk, api_as, make_user, protocol):
    viewer = api_as(make_user("viewer", member_of=protocol))
    body = {"text": "x", "note": "x", "revision": desk.section("design")["revision"]}
    posts = ["generate", "stop", "versions", "sections/design/rewrite", "sections/design/accept"]
    for part in (*posts, "todo/dmc/skip", "todo/dmc/propose"):
        assert viewer.post(f"{desk.route}{part}/", body).status_code == 403, part
    for part in ("sections/design", "todo/dmc", "template"):
        assert viewer.get(f"{desk.route}{part}/").status_code == 200
        assert viewer.put(f"{desk.route}{part}/", body).status_code == 403, part
