"""Edits to stages, prompts and intent rules. `based_on` is the number of the version that the editor saw."""

from dataclasses import replace

from django.db import IntegrityError

from core.audit import Access, Actor, Change, action
from core.errors import ConflictError, InputError
from core.text import Text
from protocol_agent.domain.playbook_entries import ADDED, Edition, Entry, Part, Values, new_rule
from protocol_agent.models import PlaybookVersion
from protocol_agent.selectors import playbook as selectors

Saved = Change[PlaybookVersion | None]  # none: nothing differed


@action("playbook.edit", Text("Edited a stage, prompt or intent rule"), needs=Access.ADMINISTRATOR)
def edit(*, by: Actor, part: Part, key: str, values: Values, based_on: int) -> Saved:
    """Values that are left out return to their default."""
    revision, edition = _next_revision()
    entry = _as_seen(edition, part, key, based_on)
    return _save(by, revision, edition, entry, entry.edits_for(values))


@action("playbook.add_rule", Text("Added an intent rule"), needs=Access.ADMINISTRATOR)
def add_rule(*, by: Actor, values: Values) -> Saved:
    revision, edition = _next_revision()
    entry = new_rule(f"{ADDED}{revision}")
    return _save(by, revision, edition, entry, entry.edits_for(values))


@action("playbook.restore", Text("Restored a stage, prompt or intent rule"), needs=Access.ADMINISTRATOR)
def restore(*, by: Actor, part: Part, key: str, number: int, based_on: int) -> Saved:
    """Makes a new version of an earlier one. Number 0 is the built-in default."""
    revision, edition = _next_revision()
    entry = _as_seen(edition, part, key, based_on)
    if number == 0 and not entry.is_added:
        return _save(by, revision, edition, entry, {}, restored_from=0)
    earlier = selectors.versions_of(entry).filter(number=number).first()
    if earlier is None:
        raise InputError(Text("There is no version %(number)s.", number=number))
    return _save(by, revision, edition, entry, earlier.edits, restored_from=number)


def _next_revision() -> tuple[int, Edition]:
    """In this order: a save that slips in after the first read takes our revision, and ours is refused."""
    return selectors.latest_revision() + 1, selectors.current_edition()


def _as_seen(edition: Edition, part: Part, key: str, based_on: int) -> Entry:
    entry = edition.entries.get((part, key))
    if entry is None:
        raise InputError(Text("There is no stage, prompt or intent rule “%(key)s”.", key=key))
    if entry.number != based_on:
        reason = Text("Not saved. Version %(number)s was saved after you opened this page.", number=entry.number)
        raise ConflictError(reason, code="stale")
    return entry


def _save(
    by: Actor, revision: int, edition: Edition, entry: Entry, edits: Values, restored_from: int | None = None
) -> Saved:
    if edits == entry.edits:
        return Change(None)
    edited = replace(entry, edits=edits)
    edition.check(edited)
    old, new = {} if entry.is_added and not entry.number else entry.values, edited.values
    changes = {name: [old.get(name), new.get(name)] for name in old | new if old.get(name) != new.get(name)}
    try:
        version = PlaybookVersion.objects.create(
            revision=revision,
            part=entry.part,
            key=entry.key,
            number=entry.number + 1,
            edits=edits,
            changes=changes,
            restored_from=restored_from,
            author=by,
        )
    except IntegrityError as error:
        reason = Text("Not saved. Another administrator saved at the same moment. Try again.")
        raise ConflictError(reason, code="stale") from error
    before = {name: old.get(name) for name in changes} | {"version": entry.number}
    after = {name: new.get(name) for name in changes} | {"version": version.number, "id": f"{entry.part} {entry.key}"}
    return Change(version, version, before=before, after=after)
