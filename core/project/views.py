from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from core.models import Study
from core.views.support import Request
from protocol_agent.models import Protocol

RECENT = 5


@require_safe
def home(request: Request) -> HttpResponse:
    context = {
        "protocols": Protocol.visible_to(request.user)[:RECENT],
        "studies": Study.visible_to(request.user)[:RECENT],
    }
    return render(request, "core/home.html", context)
