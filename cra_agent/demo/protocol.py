"""The synthetic trial's protocol as a PDF, the one kind of document whose passages have page numbers."""

import ctypes
import io
import textwrap
from pathlib import Path

import pypdfium2
from pypdfium2 import raw

TITLE = "Demo trial protocol (synthetic)"
_WIDTH, _HEIGHT, _MARGIN = 595, 842, 64  # A4, in points
_SIZES = {"": 10.5, "#": 19, "##": 14, "###": 12}
_LINE_LENGTH = 88


def pages() -> list[str]:
    """The Markdown of each page."""
    return Path(__file__).with_suffix(".md").read_text(encoding="utf-8").split("\n---\n")


def protocol_pdf() -> bytes:
    written, texts = io.BytesIO(), pages()
    with pypdfium2.PdfDocument.new() as document:
        for number, text in enumerate(texts, 1):
            page, height = document.new_page(_WIDTH, _HEIGHT), float(_HEIGHT - _MARGIN)
            for block in text.strip().split("\n\n"):
                mark, _, words = block.partition(" ") if block.startswith("#") else ("", "", block)
                height -= _SIZES[mark] * (1.2 if mark else 0.6)
                for line in textwrap.wrap(words, _LINE_LENGTH, break_on_hyphens=False):
                    height -= _SIZES[mark] * 1.4
                    _write(page, line, height, _SIZES[mark], bold=bool(mark))
            _write(page, f"{TITLE}, page {number} of {len(texts)}", _MARGIN / 2, 8, bold=False)
            page.gen_content()
        document.save(written)
    return written.getvalue()


def _write(page: pypdfium2.PdfPage, line: str, height: float, size: float, *, bold: bool) -> None:
    text = raw.FPDFPageObj_NewTextObj(page.pdf, b"Helvetica-Bold" if bold else b"Helvetica", size)
    encoded = ctypes.create_string_buffer(f"{line}\0".encode("utf-16-le"))
    raw.FPDFText_SetText(text, ctypes.cast(encoded, raw.FPDF_WIDESTRING))
    raw.FPDFPageObj_Transform(text, 1, 0, 0, 1, _MARGIN, height)
    raw.FPDFPage_InsertObject(page, text)
