from django.urls import path

from protocol_agent.api import document as document_api
from protocol_agent.api import editions as editions_api
from protocol_agent.views import document, todo, versions, word_templates

PROTOCOL, CONSENT = {"paper": "protocol"}, {"paper": "consent"}

pages = [
    path("export.docx", versions.latest_file, PROTOCOL, name="export"),
    path("consent.docx", versions.latest_file, CONSENT, name="consent"),
    path("document/", document.preview, name="document"),
    path("document/generate/", document.generate, name="generate"),
    path("document/stop/", document.stop, name="stop-generating"),
    path("document/sections/<slug:code>/edit/", document.section, name="section"),
    path("document/sections/<slug:code>/rewrite/", document.rewrite, name="rewrite-section"),
    path("document/sections/<slug:code>/accept/", document.accept, name="accept-section"),
    path("document/todo/", todo.start, name="todo"),
    path("document/todo/<str:key>/edit/", todo.item, name="todo-item"),
    path("document/todo/<str:key>/skip/", todo.skip, name="skip-item"),
    path("document/todo/<str:key>/propose/", todo.propose, name="propose"),
    path("document/versions/", versions.versions, name="versions"),
    path("document/versions/<int:number>/", versions.version, name="version"),
    path("document/versions/<int:number>/export.docx", versions.version_file, PROTOCOL, name="version-export"),
    path("document/versions/<int:number>/consent.docx", versions.version_file, CONSENT, name="version-consent"),
    path("document/template/", word_templates.of_protocol, name="word-template"),
]
api = [
    path("export.docx", editions_api.LatestFile.as_view(), PROTOCOL),
    path("consent.docx", editions_api.LatestFile.as_view(), CONSENT),
    path("document/", document_api.Document.as_view()),
    path("document/generate/", document_api.Generate.as_view()),
    path("document/stop/", document_api.StopGenerating.as_view()),
    path("document/sections/<slug:code>/", document_api.Section.as_view()),
    path("document/sections/<slug:code>/rewrite/", document_api.Rewrite.as_view()),
    path("document/sections/<slug:code>/accept/", document_api.Accept.as_view()),
    path("document/todo/", document_api.Todo.as_view()),
    path("document/todo/<str:key>/", document_api.TodoItem.as_view()),
    path("document/todo/<str:key>/skip/", document_api.Skip.as_view()),
    path("document/todo/<str:key>/propose/", document_api.Propose.as_view()),
    path("document/versions/", editions_api.Versions.as_view()),
    path("document/versions/<int:number>/changes/", editions_api.Changes.as_view()),
    path("document/versions/<int:number>/export.docx", editions_api.VersionFile.as_view(), PROTOCOL),
    path("document/versions/<int:number>/consent.docx", editions_api.VersionFile.as_view(), CONSENT),
    path("document/template/", editions_api.ProtocolTemplate.as_view()),
]
hospital_page = path("settings/word-template/", word_templates.of_hospital, name="hospital-template")
hospital_api = path("word-template/", editions_api.HospitalTemplate.as_view())
