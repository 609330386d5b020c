"""Delimited text. Polars reads a well-formed file; the csv module reads the rest, and can say where it is broken."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import polars as pl

from core.text import Text
from cra_agent.redcap.formats.files import MAX_FILE_BYTES, Source
from cra_agent.redcap.formats.grid import (
    HEADER_SEARCH_ROWS,
    Grid,
    Row,
    frame_of,
    header_score,
    is_blank,
    limit_shape,
    trimmed,
)

DELIMITERS = ",;\t|^"
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_MAX_HEADER_LINES = 5000  # the labels in a header can hold line breaks
_MAX_HEADER_CHARACTERS = 10_000_000
_COUNTED_AT_ONCE = 2_000_000

csv.field_size_limit(MAX_FILE_BYTES)  # real dictionaries have lists of choices beyond the default of 128 kB


class _Header(NamedTuple):
    score: int
    cells: list[str]
    delimiter: str
    first_line: int
    last_line: int
    end: int  # its offset in the text


def read_delimited(source: Source, known: frozenset[str], *, hand_edited: bool) -> Grid:
    text = source.text().replace("\0", "")
    header = _find_header(text, known)
    if header is None:
        raise source.refusal(Text("The file is empty."))
    names = [cell.strip() for cell in header.cells]
    limit_shape(source, 0, len(names))
    cut_off = not text.endswith(("\n", "\r"))
    end = len(text)
    while end > header.end and text[end - 1] in "\r\n":  # empty last lines need not cost a large file the fast path
        end -= 1
    body = text[header.end : end]
    del text
    cells = None if hand_edited else _read_well_formed(source, body, header)
    if cells is not None:
        return Grid(source, names, header.first_line, cells, lambda: _row_lines(source, header), header.delimiter)
    rows = _rows(source, body, header, hand_edited=hand_edited)
    rows = _mended(source, rows, len(names), cut_off=cut_off) if hand_edited else _even(source, rows, names)
    cells, lines = frame_of(source, rows, len(names))
    return Grid(source, names, header.first_line, cells, lambda: lines, header.delimiter)


def _find_header(text: str, known: frozenset[str]) -> _Header | None:
    """The row and delimiter that give the most known column names, which passes over titles and `sep=` lines."""
    lines = list(islice(_LINE.finditer(text, 0, _MAX_HEADER_CHARACTERS), _MAX_HEADER_LINES))
    candidates: list[_Header] = []
    for delimiter in DELIMITERS:
        reader = csv.reader((line[0] for line in lines), delimiter=delimiter, skipinitialspace=True)
        first, before = 1, len(candidates)
        for cells in reader:
            last = reader.line_num
            if not is_blank(cells):
                # Under the wrong delimiter a whole row is one long cell, which is not worth reading.
                score = header_score([cell for cell in cells if len(cell) < 2000], known)
                candidates.append(_Header(score, cells, delimiter, first, last, lines[last - 1].end()))
            first = last + 1
            if len(candidates) - before == HEADER_SEARCH_ROWS:
                break
    return max(candidates, key=lambda header: header.score, default=None)


def _read_well_formed(source: Source, body: str, header: _Header) -> pl.DataFrame | None:
    """None unless every row is properly quoted and as wide as the header: Polars would pad a short row in silence."""
    delimiter, width = header.delimiter, len(header.cells)
    whole = pl.Series([body, ""])  # Polars takes a lone value for a scalar, and copies it at each step
    padded = not _matches(whole, delimiter, r'[^\s"D](?:[^"\r\nD]*[^\s"D])?|"(?:(?:[^\s"]|"")(?:\s*(?:[^\s"]|""))*)?"')
    if padded and not _matches(whole, delimiter, r'[^"\r\nD]+|"(?:[^"]|"")*"'):
        return None
    has_quotes = '"' in body
    unquoted = whole.str.replace_all(r'"[^"]*"', "")[0] if has_quotes else body
    separators, line_ends = _counts(unquoted, delimiter + "\n")
    del whole, unquoted
    if separators < line_ends * (width - 1):
        return None  # known before reading, which would fill a whole row for each empty line
    limit_shape(source, line_ends + 1, width)
    with suppress(pl.exceptions.PolarsError):
        cells = pl.read_csv(
            body.encode(),
            has_header=False,
            separator=delimiter,
            schema={str(index): pl.String for index in range(width)},
            null_values=[""] if has_quotes else None,  # slower, and needed only for a quoted empty cell
        )
        if separators == cells.height * (width - 1):
            return _without_empty_rows(_without_padding(cells) if padded else cells)
    return None


def _counts(text: str, marks: str) -> list[int]:
    """Several times faster than `str.count`."""
    totals = [0] * len(marks)
    for start in range(0, len(text), _COUNTED_AT_ONCE):
        piece = pl.Series([text[start : start + _COUNTED_AT_ONCE].encode(), b""])
        codes = piece.cast(pl.List(pl.UInt8)).explode(empty_as_null=True)
        totals = [total + int((codes == ord(mark)).sum()) for total, mark in zip(totals, marks, strict=True)]
    return totals


def _matches(whole: pl.Series, delimiter: str, cell: str) -> bool:
    pattern = rf"\A(?:(?:{cell})?(?:D|\r?\n))*(?:{cell})?\z".replace("D", rf"\x{ord(delimiter):02x}")
    return bool(whole.str.contains(pattern).all())


def _without_padding(cells: pl.DataFrame) -> pl.DataFrame:
    """Trims only the columns that need it, since trimming makes a copy."""
    flags = cells.select(pl.all().str.contains(r"^\s|\s$").any())
    return cells.with_columns(trimmed(cells[[flag.name for flag in flags if flag.item()]]))


def _without_empty_rows(cells: pl.DataFrame) -> pl.DataFrame:
    return cells.filter(pl.any_horizontal(pl.all().is_not_null())) if cells["0"].has_nulls() else cells


def _row_lines(source: Source, header: _Header) -> list[int]:
    body = source.text().replace("\0", "")[header.end :]
    return [line for line, _ in _rows(source, body, header, hand_edited=False)]


def _rows(source: Source, body: str, header: _Header, *, hand_edited: bool) -> Iterator[Row]:
    delimiter = header.delimiter
    if '" ' in body:  # the csv module allows spaces before a quoted cell, but not after it
        body = re.sub(rf'((?<![^\r\n{re.escape(delimiter)}]) *+"(?:[^"]++|"")*+") *', r"\1", body)
    latest = ""

    def lines() -> Iterator[str]:
        nonlocal latest
        for match in _LINE.finditer(body):
            latest = match[0]
            yield latest

    reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        before = reader.line_num
        line = header.last_line + before + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            # Stray quotes that pair up within one line cannot have swallowed another row.
            if not hand_edited or reader.line_num > before + 1 or latest.count('"') % 2:
                cause = Text("A quotation mark is misplaced or never closed. The file may have been cut short.")
                raise source.refusal(cause, line) from None
            source.note(Text("The row has stray quotation marks. Check that it was read as you meant."), line)
            cells = next(csv.reader([latest], delimiter=delimiter, skipinitialspace=True))
        if not is_blank(cells):
            yield line, cells


def _uneven(found: int, expected: int) -> Text:
    return Text(
        "The row has %(found)s cells where %(expected)s are expected, so its values may be in the wrong columns or "
        "the file may have been cut short. Export it again.",
        found=found,
        expected=expected,
    )


def _even(source: Source, rows: Iterator[Row], names: list[str]) -> Iterator[Row]:
    """Rows may end in more or fewer empty cells than the header only if they all do."""
    named = max(index for index, name in enumerate(names) if name) + 1
    usual = None
    for line, cells in rows:
        if len(cells) < named or not is_blank(cells[len(names) :]):
            raise source.refusal(_uneven(len(cells), len(names)), line)
        usual = usual or (line, len(cells))
        if len(cells) != usual[1]:
            odd_line, found = usual if len(cells) == len(names) else (line, len(cells))
            raise source.refusal(_uneven(found, len(names)), odd_line)
        yield line, (cells + [""] * (len(names) - len(cells)))[: len(names)]


def _mended(source: Source, rows: Iterator[Row], width: int, *, cut_off: bool) -> Iterator[Row]:
    short: list[Row] = []
    line = 0
    for line, cells in rows:
        if not is_blank(cells[width:]):
            source.note(Text("The row has more cells than the header. The extra cells were ignored."), line)
        elif len(cells) < width:
            short.append((line, cells))
        yield line, (cells + [""] * (width - len(cells)))[:width]
    if cut_off and [start for start, _ in short] == [line]:
        raise source.refusal(_uneven(len(short[0][1]), width), line)
    if short:
        remark = Text("Rows with fewer cells than the header: %(count)s. The rest was read as blank.", count=len(short))
        source.note(remark, short[0][0])
