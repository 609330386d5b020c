from core.audit import Actor, Change, action
from core.errors import ConflictError, NotAllowedError
from core.models import Study
from core.roles import Permission
from core.text import Text
from cra_agent.actions.runs import start_run
from cra_agent.domain.sight import templates_reading
from cra_agent.engine.setup import Setup, check_setup
from cra_agent.models import StudySetup
from cra_agent.selectors.data import design_of
from cra_agent.selectors.setup import by_part, fingerprint, setup_of
from cra_agent.selectors.sight import sight_of


@action("setup.save", Text("Changed the study set-up"), needs=Permission.WRITE_RULES)
def save_setup(study: Study, *, by: Actor, setup: Setup, seen: str | None = None) -> Change[Setup]:
    """Replaces the whole set-up and checks the data again. It may precede the dictionary.

    `seen` is the fingerprint of the set-up that its author started from.
    """
    saved, withheld = setup_of(study), sight_of(study, by).withheld
    if templates_reading(setup, withheld) or templates_reading(saved, withheld):  # what is due would betray the field
        raise NotAllowedError(Text("Only an unblinded member can save a set-up that names a blinded variable."))
    if seen not in (None, fingerprint(saved)):
        reason = Text("Someone else saved the set-up while you were editing. Save again to replace theirs with yours.")
        raise ConflictError(reason, code="stale", seen=fingerprint(saved))
    if design := design_of(study):
        check_setup(design, setup)
    before, after = by_part(saved), by_part(setup)
    if setup == saved:
        return Change(setup)
    stored = setup.model_dump(mode="json", exclude_defaults=True)
    row, _ = StudySetup.objects.update_or_create(study=study, defaults={"stored": stored})
    if design:
        start_run(study, by=by)
    changed = [key for key in after if before[key] != after[key]]
    return Change(setup, row, {key: before[key] for key in changed}, {key: after[key] for key in changed})
