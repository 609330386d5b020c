"""The guideline checklist, and the list of what keeps the protocol a draft."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from core.documents.blocks import Block, Heading, Items, Paragraph, Table, with_numbers
from core.text import Text
from protocol_agent.document.checklist import coverage
from protocol_agent.document.facts import Facts
from protocol_agent.document.marks import blanks_in
from protocol_agent.domain.stages import STAGES


@dataclass(frozen=True)
class Finding:
    """A point of the methodology review that is neither fixed nor dismissed."""

    message: Text
    is_error: bool = False


def checklist(facts: Facts, prose: Mapping[str, str]) -> list[Block]:
    items = coverage(facts, prose)
    note = Text(
        "Each item is named in short and marked by whether it was supplied, not by its quality. Items about results "
        "are left out. Check the published guideline for its full wording."
    )
    headings = [
        facts.say(label)
        for label in (Text("Item no."), Text("What it covers"), Text("Where it belongs"), Text("How far it is met"))
    ]
    rows = [[item.number, facts.say(item.topic), item.place or "—", facts.say(item.status.label)] for item in items]
    return [
        Heading(
            facts.say(Text("Appendix: %(guideline)s checklist", guideline=items[0].guideline)),
            numbered=False,
            new_page=True,
        ),
        Paragraph(facts.say(note), leads_in=True),
        Table(facts.say(Text("Guideline items and their sections")), [headings, *rows], (2, 7, 7, 4)),
    ]


def dismissals(facts: Facts, dismissed: Sequence[Text]) -> list[Block]:
    """They hold nothing back, but a committee should read the reasons."""
    heading = Heading(facts.say(Text("Appendix: review points that were dismissed")), numbered=False)
    return [heading, Items([facts.say(point) for point in dismissed], numbered=True)] if dismissed else []


def still_open(facts: Facts, blocks: Sequence[Block], findings: Sequence[Finding]) -> list[Block]:
    """Empty when nothing remains. It comes last, so that it can be deleted in one piece."""
    remaining = [*_open_stages(facts), *_findings(facts, findings), *_blanks(facts, blocks)]
    guidance = Text(
        "Settle each point below in Trialwright and download the protocol again: this appendix and the draft marks "
        "then go. If you finish in Word instead, delete them yourself."
    )
    heading = Heading(facts.say(Text("Appendix: still to complete")), numbered=False, new_page=True)
    return [heading, Paragraph(facts.say(guidance)), *remaining] if remaining else []


def _open_stages(facts: Facts) -> list[Block]:
    blocks: list[Block] = []
    for label, codes in (
        (Text("Stages not yet confirmed"), [code for code in STAGES if code not in facts.stages]),
        (Text("Stages to review and confirm again"), [code for code in STAGES if facts.is_in_review(code)]),
    ):
        if codes:
            blocks += [
                Heading(facts.say(label), 3, numbered=False),
                Items([facts.say(STAGES[code].title) for code in codes]),
            ]
    return blocks


def _findings(facts: Facts, findings: Sequence[Finding]) -> list[Block]:
    rows = [
        [facts.say(Text("Must be fixed") if finding.is_error else Text("Fix or explain")), facts.say(finding.message)]
        for finding in sorted(findings, key=lambda finding: not finding.is_error)
    ]
    headings = [facts.say(Text("What is needed")), facts.say(Text("What the review found"))]
    return [Table(facts.say(Text("Open points of the methodology review")), [headings, *rows], (1, 4))] if rows else []


def _blanks(facts: Facts, blocks: Sequence[Block]) -> list[Block]:
    found: dict[str, list[str]] = {}
    place = facts.say(Text("Cover page"))
    for number, block in with_numbers(blocks):
        if isinstance(block, Heading) and block.level < 3:
            place = f"{number} {block.text}".strip()
        for blank in blanks_in(block):
            if place not in found.setdefault(blank.what, []):
                found[blank.what].append(place)
    headings = [facts.say(Text("What is missing")), facts.say(Text("Where it belongs"))]
    rows = [[what, "\n".join(places)] for what, places in found.items()]
    return [Table(facts.say(Text("Blanks in this draft")), [headings, *rows])] if rows else []
