"""What stands before the contents: the cover, the version history and the signature."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from core.documents.blocks import Block, Cover, Heading, Highlight, Line, Paragraph, Strong, Table
from core.text import Text
from protocol_agent.document.facts import Facts
from protocol_agent.document.pen import Pen
from protocol_agent.document.todo import CATALOGUE


@dataclass(frozen=True)
class Version:
    """One row of the version history. `note` says what changed."""

    number: int | str
    dated: date
    note: str = ""


def status(facts: Facts, version: int | str, today: date, *, is_draft: bool) -> str:
    """For the header of every page."""
    words = Text("Version %(version)s · %(date)s", version=version, date=today.isoformat())
    if is_draft:
        words = Text("DRAFT · %(status)s", status=words)
    return facts.say(Text("Synthetic example · %(status)s", status=words) if facts.is_demo else words)


def notices(facts: Facts, *, is_draft: bool) -> list[Line]:
    draft = [Strong(facts.say(Text("DRAFT: not ready for submission")))] if is_draft else []
    demo = [Highlight(facts.say(Text("Synthetic example. This is not a real study.")))] if facts.is_demo else []
    return [*draft, *demo]


def cover(facts: Facts, version: int | str, today: date, notices: Sequence[Line] = ()) -> Cover:
    pen = Pen(facts)

    def answered(key: str) -> tuple[str, Line]:
        return facts.say(CATALOGUE[key].label), pen.answer(key)

    rows = [
        answered("protocol_number"),
        (facts.say(Text("Protocol version")), str(version)),
        (facts.say(Text("Version date")), today.isoformat()),
        *map(answered, ("investigator", "institution", "registration")),
    ]
    return Cover(facts.say(Text("Clinical study protocol")), facts.title, rows, notices)


def history(facts: Facts, versions: Sequence[Version]) -> list[Block]:
    headings = [facts.say(label) for label in (Text("Protocol version"), Text("Version date"), Text("What changed"))]
    rows = [[str(version.number), version.dated.isoformat(), version.note or "—"] for version in versions]
    return [
        Heading(facts.say(Text("Version history")), numbered=False, new_page=True),
        Table("", [headings, *rows], (2, 2, 5)),
    ]


def signatures(facts: Facts) -> list[Block]:
    """The undertaking binds only whoever signs it, so it needs no answer on the to-do list."""
    undertaking = Text(
        "By signing, I confirm that I have read this version of the protocol and will conduct the study as it "
        "describes, once the ethics committee has approved it."
    )
    headings = [facts.say(label) for label in (Text("Principal investigator"), Text("Signature"), Text("Date signed"))]
    pen = Pen(facts)
    signer = f"{pen.answer('investigator')}\n{pen.answer('institution')}"
    return [
        Heading(facts.say(Text("Investigator's signature")), numbered=False),
        Paragraph(facts.say(undertaking), leads_in=True),
        Table("", [headings, [signer, "\n\n", ""]], (4, 3, 2)),
    ]
