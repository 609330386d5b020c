from dataclasses import dataclass

from core.audit import Access, Actor, Change, action
from core.roles import Permission
from core.text import Text
from protocol_agent.models import Protocol, WordTemplate


@dataclass(frozen=True)
class Upload:
    """A file that has passed `check_template`."""

    name: str
    content: bytes


@action("template.protocol", Text("Changed the protocol's Word template"), needs=Permission.MANAGE)
def set_protocol_template(protocol: Protocol, *, by: Actor, upload: Upload | None) -> Change[None]:
    return _set(protocol, upload)


@action("template.hospital", Text("Changed the hospital's Word template"), needs=Access.ADMINISTRATOR)
def set_hospital_template(*, by: Actor, upload: Upload | None) -> Change[None]:
    return _set(None, upload)


def _set(owner: Protocol | None, upload: Upload | None) -> Change[None]:
    rows = WordTemplate.objects.filter(protocol=owner).defer("content")
    old = rows.first()
    before = {"file": old.name} if old else None
    if upload is None:
        rows.delete()
        return Change(None, old, before)
    new, _ = rows.update_or_create(protocol=owner, defaults={"name": upload.name, "content": upload.content})
    return Change(None, new, before, {"file": new.name})
