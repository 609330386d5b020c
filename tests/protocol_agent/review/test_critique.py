import json

import pytest

from protocol_agent.review import critique
from protocol_agent.review.standing import standing_of
from tests.protocol_agent.review.examples import RANDOMISED, subject_of
from tests.scripted_model import Status


def remark(problem="Blood pressure is only a surrogate.", place="stage:endpoints", fix="Say so in the rationale."):
    return {"place": place, "problem": problem, "fix": fix}


def shown(model):
    return json.loads(model.requests[-1].messages[-1]["content"])


def test_an_opinion_is_marked_as_one_and_changes_no_verdict(desk, model):
    desk.confirm()
    before = desk.read()["checks"]
    model.queue({"points": [remark()]})
    review = desk.run()
    [point] = review["points"]
    assert (point["level"], point["values"][0]["key"], point["caveats"]) == ("opinion", "endpoints", [])
    assert (review["checks"], review["last_run"]["no_critique"]) == (before, None)


@pytest.mark.parametrize(
    ("language", "asked", "field"), [("en", "in English", "Study type"), ("zh-hans", "中文", "研究类型")]
)
def test_the_model_is_shown_the_protocol_and_what_code_found_in_its_language(desk, model, asked, field):
    desk.confirm({"study_design.allocation_ratio": "2:1"})
    model.queue({"points": []})
    desk.run()
    assert asked in model.requests[0].messages[0]["content"]
    assert field in shown(model)["places"]["stage:study_design"]
    assert len(shown(model)["raised_by_code"]) == 1


def test_what_an_opinion_invents_is_pointed_out(desk, model):
    desk.confirm()
    model.queue({"points": [remark("Smith et al. (2019) needed more.", fix="Enrol 412 patients, not 144.")]})
    [point] = desk.run()["points"]
    assert [("Smith" in caveat, "412" in caveat) for caveat in point["caveats"]] == [(True, False), (False, True)]


def test_an_opinion_says_when_its_part_has_changed(desk, model):
    desk.confirm()
    model.queue({"points": [remark()]})
    desk.run()
    desk.confirm({"endpoints.safety": ["Falls"]})
    assert desk.read()["points"][0]["caveats"] == ["This part has changed since the model read it."]


def test_a_dismissed_opinion_is_told_to_the_model_and_outlasts_the_next_run(desk, model):
    desk.confirm()
    model.queue({"points": [remark(), remark("Twelve weeks is short.")]}, {"points": []})
    first, _ = desk.run()["points"]
    desk.api.post(desk.dismissal(first["id"]), {"reason": "It is a first trial."})
    [kept] = desk.run()["points"]
    assert shown(model)["dismissed"] == [{"point": first["problem"], "reason": "It is a first trial."}]
    assert (kept["id"], kept["dismissal"]["reason"]) == (first["id"], "It is a first trial.")


@pytest.mark.parametrize("trouble", [Status(401), "Looks fine to me.", {"points": [remark(place="appendix")]}])
def test_a_critique_that_failed_says_so_and_keeps_the_earlier_one(desk, model, trouble):
    desk.confirm()
    model.queue({"points": [remark()]})
    earlier = desk.run()["points"]
    model.respond = lambda request: trouble
    review = desk.run()
    assert (review["last_run"]["state"], review["points"]) == ("done", earlier)
    assert review["last_run"]["no_critique"]


def test_an_empty_board_is_not_sent_to_the_model(desk, model):
    assert "No stage is confirmed" in desk.run()["last_run"]["no_critique"]
    assert model.requests == []


def test_only_a_few_distinct_points_about_real_places_are_kept():
    remarks = [remark(place="nowhere"), remark(" "), remark(place="pico"), remark(place="stage:pico")]
    remarks += [remark(f"Point {letter}") for letter in "abcdefghij"]
    kept = critique.kept(critique.Critique(points=remarks), subject_of(RANDOMISED))
    assert [opinion["place"] for opinion in kept] == ["stage:pico", *["stage:endpoints"] * 7]


def test_a_long_protocol_loses_only_the_ends_of_its_longest_values():
    subject = subject_of(RANDOMISED | dict.fromkeys(("analysis", "sequence", "concealment"), "word " * 4000))
    places = json.loads(critique.request(subject, standing_of([], [], {}), "")[1].content)["places"]
    values = [value for place in places.values() for value in place.values()]
    assert sum(value.endswith("…") for value in values) == 3
    assert 0.99 < sum(map(len, values)) / critique.SHOWN_CHARACTERS < 1.01
