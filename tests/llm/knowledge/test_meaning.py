"""Search by meaning, against a scripted embedding server."""

import json
from datetime import timedelta

import pytest
from django.urls import reverse

from llm import gateway
from llm.embeddings import BATCH
from llm.knowledge import selectors
from tests.scripted_model import Raw, Status, unlike_any_other

MANUAL = "# Storage\nKeep the tablets in a refrigerator.\n# Travel\nTaxi fares are paid back."
SAME_MEANING = "药要放冰箱吗"


@pytest.fixture(autouse=True)
def knows_refrigerators(scripted_model, monkeypatch):
    monkeypatch.setattr(gateway, "RETRY_DELAYS", (0, 0))
    scripted_model.vector = lambda text: unlike_any_other("cold" if "冰箱" in text or "refrigerator" in text else text)


def places(found):
    return [hit["place"] for hit in found["hits"]]


def test_meaning_finds_what_keywords_cannot_and_keywords_still_count(study, embedder):
    assert study.add("a.md", MANUAL)["progress"]["embedding"] == "ready"
    assert places(study.search(SAME_MEANING)) == ["Storage"]
    assert places(study.search("taxi")) == ["Travel"]
    assert study.search("Who won the chess match?") == {"hits": [], "note": ""}


def test_saving_a_server_embeds_what_is_already_there(study, administrator, browser_as, scripted_model, run_jobs):
    study.add("a.md", MANUAL)
    assert study.search(SAME_MEANING) == {"hits": [], "note": ""}
    typed = {"base_url": scripted_model.environment["LLM_BASE_URL"], "model": "small"}
    assert browser_as(administrator).post(reverse("llm:embedding"), typed).status_code == 302
    run_jobs()
    found = study.search(SAME_MEANING, library=True)
    assert (places(found)[0], found["note"]) == ("Storage", "")
    assert max(len(request.body["input"]) for request in scripted_model.embedded) == BATCH


@pytest.mark.parametrize("change", ["name", "dimensions"])
def test_vectors_of_another_model_are_never_compared_and_are_made_again(study, embedder, settings, run_jobs, change):
    study.add("a.md", MANUAL)
    if change == "name":
        settings.LLM_EMBEDDING_MODEL = "another"
    else:
        longer = embedder.vector
        embedder.vector = lambda text: longer(text)[:128]
    found = study.search(SAME_MEANING, doc_type="other")
    assert found["hits"] == []
    assert found["note"]
    run_jobs()
    assert places(study.search(SAME_MEANING)) == ["Storage"]


def answer(*vectors):
    return Raw(json.dumps({"data": [{"embedding": vector} for vector in vectors]}).encode(), "application/json")


@pytest.mark.parametrize(
    "fault",
    [Status(503), Status(401), Raw(), answer(), answer([]), answer([0, 0]), answer([float("nan")]), answer([1], [1])],
)
def test_when_the_server_fails_keywords_answer_and_say_so(study, embedder, fault):
    study.add("a.md", MANUAL)
    embedder.queue_embeddings(fault)
    found = study.search("taxi")
    assert places(found) == ["Travel"]
    assert "only keywords were used" in found["note"]


def test_a_failed_embedding_leaves_keywords_and_is_tried_again_later(study, embedder, run_jobs, monkeypatch):
    embedder.queue_embeddings(Status(401))
    added = study.add("a.md", MANUAL)
    assert (added["state"], added["progress"]["embedding"]) == ("ready", "failed")
    found = study.search("taxi")
    assert places(found) == ["Travel"]
    assert "by keyword alone" in found["note"]
    assert study.document(added["id"])["progress"]["embedding"] == "failed"
    monkeypatch.setattr(selectors, "TRY_AGAIN_AFTER", timedelta(0))
    study.search("taxi")
    run_jobs()
    assert places(study.search(SAME_MEANING)) == ["Storage"]


def test_a_busy_server_is_asked_again_while_indexing(study, embedder):
    embedder.queue_embeddings(Status(503))
    assert study.add("a.md", MANUAL)["progress"]["embedding"] == "ready"


def test_no_identifier_reaches_the_embedding_server(study, embedder):
    study.add("a.md", "# One\n姓名：王小明，电话 13812345678\n# Two\n王小明 came back.")
    study.search("li@example.org")
    sent = " ".join(text for request in embedder.embedded for text in request.body["input"])
    assert "came back" in sent
    assert not [secret for secret in ("王小明", "13812345678", "li@example.org") if secret in sent]
