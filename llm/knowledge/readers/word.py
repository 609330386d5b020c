"""A .docx file's text, as it stands with its tracked changes accepted."""

import io
import zipfile

import mammoth

from core.errors import InputError
from llm.knowledge.passages import Block
from llm.knowledge.readers import limits, markup
from llm.knowledge.readers.limits import refusal

MAX_XML_BYTES = 40 * 2**20
# A table of contents would answer every search for a heading.
STYLES = "p[style-name^='toc '] => !\np[style-name='Title'] => h1:fresh"


def read(content: bytes) -> list[Block]:
    try:
        html = _html(content)
    except InputError:
        raise
    except Exception:  # noqa: BLE001 - a damaged file can fail anywhere in the zip, XML or Word layer
        raise refusal(limits.BROKEN) from None
    # Word counts a list across interruptions and this HTML does not, so its numbers could name the wrong criterion.
    blocks = markup.read_html(html.replace("<ol>", "<ul>").replace("</ol>", "</ul>"))
    if "<img" in html and not any(block.text for block in blocks):
        raise refusal(limits.SCANNED)
    return blocks


def _html(content: bytes) -> str:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist() if _may_be_xml(archive, part)) > MAX_XML_BYTES:
            raise refusal(limits.TOO_LONG)
    converted = mammoth.convert_to_html(
        io.BytesIO(content),
        style_map=STYLES,
        include_embedded_style_map=False,
        convert_image=mammoth.images.img_element(lambda image: {}),
    )
    return str(converted.value)


def _may_be_xml(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> bool:
    """Pictures are never unpacked, so they may be of any size. A part's name does not say what it holds."""
    with archive.open(part) as opened:
        return opened.read(8).lstrip(b" \t\r\n\0\xef\xbb\xbf\xfe\xff")[:1] in (b"", b"<")
