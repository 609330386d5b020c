"""Which kind of file this is, and its passages."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from core.errors import InputError
from core.text import Text
from llm.knowledge import passages
from llm.knowledge.passages import Block, Passage
from llm.knowledge.readers import limits, markup, pdf, word
from llm.knowledge.readers.limits import refusal

FORMATS = {".pdf": "pdf", ".docx": "word", ".md": "markdown", ".markdown": "markdown", ".txt": "text"}
OLD_WORD = Text("This is an old Word format (.doc, .wps or .rtf). Save it as .docx or PDF and upload that.")
_OLD_ENDINGS = (".doc", ".wps", ".rtf")
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # also the wrapping of a .docx that has a password


@dataclass(frozen=True)
class File:
    """A file that passed the quick checks. Whether a PDF or Word file can be read shows only in `read`."""

    name: str
    content: bytes = field(repr=False)
    encoding: str = ""

    def __post_init__(self) -> None:
        limits.limit_file(len(self.content))
        if not self.content:
            raise refusal(limits.EMPTY)
        if self.format in ("markdown", "text"):
            limits.limit_text(len(self.content))
            if not self.text().strip():
                raise refusal(limits.EMPTY)

    @property
    def format(self) -> str:
        ending = PurePosixPath(self.name).suffix.lower()
        if ending not in (*FORMATS, *_OLD_ENDINGS):
            raise refusal(Text("Upload a PDF, Word (.docx), Markdown (.md) or text (.txt) file."))
        if self.content.startswith(b"%PDF-"):
            return "pdf"
        if self.content.startswith(b"PK\x03\x04"):
            return "word"
        if self.content.startswith(_OLD_OFFICE) and "EncryptedPackage".encode("utf-16-le") in self.content:
            raise refusal(limits.ENCRYPTED)
        if ending in _OLD_ENDINGS or self.content.startswith((_OLD_OFFICE, b"{\\rtf")):
            raise refusal(OLD_WORD)
        return FORMATS[ending]

    def text(self) -> str:
        try:
            text = self.content.decode(self.encoding or "utf-8")
        except UnicodeError:
            text = None
        if text is None or "\0" in text:
            reason = Text(
                "This is not %(encoding)s text. Choose its encoding, or save it as UTF-8.",
                encoding=self.encoding or "UTF-8",
            )
            raise InputError(reason, field="encoding")
        return text.removeprefix("\ufeff")


@dataclass(frozen=True)
class Reading:
    passages: list[Passage]
    pages: int | None
    unread_pages: list[int]


def read(file: File, on_page: Callable[[int, int], None] = lambda done, total: None) -> Reading:
    pages: int | None = None
    unread: list[int] = []
    if file.format == "pdf":
        blocks, pages, unread = pdf.read(file.content, on_page)
    elif file.format == "word":
        blocks = word.read(file.content)
    elif file.format == "markdown":
        blocks = markup.read_markdown(file.text())
    else:
        blocks = [Block(line, passages.typed_level(line)) for line in map(passages.tidy, file.text().splitlines())]
    limits.limit_text(sum(passages.size(block.text) for block in blocks))
    found = passages.cut(blocks)
    if not found or len(unread) == pages:
        raise refusal(limits.SCANNED if unread else limits.EMPTY)
    return Reading(found, pages, unread)
