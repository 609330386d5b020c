"""The preview beside the chat, and what is done to a section there."""

from collections.abc import Iterable
from itertools import takewhile
from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.safestring import mark_safe
from django.views.decorators.http import require_POST, require_safe

from core.documents.blocks import Block, Heading
from core.documents.html import to_html
from core.errors import ConflictError, InputError
from core.views.support import Request, workspace_or_404
from llm import gateway
from protocol_agent.actions.generation import generate as generate_document
from protocol_agent.actions.generation import stop_generating
from protocol_agent.actions.prose import accept_section, edit_section, request_section
from protocol_agent.document import todo
from protocol_agent.domain.stages import STAGES
from protocol_agent.draft.manuscript import Sheet
from protocol_agent.models import Prose, Protocol
from protocol_agent.selectors import document as selectors
from protocol_agent.selectors.manuscript import WRITING
from protocol_agent.views.protocols import chat_context


def beside_the_chat(
    request: Request, protocol: Protocol, pane: str, context: dict[str, Any], status: int = 200
) -> HttpResponse:
    """htmx gets the pane alone, and takes from it the part that it asked about."""
    template = f"protocol_agent/document/_{pane}.html"
    context = {"workspace": protocol, "pane": pane, "has_model": gateway.is_configured(), **context}
    if request.htmx:
        return render(request, template, context, status=status)
    context |= chat_context(request, protocol) | {"pane_template": template}
    return render(request, "protocol_agent/document/page.html", context, status=status)


@require_safe
def preview(request: Request, pk: int) -> HttpResponse:
    protocol = workspace_or_404(request, Protocol, pk)
    return beside_the_chat(request, protocol, "preview", _preview(protocol))


@require_POST
def generate(request: Request, pk: int) -> HttpResponse:
    generate_document(workspace_or_404(request, Protocol, pk), by=request.user, with_model=gateway.is_configured())
    return redirect("protocols:document", pk)


@require_POST
def stop(request: Request, pk: int) -> HttpResponse:
    stop_generating(workspace_or_404(request, Protocol, pk), by=request.user)
    return redirect("protocols:document", pk)


def section(request: Request, pk: int, code: str) -> HttpResponse:
    """The preview with one section's editor open. A refused edit comes back with what was typed."""
    protocol = workspace_or_404(request, Protocol, pk)
    refusal, text = None, request.POST.get("text", "")
    if request.method == "POST":
        try:
            edit_section(protocol, by=request.user, section=code, text=text, revision=request.POST.get("revision", ""))
        except (InputError, ConflictError) as error:
            refusal = error
        else:
            return _back_to(protocol, code)
    context: dict[str, Any] = _preview(protocol) | {"editing": code, "refusal": refusal, "typed": text}
    if not any(row["code"] == code for row in context["sheets"]):
        raise refusal or Http404
    return beside_the_chat(request, protocol, "preview", context, refusal.http_status if refusal else 200)


@require_POST
def rewrite(request: Request, pk: int, code: str) -> HttpResponse:
    protocol = workspace_or_404(request, Protocol, pk)
    request_section(protocol, by=request.user, section=code, revision=request.POST.get("revision", ""))
    return _back_to(protocol, code)


@require_POST
def accept(request: Request, pk: int, code: str) -> HttpResponse:
    protocol = workspace_or_404(request, Protocol, pk)
    accept_section(protocol, by=request.user, section=code, revision=request.POST.get("revision", ""))
    return _back_to(protocol, code)


def _back_to(protocol: Protocol, code: str) -> HttpResponse:
    return redirect(f"{reverse('protocols:document', args=[protocol.pk])}#section-{code}")


def _preview(protocol: Protocol) -> dict[str, Any]:
    progress, edition = selectors.progress(protocol), selectors.latest(protocol)
    manuscript, blocks = edition.content.manuscript, edition.protocol.blocks
    facts, open_items = manuscript.facts, todo.open_items(manuscript.facts)
    front = list(takewhile(lambda block: not (isinstance(block, Heading) and block.numbered), blocks))
    body_length = sum(1 + len(sheet.blocks) for sheet in manuscript.sheets.values())
    sheets = [_sheet(sheet, progress, open_items) for sheet in manuscript.sheets.values()]
    return {
        "edition": edition,
        "progress": progress,
        "has_stages": bool(facts.stages),
        "unconfirmed": [stage for code, stage in STAGES.items() if code not in facts.stages],
        "in_review": [stage for code, stage in STAGES.items() if facts.is_in_review(code)],
        "open_count": len(open_items),
        "sheets": sheets,
        "in_doubt": [row for row in sheets if row["state"] == "failed" or row["sheet"].flags or row["sheet"].shifts],
        "being_written": next((row for row in sheets if row["state"] == "writing"), None),
        "has_due": any(sheet.is_due for sheet in manuscript.sheets.values()),
        "front": _html(front),
        "back": _html(blocks[len(front) + body_length :]),
        "set_aside": [
            (row.title, text)
            for code, row in progress.rows.items()
            if code not in manuscript.sheets and (text := WRITING.validate_python(row.writing).text)
        ],
    }


def _sheet(sheet: Sheet, progress: selectors.Progress, open_items: list[todo.Item]) -> dict[str, Any]:
    code = sheet.section.code
    return {
        "code": code,
        "sheet": sheet,
        "html": _html(sheet.blocks),
        "state": progress.state(code),
        "stored": progress.rows.get(code) or Prose(),
        "open_items": [item for item in open_items if item.section == code],
    }


def _html(blocks: Iterable[Block]) -> str:
    return mark_safe(to_html(blocks))  # noqa: S308
