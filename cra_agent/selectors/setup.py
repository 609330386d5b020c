from core.models import Study
from cra_agent.engine.setup import Setup
from cra_agent.models import StudySetup


def setup_of(study: Study) -> Setup:
    """Empty until one is saved."""
    stored = StudySetup.objects.filter(study_id=study.pk).values_list("stored", flat=True).first()
    return Setup.model_validate(stored or {})
