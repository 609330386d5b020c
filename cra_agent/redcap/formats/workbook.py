"""Excel workbooks, with each cell turned back into the text that was in the CSV."""

import io
import re
import zipfile
import zlib
from datetime import datetime, time, timedelta
from decimal import Decimal
from itertools import islice

from python_calamine import CalamineError, CalamineWorkbook

from core.text import Text
from cra_agent.redcap.formats.files import MEGABYTE, Source
from cra_agent.redcap.formats.grid import HEADER_SEARCH_ROWS, Grid, Row, frame_of, header_score, is_blank
from cra_agent.redcap.formats.kinds import header_keys

MAX_UNPACKED_BYTES = 200 * MEGABYTE
MAX_SHEET_CELLS = 20_000_000
_ERROR_CELL = re.compile(rb'(<(?:\w+:)?c\b[^<>]*?) t="e"')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c\s[^<>]*?\br="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)>')


class _Number(str):
    """The text of a cell that the workbook holds as a number."""

    __slots__ = ()


def read_workbook(source: Source, known: frozenset[str]) -> Grid:
    sheets = _sheets(source)
    headers = [(name, line, cells) for name, rows in sheets.items() for line, cells in islice(rows, HEADER_SEARCH_ROWS)]
    if not headers:
        raise source.refusal(Text("The file is empty."))
    name = max(headers, key=lambda found: len(header_keys(found[2]) & known))[0]
    header_line, header = max(sheets[name][:HEADER_SEARCH_ROWS], key=lambda row: header_score(row[1], known))
    if sum(bool(rows) for rows in sheets.values()) > 1:
        source.note(Text("Only the sheet “%(name)s” was read.", name=name))
    cells, lines = frame_of(source, (row for row in sheets[name] if row[0] > header_line), len(header))
    numbers = {index for _, row in sheets[name] for index, cell in enumerate(row) if type(cell) is _Number}
    names = [cell.strip() for cell in header]
    return Grid(source, names, header_line, cells, lambda: lines, None, frozenset(map(str, numbers)))


def _sheets(source: Source) -> dict[str, list[Row]]:
    source.limit_size(MAX_UNPACKED_BYTES)
    try:
        content = source.file.content
        if content.startswith(b"PK"):
            _limit_unpacked(source)
            content = _with_errors_as_text(content)
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            return {name: _rows(book, name) for name in book.sheet_names}
    # zipfile raises RuntimeError for a password or an unknown compression method.
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError):
        cause = Text("This is not a workbook that can be opened. It may be damaged or protected by a password.")
        raise source.refusal(cause) from None


def _limit_unpacked(source: Source) -> None:
    """A sheet is loaded as a full rectangle, so one far-off cell costs as much memory as a huge file."""
    too_large = Text(
        "The workbook is larger than the limit of %(size)s MB unpacked or %(cells)s million cells. Save it as CSV.",
        size=MAX_UNPACKED_BYTES // MEGABYTE,
        cells=MAX_SHEET_CELLS // 1_000_000,
    )
    with zipfile.ZipFile(io.BytesIO(source.file.content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise source.refusal(too_large)
        area = 0
        for member in archive.infolist():
            columns, height = set(), 0
            for cell in _FILLED_CELL.finditer(archive.read(member)):
                columns.add(cell[1])
                height = max(height, int(cell[2]))
            area += height * max(map(_column_number, columns), default=0)
        if area > MAX_SHEET_CELLS:
            raise source.refusal(too_large)


def _with_errors_as_text(content: bytes) -> bytes:
    """Calamine reads a cell such as #NAME? as a blank, and lost branching logic must not pass for none."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    if not any(b' t="e"' in member for member in members.values()):
        return content
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w") as archive:
        for name, member in members.items():
            archive.writestr(name, _ERROR_CELL.sub(rb'\1 t="str"', member))
    return copy.getvalue()


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _rows(book: CalamineWorkbook, name: str) -> list[Row]:
    values = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
    rows = ((line, [_as_text(value) for value in row]) for line, row in enumerate(values, start=1))
    return [(line, cells) for line, cells in rows if not is_blank(cells)]


def _as_text(value: object) -> str:
    match value:
        case str():
            return value.replace("\0", "")
        case float() if abs(value) >= 1e15:
            return f"{value:.14E}"  # digits were lost, and this is how Excel shows it
        case float():
            return _Number(f"{Decimal(f'{value:.15g}'):f}")
        case int() if not isinstance(value, bool):
            return _Number(value)
        case datetime():
            return (value + timedelta(milliseconds=500)).isoformat(" ", "seconds")
        case time():
            return _as_text(datetime.combine(datetime.min, value))[-8:]  # noqa: DTZ901
        case timedelta():
            minutes, seconds = divmod(round(value.total_seconds()), 60)
            return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
        case _:
            return str(value)
