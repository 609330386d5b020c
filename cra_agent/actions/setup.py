from core.audit import Actor, Change, action
from core.models import Study
from core.roles import Permission
from core.text import Text
from cra_agent.actions.runs import start_run
from cra_agent.engine.setup import Setup, check_setup
from cra_agent.models import StudySetup
from cra_agent.selectors.data import design_of
from cra_agent.selectors.setup import setup_of


@action("setup.save", Text("Changed the study set-up"), needs=Permission.WRITE_RULES)
def save_setup(study: Study, *, by: Actor, setup: Setup) -> Change[Setup]:
    """Replaces the whole set-up and checks the data again. It may precede the dictionary."""
    if design := design_of(study):
        check_setup(design, setup)
    before, after = (each.model_dump(mode="json") for each in (setup_of(study), setup))
    if before == after:
        return Change(setup)
    stored = setup.model_dump(mode="json", exclude_defaults=True)
    row, _ = StudySetup.objects.update_or_create(study=study, defaults={"stored": stored})
    if design:
        start_run(study, by=by)
    changed = [key for key in after if before[key] != after[key]]
    return Change(setup, row, {key: before[key] for key in changed}, {key: after[key] for key in changed})
