import pytest

from core.models import AuditEvent

UNEVEN = {"study_design.allocation_ratio": "2:1"}
POINT = "ratio-differs"


def test_a_point_is_there_before_any_run_and_goes_when_it_is_fixed(desk):
    desk.confirm(UNEVEN)
    review = desk.read()
    [point] = review["points"]
    assert (review["last_run"], point["id"], point["level"]) == (None, POINT, "error")
    assert [(value["part"], value["key"], value["value"]) for value in point["values"]] == [
        ("stage", "study_design", "2:1"),
        ("stage", "sample_size", "1"),
    ]
    assert (review["checks"][6]["verdict"], review["checks"][6]["points"]) == ("failed", [POINT])
    desk.confirm()
    assert (desk.open_ids, desk.read()["checks"][6]["verdict"]) == ([], "passed")


def test_six_confirmed_stages_leave_checks_unmade_and_the_checklist_unfilled(desk):
    desk.confirm()
    review = desk.read()
    analysis, items = review["checks"][16], {item["number"]: item for item in review["checklist"]}
    assert analysis["verdict"] == "not_checked"
    assert [(gap["needs"]["part"], gap["needs"]["key"]) for gap in analysis["not_checked"]] == [("todo", "analysis")]
    assert (len(items), items["12"]["status"], items["30"]["status"]) == (34, "filled", "blank")


def test_a_run_is_recorded_and_goes_out_of_date(desk):
    desk.confirm(UNEVEN)
    first, second = (desk.api.post(desk.route).json() for _ in range(2))
    assert first == second == desk.read()["pending_run"]
    assert (first["state"], first["step"]) == ("pending", "waiting")
    desk.run_jobs()
    review = desk.read()
    assert (review["pending_run"], review["last_run"]["state"], review["out_of_date"]) == (None, "done", False)
    assert review["last_run"]["no_critique"] == "No language model is connected."
    assert AuditEvent.objects.get(action="review.finish").after["checks_failed"] == [7]
    desk.confirm()
    assert desk.read()["out_of_date"]


def test_a_run_that_keeps_breaking_ends_as_failed(desk, monkeypatch):
    monkeypatch.setattr("protocol_agent.reviewing.finish_review", lambda *args, **values: 1 / 0)
    review = desk.run()
    assert (review["pending_run"], review["last_run"]["state"]) == (None, "failed")


def test_a_dismissal_is_audited_and_holds_only_for_the_values_it_was_about(desk):
    desk.confirm(UNEVEN)
    [point] = desk.api.post(desk.dismissal(POINT), {"reason": " The statistician agrees. "}).json()["points"]
    assert (point["dismissal"]["by"], point["dismissal"]["reason"]) == ("pi", "The statistician agrees.")
    assert AuditEvent.objects.get(action="review.dismiss").reason == "The statistician agrees."
    desk.confirm(UNEVEN | {"study_design.monthly_recruitment": 50})
    assert desk.open_ids == []
    desk.confirm({"study_design.allocation_ratio": "3:1"})
    assert desk.open_ids == [POINT]
    late = desk.api.post(desk.dismissal(POINT), {"reason": "Fine", "fingerprint": point["fingerprint"]})
    assert (late.status_code, late.json()["code"], desk.open_ids) == (409, "stale", [POINT])


def test_a_point_is_dismissed_once_and_reopened_once(desk):
    desk.confirm(UNEVEN)
    route, body = desk.dismissal(POINT), {"reason": "Agreed"}
    answers = [desk.api.post(route, body), desk.api.post(route, body), desk.api.delete(route), desk.api.delete(route)]
    answers.append(desk.api.post(desk.dismissal("no-such-point"), body))
    assert [answer.json().get("code", answer.status_code) for answer in answers] == [
        200,
        "dismissed",
        200,
        "open",
        "gone",
    ]
    assert desk.open_ids == [POINT]


def test_a_dismissal_needs_a_reason_that_can_be_read(desk):
    desk.confirm(UNEVEN)
    for body in ([], {}, *({"reason": reason} for reason in ("", " \u200b", None, 5, ["a"], "a\x00", "x" * 2001))):
        assert desk.api.post(desk.dismissal(POINT), body, format="json").status_code == 400, body
    assert desk.open_ids == [POINT]


@pytest.mark.parametrize(
    ("role", "statuses"),
    [
        ("data_manager", [200, 202, 200, 200]),
        ("coordinator", [200, 202, 403, 403]),
        ("viewer", [200, 403, 403, 403]),
        (None, [404] * 4),
    ],
)
def test_roles(desk, api_as, make_user, role, statuses):
    desk.confirm(UNEVEN)
    api, point = api_as(make_user("other", member_of=role and desk.protocol, role=role)), desk.dismissal(POINT)
    answers = [api.get(desk.route), api.post(desk.route), api.post(point, {"reason": "Agreed"}), api.delete(point)]
    assert [answer.status_code for answer in answers] == statuses
