import secrets

from core.audit import Access, Actor, Change, action
from core.models import Study
from core.roles import Permission
from core.text import Text
from cra_agent.actions.runs import queue_run
from cra_agent.domain.runs import MAX_SUBJECTS, Cause
from cra_agent.models import TriggerSalt
from cra_agent.selectors.runs import waiting_run


@action("run.trigger", Text("REDCap reported a save"), needs=Access.SYSTEM_ONLY)
def note_trigger(study: Study, *, by: Actor, subject: str) -> Change[None]:
    """Joins the triggered run that has not begun, if any. One under way may have read the subject already."""
    run = waiting_run(study, [Cause.TRIGGER])
    if run is None:
        run = queue_run(study, cause=Cause.TRIGGER, subjects=[subject], is_whole=False)
        return Change(None, run, after={"state": run.state})
    if not run.is_whole and subject not in run.subjects:
        run.is_whole = len(run.subjects) == MAX_SUBJECTS
        run.subjects = [] if run.is_whole else [*run.subjects, subject]
        run.save(update_fields=["subjects", "is_whole"])
    return Change(None)


@action("trigger.rotate", Text("Replaced the trigger address"), needs=Permission.IMPORT_DATA)
def rotate_trigger(study: Study, *, by: Actor) -> Change[None]:
    salt, _ = TriggerSalt.objects.update_or_create(study=study, defaults={"salt": secrets.token_hex(16)})
    return Change(None, salt)
