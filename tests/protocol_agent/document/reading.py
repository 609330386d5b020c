"""A document as its reader meets it."""

from datetime import date

from core.documents.blocks import lines, plain
from protocol_agent.document.export import protocol_document
from protocol_agent.document.outline import outline

TODAY = date(2026, 3, 1)


def protocol(facts, **options):
    return protocol_document(facts, version=7, today=TODAY, **options)


def words(document):
    return "\n".join(plain(line) for block in document.blocks for line in lines(block))


def section(facts, code):
    return next(found for found in outline(facts) if found.code == code)


def block_of(facts, code, kind):
    return next(block for block in section(facts, code).blocks if isinstance(block, kind))
