"""The review together with the document's prose, its to-do list and its Word file."""

import pytest

from tests.protocol_agent.web import drafts

INVENTED = "Hypertension affects 37% of adults."


@pytest.fixture
def document(desk, run_jobs):
    desk.confirm()
    return drafts.Desk(desk.api, f"/api/v1/protocols/{desk.protocol.pk}/", run_jobs)


def test_generation_ends_in_a_review_of_its_prose(desk, document, model, browser_as, pi):
    model.respond = drafts.well_behaved
    model.queue(INVENTED)
    document.generate()
    review = desk.read()
    [point] = review["points"]
    [value] = point["values"]
    assert (review["last_run"]["state"], review["out_of_date"]) == ("done", False)
    assert (point["level"], value["part"], value["key"], value["value"]) == ("error", "section", "background", "37%")
    assert INVENTED in drafts.asked(model.requests[-1])["places"]["section:background"].values()
    assert f'/protocols/{desk.protocol.pk}/document/#section-background">Go to' in browser_as(pi).get(desk.page).text
    document.press("background", "accept")
    assert (desk.open_ids, desk.read()["checks"][24]["verdict"]) == ([], "passed")


def test_an_answer_is_checked_and_counts_in_the_checklist(desk, document):
    def standing():
        review = desk.read()
        return review["checks"][16]["verdict"], review["checklist"][26]["status"]

    assert standing() == ("not_checked", "blank")
    document.answer("analysis", "The log-rank test.")
    assert (standing(), desk.open_ids) == (("failed", "partial"), ["analysis-type"])
    document.answer("analysis", "Analysis of covariance.")
    assert standing() == ("passed", "partial")


def test_the_word_file_lists_an_open_point_and_then_its_dismissal(desk, document):
    document.answer("analysis", "The log-rank test.")
    assert "The analysis is for another type of endpoint." in drafts.words(document.export())
    desk.api.post(desk.dismissal("analysis-type"), {"reason": "Our statistician chose it."})
    assert "Our statistician chose it." in drafts.words(document.export())
