from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from core.errors import ConflictError
from cra_agent.actions.setup import save_setup
from cra_agent.api.studies import StudyView
from cra_agent.downloads import setup_file
from cra_agent.engine.guesses import guess_setup
from cra_agent.engine.setup import parse_setup
from cra_agent.selectors.data import design_of
from cra_agent.selectors.plans import NO_DATA
from cra_agent.selectors.setup import setup_of


class StudySetup(StudyView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, pk: int) -> Response:
        return Response(setup_of(self.workspace).model_dump(mode="json"))

    @extend_schema(request=OpenApiTypes.OBJECT, responses=OpenApiTypes.OBJECT)
    def put(self, request: Request, pk: int) -> Response:
        """Replaces the whole set-up. A change starts a run."""
        saved = save_setup(self.workspace, by=self.user, setup=parse_setup(request.data))
        return Response(saved.model_dump(mode="json"))


class Guesses(StudyView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, pk: int) -> Response:
        """A set-up guessed from the dictionary. Nothing is stored."""
        design = design_of(self.workspace)
        if design is None:
            raise ConflictError(NO_DATA, code="no_data")
        return Response(guess_setup(design).model_dump(mode="json"))


class Export(StudyView):
    @extend_schema(responses={(200, "application/yaml"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: int) -> HttpResponse:
        """The file that `trialwright check --setup` reads."""
        return setup_file(self.workspace, by=self.user)
