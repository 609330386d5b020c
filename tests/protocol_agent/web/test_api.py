import io
import json

import docx
import pytest

from protocol_agent.editions import DOCX
from tests.protocol_agent.boards import COMPLETE, confirm


def send(api, route, code, data, revision=None):
    revision = api.get(route).json()["revision"] if revision is None else revision
    return api.post(f"{route}stages/{code}/confirm/", {"data": data, "revision": revision})


def words(response):
    document = docx.Document(io.BytesIO(response.content))
    return "\n".join(paragraph.text for paragraph in document.paragraphs)


def test_a_new_protocol_has_an_empty_board(api):
    made = api.post("/api/v1/protocols/", {"title": "降压试验", "language": "zh-hans"})
    board = made.json()
    assert (made.status_code, board["revision"], board["focus"]) == (201, 0, "scientific_question")
    assert list(board["stages"]) == list(COMPLETE)
    empty = {"status": "pending", "draft": {}, "confirmed": None, "completeness": 0, "ready": False}
    assert board["stages"]["endpoints"].items() >= {**empty, "missing": ["primary"]}.items()
    assert api.get(f"/api/v1/protocols/{board['id']}/").json() == board
    assert [listed["title"] for listed in api.get("/api/v1/protocols/").json()["results"]] == ["降压试验"]


def test_six_confirmations_store_what_was_sent_and_reach_the_word_file(api, route, protocol):
    for code, data in COMPLETE.items():
        sent = {**data, "beside": {"list": [1, 0.5, None, True, " 007 \r\n"]}}
        assert send(api, route, code, sent).status_code == 200
        stage = api.get(route).json()["stages"][code]
        assert stage["status"] == "completed"
        assert stage["confirmed"].items() >= sent.items()
    assert (stage["confirmed"]["groups"], stage["confirmed"]["total"]) == ([72, 72], 144)
    word = api.get(f"{route}export.docx", headers={"Accept": DOCX})
    assert "144 subjects" in words(word)
    assert protocol.audit_events.latest("pk").action == "export"


def test_a_draft_changes_neither_the_confirmed_copy_nor_the_word_file(api, route, protocol, pi):
    confirm(protocol, pi, "pico")
    board = api.put(f"{route}stages/pico/draft/", {"data": {"population": "Unsettled"}, "revision": 1}).json()
    pico = board["stages"]["pico"]
    assert (pico["status"], pico["confirmed"], pico["completeness"]) == ("completed", COMPLETE["pico"], 25)
    assert "Unsettled" not in words(api.get(f"{route}export.docx"))
    assert api.put(f"{route}stages/pico/draft/", {"data": {}, "revision": 1}).json()["code"] == "stale"


def test_a_missing_dependency_names_the_stages_in_the_way(api, route):
    refused = send(api, route, "sample_size", COMPLETE["sample_size"])
    assert (refused.status_code, refused.json()["code"]) == (409, "dependencies")
    assert refused.json()["quick_actions"] == [
        {"stage": "study_design", "label": "Go to Study design"},
        {"stage": "endpoints", "label": "Go to Endpoints"},
    ]


def test_only_a_change_to_the_stage_or_its_ground_is_stale(api, route, protocol, pi):
    confirm(protocol, pi, "scientific_question")
    assert api.patch(route, {"focus": "endpoints"}).json()["focus"] == "endpoints"
    assert send(api, route, "pico", COMPLETE["pico"], revision=0).status_code == 200
    for code in ("pico", "study_design"):
        refused = send(api, route, code, COMPLETE[code], revision=0)
        assert (refused.status_code, refused.json()["code"], refused.json()["changed"]) == (409, "stale", ["pico"])


def test_a_size_from_elsewhere_needs_its_source(api, route, protocol, pi):
    confirm(protocol, pi, "pico", "study_design", "endpoints")
    external = {"design": "external", "total": 312}
    assert send(api, route, "sample_size", external).json()["field"] == "source"
    assert send(api, route, "sample_size", {**external, "source": "Our statistician"}).status_code == 200
    assert "312 subjects" in words(api.get(f"{route}export.docx"))


