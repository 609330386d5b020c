"""The one way in for any file that holds a table."""

from collections.abc import Iterable

from cra_agent.redcap.formats.delimited import read_delimited
from cra_agent.redcap.formats.files import Source
from cra_agent.redcap.formats.grid import Grid
from cra_agent.redcap.formats.kinds import header_keys, is_xml, mistaken


def is_workbook(content: bytes) -> bool:
    return content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def read_grid(source: Source, columns: Iterable[str], *, hand_edited: bool = True) -> Grid:
    """`columns` are the names that mark the header. In a hand-edited file an uneven row is a warning, not a refusal."""
    if is_xml(source.file.content):
        raise source.refusal(mistaken("project", source.slot))
    if is_workbook(source.file.content):
        from cra_agent.redcap.formats.workbook import read_workbook  # loaded only when needed, for start-up time

        return read_workbook(source, header_keys(columns))
    return read_delimited(source, header_keys(columns), hand_edited=hand_edited)
