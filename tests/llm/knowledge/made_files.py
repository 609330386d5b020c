"""Small PDF and Word files, made to order."""

import io
import zipfile

import docx
from PIL import Image

SCAN = b"q 595 0 0 842 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 ID \x80 EI Q\n"
_FONTS = (
    b"/Latin << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> "
    b"/Chinese << /Type /Font /Subtype /Type0 /BaseFont /STSong-Light /Encoding /UniGB-UCS2-H /DescendantFonts "
    b"[<< /Type /Font /Subtype /CIDFontType0 /BaseFont /STSong-Light "
    b"/CIDSystemInfo << /Registry (Adobe) /Ordering (GB1) /Supplement 2 >> >>] >>"
)
_LOCK = b"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <%b> /U <%b> >> /ID [<00> <00>]" % (b"ab" * 32, b"cd" * 32)


def typeset(*lines):
    """A page's content. A line is its text, or its text and font size."""
    content = b""
    for number, line in enumerate(lines):
        text, size = (line, 10) if isinstance(line, str) else line
        font, codec = ("Latin", "ascii") if text.isascii() else ("Chinese", "utf-16-be")
        content += f"BT /{font} {size} Tf 40 {800 - 24 * number} Td <{text.encode(codec).hex()}> Tj ET\n".encode()
    return content


def pdf(*pages, locked=False):
    kids = b" ".join(b"%d 0 R" % (3 + 2 * number) for number in range(len(pages)))
    objects = [b"<< /Type /Catalog /Pages 2 0 R >>", b"<< /Type /Pages /Kids [%b] /Count %d >>" % (kids, len(pages))]
    for page in pages:
        about = b"/Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Resources << /Font << %b >> >>" % _FONTS
        objects.append(b"<< %b /Contents %d 0 R >>" % (about, len(objects) + 2))
        objects.append(b"<< /Length %d >>\nstream\n%b\nendstream" % (len(page), page))
    body, table = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, content in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%b\nendobj\n" % (number, content)
    trailer = b"trailer\n<< /Size %d /Root 1 0 R %b >>\n" % (len(objects) + 1, _LOCK if locked else b"")
    return body + table + trailer + b"startxref\n%d\n%%%%EOF\n" % len(body)


def saved(document):
    document.save(content := io.BytesIO())
    return content.getvalue()


def word(heading, *paragraphs):
    document = docx.Document()
    document.add_heading(heading)
    for text in paragraphs:
        document.add_paragraph(text)
    return saved(document)


def scanned_word():
    document = docx.Document()
    Image.new("L", (8, 8)).save(picture := io.BytesIO(), "PNG")
    document.add_picture(picture)
    return saved(document)


def zipped(name, content):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return packed.getvalue()
