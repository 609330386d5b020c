from core.actions.members import add_first_members
from core.audit import Access, Actor, Change, action
from core.roles import Permission
from core.text import Text
from protocol_agent.models import Protocol


@action("protocol.create", Text("Created the protocol"), needs=Access.ANY_USER)
def create_protocol(*, by: Actor, name: str, language: str, is_demo: bool = False) -> Change[Protocol]:
    protocol = Protocol.objects.create(name=name, language=language, is_demo=is_demo)
    add_first_members(protocol, by)
    return Change(protocol, protocol, after={"name": name, "language": language})


@action("protocol.archive", Text("Archived or restored the protocol"), needs=Permission.MANAGE)
def set_archived(protocol: Protocol, *, by: Actor, archived: bool) -> Change[None]:
    protocol.is_archived = archived
    if not Protocol.objects.filter(pk=protocol.pk, is_archived=not archived).update(is_archived=archived):
        return Change(None)
    return Change(None, protocol, {"archived": not archived}, {"archived": archived})