BAD_DATA = [
    *(("pico", {**COMPLETE["pico"], "outcome": bad}) for bad in (5, None, ["a"], "a\0", "\ud800", "x" * 20_001)),
    *(("pico", {**COMPLETE["pico"], "extra": bad}) for bad in (float("nan"), 10**30, {"\0": 1}, [0] * 201)),
    ("pico", {**COMPLETE["pico"], "extra": json.loads("[" * 11 + "]" * 11)}),
    ("pico", {**COMPLETE["pico"], "extra": ["x" * 20_000] * 11}),
    ("pico", {**COMPLETE["pico"], "\ud800": "\0"}),
    *(("pico", bad) for bad in (None, [], "text", 5)),
    *(("endpoints", {"primary": bad}) for bad in ("text", [5], [["a"]], {})),
    *(("sample_size", {"design": "external", "source": "S", "total": bad}) for bad in (0, -1, 1.5, True, "9", 10**8)),
    ("sample_size", {"design": ["two-means"]}),
    ("sample_size", {"design": "two-means", "inputs": []}),
]


def test_bad_data_is_refused_and_changes_nothing(api, route):
    for code, data in BAD_DATA:
        body = json.dumps({"data": data, "revision": 0})
        for method, verb in (("POST", "confirm"), ("PUT", "draft")):
            response = api.generic(method, f"{route}stages/{code}/{verb}/", body, "application/json")
            assert response.status_code == 400, (verb, body[:200])
    assert api.get(route).json()["revision"] == 0


@pytest.mark.parametrize("inputs", [{}, {"difference": 0, "sd": 1}, {"difference": [5], "sd": 1}, {"sigma": 1}])
def test_inputs_that_give_no_size_can_be_drafted_but_not_confirmed(api, route, inputs):
    data = {"design": "two-means", "inputs": inputs, "total": 100}
    assert send(api, route, "sample_size", data).status_code == 400
    drafted = api.put(f"{route}stages/sample_size/draft/", {"data": data, "revision": 0}).json()
    assert drafted["stages"]["sample_size"]["missing"] == ["total"]


def test_bad_bodies_are_refused_on_every_route(api, route, protocol):
    routes = [("POST", "/api/v1/protocols/"), ("PATCH", route), ("POST", f"{route}messages/")]
    routes += [("POST", f"{route}stages/pico/confirm/"), ("PUT", f"{route}stages/pico/draft/")]
    values = [5.5, None, [], "", " ", "a\0", "\ud800", "x" * 20_001]
    bodies = [json.dumps(dict.fromkeys(["title", "language", "focus", "text", "revision"], bad)) for bad in values]
    bodies += ["", "{", "[]", "null", '"a"', "[" * 100_000, '{"data": {"a": 1e999}, "revision": 0}', b"\xff"]
    for method, path in routes:
        for body in bodies:
            assert api.generic(method, path, body, "application/json").status_code == 400, (path, body[:80])
    assert not protocol.turns.exists()


@pytest.mark.parametrize(
    ("role", "statuses"),
    [
        (None, [404, 404, 404, 404, 404, 404, 404]),
        ("viewer", [200, 200, 200, 403, 403, 403, 403]),
        ("coordinator", [200, 200, 200, 200, 202, 200, 403]),
        ("data_manager", [200, 200, 200, 200, 202, 200, 200]),
    ],
)
def test_roles(api_as, make_user, protocol, route, role, statuses):
    api = api_as(make_user("other", member_of=role and protocol, role=role))
    responses = [
        *(api.get(route + part) for part in ("", "messages/", "export.docx")),
        api.patch(route, {"focus": "pico"}),
        api.post(f"{route}messages/", {"text": "Hello"}),
        api.put(f"{route}stages/endpoints/draft/", {"data": {"follow_up": "A year"}, "revision": 0}),
        send(api, route, "pico", COMPLETE["pico"], revision=0),
    ]
    assert [response.status_code for response in responses] == statuses


def test_what_does_not_exist_is_not_found(api, route):
    assert send(api, route, "budget", {}).status_code == 404
    assert api.get(f"/api/v1/protocols/{10**30}/").status_code == 404
    assert api.post(f"{route}messages/{10**30}/retry/").status_code == 404
