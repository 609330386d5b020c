"""Where a workspace's documents, or with None the library's, are shown."""

from django.urls import reverse

from core.models import Study, Workspace
from core.views.support import PAGE_SIZE


def documents_url(workspace: Workspace | None) -> str:
    if workspace is None:
        return reverse("library:documents")
    namespace = "studies" if Study.objects.filter(pk=workspace.pk).exists() else "protocols"
    return reverse(f"{namespace}:documents", args=[workspace.pk])


def passage_url(workspace: Workspace | None, document_id: int, number: int) -> str:
    return f"{documents_url(workspace)}{document_id}/?page={(number - 1) // PAGE_SIZE + 1}#passage-{number}"


def section_url(slug: str, number: int) -> str:
    return f"{reverse('library:article', args=[slug])}#passage-{number}"
