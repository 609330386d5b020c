"""The whole protocol as plain blocks: cover, contents, sections, signature, and the list of what is still open."""

from collections.abc import Sequence
from datetime import date

from core.documents.blocks import (
    Block,
    Contents,
    Cover,
    Document,
    Heading,
    Highlight,
    Items,
    Line,
    Paragraph,
    Strong,
    Table,
    lines,
    spans,
    with_numbers,
)
from core.text import Text
from protocol_agent.document.facts import Blank, Facts
from protocol_agent.document.sections import SECTIONS
from protocol_agent.domain.stages import STAGES


def outline(facts: Facts, *, title: str, revision: int, today: date, is_demo: bool) -> Document:
    blocks = [
        _cover(facts, title, revision, today, is_demo=is_demo),
        Contents(),
        *(block for section in SECTIONS for block in section(facts)),
        Heading(facts.say(Text("Signature")), numbered=False),
        *facts.to_complete(Text("Principal investigator's signature and date")),
    ]
    status = Text("DRAFT · Version %(version)s · %(date)s", version=revision, date=today.isoformat())
    if is_demo:
        status = Text("Synthetic example · %(status)s", status=status)
    return Document(title, facts.language, today, facts.say(status), [*blocks, *_appendix(facts, blocks)])


def _cover(facts: Facts, title: str, revision: int, today: date, *, is_demo: bool) -> Cover:
    def unknown(label: Text) -> tuple[str, Line]:
        return facts.say(label), facts.blank(label)

    notices: list[Line] = [
        (
            Strong(facts.say(Text("DRAFT: not ready for submission"))),
            "\n",
            facts.say(Text("The appendix lists what has still to be completed.")),
        )
    ]
    if is_demo:
        notices.append(Highlight(facts.say(Text("Synthetic example. This is not a real study."))))
    return Cover(
        kind=facts.say(Text("Clinical study protocol")),
        title=title,
        facts=[
            unknown(Text("Protocol number")),
            (facts.say(Text("Protocol version")), str(revision)),
            (facts.say(Text("Version date")), today.isoformat()),
            unknown(Text("Principal investigator")),
            unknown(Text("Institution")),
            unknown(Text("Registration number")),
        ],
        notices=notices,
    )


def _appendix(facts: Facts, blocks: Sequence[Block]) -> list[Block]:
    guidance = Text(
        "Trialwright placed only what was confirmed on the board. Complete each highlighted blank, or say why it "
        "does not apply. Then remove this appendix and the draft marks on the cover and in the header."
    )
    appendix: list[Block] = [
        Heading(facts.say(Text("Appendix: still to complete")), numbered=False, new_page=True),
        Paragraph(facts.say(guidance)),
    ]
    open_stages = (
        (Text("Stages not yet confirmed"), [code for code in STAGES if code not in facts.stages]),
        (Text("Stages to review and confirm again"), [code for code in STAGES if facts.is_in_review(code)]),
    )
    for label, codes in open_stages:
        if codes:
            titles = [facts.say(STAGES[code].title) for code in codes]
            appendix += [Paragraph(facts.lead(label), leads_in=True), Items(titles)]
    rows = [[facts.say(Text("What is missing")), facts.say(Text("Where it belongs"))]]
    rows += [[what, "\n".join(places)] for what, places in _blanks(facts, blocks).items()]
    return [*appendix, Table(facts.say(Text("Blanks in this draft")), rows, widths=(4, 3))]


def _blanks(facts: Facts, blocks: Sequence[Block]) -> dict[str, list[str]]:
    """Each blank, with the sections in which it stands."""
    found: dict[str, list[str]] = {}
    place = facts.say(Text("Cover page"))
    for number, block in with_numbers(blocks):
        if isinstance(block, Heading):
            place = f"{number} {block.text}".strip()
        for span in (span for line in lines(block) for span in spans(line)):
            if isinstance(span, Blank) and place not in found.setdefault(span.what, []):
                found[span.what].append(place)
    return found
