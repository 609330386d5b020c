"""The Word file, for the page and the API alike."""

from django.http import HttpResponse
from django.utils import timezone

from core.actions.members import record_export
from core.models import User
from core.views.support import download
from protocol_agent.document.export import protocol_docx
from protocol_agent.domain.stage_data import with_defaults
from protocol_agent.domain.stages import SAMPLE_SIZE
from protocol_agent.models import Protocol
from protocol_agent.selectors import protocols as selectors

DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"


def word_file(protocol: Protocol, *, by: User) -> HttpResponse:
    board = selectors.board(protocol)
    content = protocol_docx(
        title=protocol.name,
        language=protocol.language,
        revision=board.revision,
        today=timezone.localdate(),
        stages={code: with_defaults(data) if code == SAMPLE_SIZE else data for code, data in board.confirmed.items()},
        needs_review=[code for code, entry in board.entries.items() if entry.review_because],
        is_demo=protocol.is_demo,
    )
    record_export(protocol, by=by, file="protocol.docx", revision=board.revision)
    return download(content, filename=f"{protocol.name[:70]}.docx", content_type=DOCX)
