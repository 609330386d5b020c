from core.audit import Actor, Change, action
from core.errors import ConflictError
from core.roles import Permission
from core.text import Text
from protocol_agent.actions.prose import announce
from protocol_agent.draft.edition import Edition
from protocol_agent.models import DocumentVersion, Protocol


@action("document.save_version", Text("Saved a version of the document"), needs=Permission.EDIT_PROTOCOL)
def store_version(
    protocol: Protocol, *, by: Actor, edition: Edition, protocol_file: bytes, consent_file: bytes
) -> Change[DocumentVersion]:
    """The files are made beforehand, since that is too slow to hold the database for."""
    if protocol.versions.filter(number=edition.number).exists():
        raise ConflictError(Text("Someone else has just saved a version. Look at it, then try again."), code="stale")
    version = protocol.versions.create(
        number=edition.number,
        dated=edition.dated,
        note=edition.history[-1].note,
        author=by,
        is_draft=edition.protocol.is_draft,
        digest=edition.content.digest,
        parts=[[code, part.title, part.lines] for code, part in edition.content.parts.items()],
        protocol_file=protocol_file,
        consent_file=consent_file,
    )
    announce(protocol)
    return Change(version, version, after={"version": version.number, "version_note": version.note})
