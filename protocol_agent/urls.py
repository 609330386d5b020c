from django.urls import URLPattern, path

from core.api.members import workspace_routes
from core.forms import WorkspaceForm
from core.views.workspaces import WorkspacePages
from protocol_agent.models import Protocol
from protocol_agent.views import protocols

pages = [
    path("", protocols.protocols, name="list"),
    path("new/", protocols.new, name="new"),
    path("<int:pk>/", protocols.detail, name="detail"),
    *WorkspacePages(Protocol, "protocols", "protocol_agent/frame.html", WorkspaceForm).urls,
]
api = workspace_routes("protocols", Protocol)
sockets: list[URLPattern] = []
