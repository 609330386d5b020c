"""Uploading the Word template of one protocol, or of the whole hospital."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render

from core.audit import Access, require
from core.errors import InputError
from core.roles import Permission
from core.views.support import Request, workspace_or_404
from protocol_agent import editions
from protocol_agent.actions.word_templates import Upload, set_hospital_template, set_protocol_template
from protocol_agent.models import Protocol
from protocol_agent.selectors import document as selectors
from protocol_agent.views.document import beside_the_chat


def of_protocol(request: Request, pk: int) -> HttpResponse:
    protocol, refusal = workspace_or_404(request, Protocol, pk), None
    if request.method == "POST":
        require(request.user, Permission.MANAGE, protocol)
        try:
            set_protocol_template(protocol, by=request.user, upload=_upload(request))
        except InputError as error:
            refusal = error
        else:
            return redirect("protocols:word-template", pk)
    context = _context(protocol, refusal) | {"can_change": protocol.can["manage"]}
    return beside_the_chat(request, protocol, "template", context, 400 if refusal else 200)


def of_hospital(request: Request) -> HttpResponse:
    require(request.user, Access.ADMINISTRATOR)
    refusal = None
    if request.method == "POST":
        try:
            set_hospital_template(by=request.user, upload=_upload(request))
        except InputError as error:
            refusal = error
        else:
            return redirect("hospital-template")
    context = _context(None, refusal) | {"can_change": True}
    return render(request, "protocol_agent/document/hospital_template.html", context, status=400 if refusal else 200)


def _upload(request: Request) -> Upload | None:
    return None if "remove" in request.POST else editions.checked_template(request.FILES.get("file"))


def _context(owner: Protocol | None, refusal: InputError | None) -> dict[str, Any]:
    in_use = selectors.templates(owner).first()
    return {"in_use": in_use, "is_own": in_use and in_use.protocol == owner, "refusal": refusal}
