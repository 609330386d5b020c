"""Where the gateway learns what a study keeps from a model, without importing the agent that knows."""

from django.utils.module_loading import import_string

from core.models import Study, Workspace
from core.text import Text
from llm.confidential import Confidential
from llm.errors import NotConfiguredError

registered: list[str] = []


def register(function: str) -> None:
    """Takes the dotted path of a function from a Study to its Confidential. It is imported when first needed."""
    registered.append(function)


def confidential_in(workspace: Workspace | None) -> list[Confidential]:
    """A call that names no workspace could be about any study, so leaving it out skips nothing."""
    studies = Study.objects.filter(pk=workspace.pk) if workspace else Study.objects.all()
    if studies and not registered:
        raise NotConfiguredError(Text("Nothing was sent, because the study's identifiers could not be looked up."))
    return [import_string(function)(study) for study in studies for function in registered]
