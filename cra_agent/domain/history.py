"""Which values changed between two versions of a row, and which subjects were deleted or renamed."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from cra_agent.domain.mirror import RowKey, as_json

Content = frozenset[tuple[str, str, int, int, str]]


def altered(old: str, new: str, comparable: Collection[str]) -> tuple[str, str] | None:
    """The cells that differ, before and after. One whose column came or went is not among `comparable`."""
    before, after = json.loads(old), json.loads(new)
    names = [name for name in before | after if before.get(name) != after.get(name) and name in comparable]
    if not names:
        return None
    return as_json({n: before[n] for n in names if n in before}), as_json({n: after[n] for n in names if n in after})


def departures(gone: Mapping[RowKey, str], arrived: Mapping[RowKey, str]) -> dict[str, str]:
    """Takes the digests of the subjects that are no longer there and of those that are new.

    REDCap reports no renaming. A subject maps to its new id where it alone had, and that id alone has, the same rows.
    """
    new_ids = _by_content(arrived.items())
    return {
        subject: new_ids[content][0] if len(subjects) == len(new_ids.get(content, ())) == 1 else ""
        for content, subjects in _by_content(gone.items()).items()
        for subject in subjects
    }


def _by_content(digests: Iterable[tuple[RowKey, str]]) -> dict[Content, list[str]]:
    rows = defaultdict(list)
    for key, digest in digests:
        rows[key.subject].append((key.event, key.form, key.instance, key.copy, digest))
    subjects = defaultdict(list)
    for subject, content in rows.items():
        subjects[frozenset(content)].append(subject)
    return subjects
