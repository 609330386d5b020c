from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from core.text import Text
from core.views.support import Request, workspace_or_404
from llm import gateway
from protocol_agent.actions.review import MAX_REASON, dismiss_point, reopen_point, request_review
from protocol_agent.document import checklist, todo
from protocol_agent.models import Protocol
from protocol_agent.review.points import Part, Place, Verdict
from protocol_agent.review.standing import Finding
from protocol_agent.review.subject import Subject, stage_place
from protocol_agent.selectors import review as selectors

_TONES = {"error": "critical", "warning": "warning", "opinion": "info", "filled": "good", "partial": "warning"}
_VERDICTS = {
    Verdict.FAILED: (Text("Raised a point"), "critical"),
    Verdict.NOT_CHECKED: (Text("Not checked"), "warning"),
    Verdict.PASSED: (Text("Passed"), "good"),
    Verdict.NOT_APPLICABLE: (Text("Not applicable"), ""),
}


@require_safe
def page(request: Request, pk: int) -> HttpResponse:
    return _drawn(request, workspace_or_404(request, Protocol, pk))


@require_safe
def card(request: Request, pk: int) -> HttpResponse:
    protocol = workspace_or_404(request, Protocol, pk)
    context = {"workspace": protocol, "review": selectors.summary(protocol)}
    return render(request, "protocol_agent/review/_card.html", context)


@require_POST
def run(request: Request, pk: int) -> HttpResponse:
    protocol = workspace_or_404(request, Protocol, pk)
    request_review(protocol, by=request.user)
    return _after_change(request, protocol)


@require_POST
def dismiss(request: Request, pk: int, point: str) -> HttpResponse:
    protocol = workspace_or_404(request, Protocol, pk)
    reason = request.POST.get("reason", "").replace("\r\n", "\n")
    dismiss_point(protocol, by=request.user, point=point, reason=reason, seen=request.POST.get("seen", ""))
    return _after_change(request, protocol)


@require_POST
def reopen(request: Request, pk: int, point: str) -> HttpResponse:
    protocol = workspace_or_404(request, Protocol, pk)
    reopen_point(protocol, by=request.user, point=point)
    return _after_change(request, protocol)


def _address(protocol: Protocol, place: Place) -> str:
    if place.part is Part.STAGE:
        return f"{reverse('protocols:detail', args=[protocol.pk])}#edit-{place.key}"
    if place.part is Part.SECTION:
        return _section_address(protocol, place.key)
    return reverse("protocols:todo-item", args=[protocol.pk, place.key])


def _section_address(protocol: Protocol, code: str) -> str:
    return f"{reverse('protocols:document', args=[protocol.pk])}#section-{code}"


def _after_change(request: Request, protocol: Protocol) -> HttpResponse:
    return _drawn(request, protocol) if request.htmx else redirect("protocols:review", protocol.pk)


def _drawn(request: Request, protocol: Protocol) -> HttpResponse:
    review = selectors.summary(protocol)
    standing = review.standing
    coverage = review.coverage
    context = {
        "workspace": protocol,
        "review": review,
        "has_model": gateway.is_configured(),
        "max_reason": MAX_REASON,
        "open": [_finding(protocol, finding) for finding in standing.open],
        "opinions": [_finding(protocol, finding) for finding in standing.opinions],
        "dismissed": [_finding(protocol, finding) for finding in standing.dismissed],
        "checks": [
            {
                "outcome": outcome,
                "verdict": _VERDICTS[outcome.verdict][0],
                "tone": _VERDICTS[outcome.verdict][1],
                "gaps": [(gap, _address(protocol, gap.value.place)) for gap in outcome.gaps],
            }
            for outcome in standing.outcomes
        ],
        "coverage": _coverage(protocol, review.subject, coverage),
        "applicable": sum(item.status is not checklist.Status.NOT_APPLICABLE for item in coverage),
        "filled": sum(item.status is checklist.Status.FILLED for item in coverage),
    }
    return render(request, f"protocol_agent/review/{'_body' if request.htmx else 'page'}.html", context)


def _finding(protocol: Protocol, finding: Finding) -> dict[str, Any]:
    point = finding.point
    return {
        "finding": finding,
        "point": point,
        "tone": _TONES[point.level],
        "links": [(place, _address(protocol, place)) for place in point.places],
    }


def _coverage(protocol: Protocol, subject: Subject, coverage: list[checklist.Coverage]) -> list[dict[str, Any]]:
    items = {item.key: item for item in todo.items(subject.facts)}

    def place_of(key: str) -> Place:
        if item := items.get(key):
            return Place(Part.STAGE if item.stage else Part.TODO, item.stage or key, item.label)
        return stage_place(key.partition(".")[0])  # a field of a stage that is not confirmed

    return [
        {
            "item": row,
            "address": _section_address(protocol, row.section),
            "tone": _TONES.get(row.status, ""),
            "links": [(place, _address(protocol, place)) for place in dict.fromkeys(map(place_of, row.missing))],
        }
        for row in coverage
    ]
