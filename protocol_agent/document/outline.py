"""The protocol's numbered sections for one study. Code places every fact; a model may add prose where a brief says."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from core.documents.blocks import Block, Heading, Highlight, Paragraph, lines, plain, spans
from core.documents.markdown import to_blocks
from core.text import Text
from protocol_agent.document import abbreviations, guidelines
from protocol_agent.document.facts import Facts
from protocol_agent.document.marks import highlighted
from protocol_agent.document.pen import Pen, Prose
from protocol_agent.document.sections import closing
from protocol_agent.document.sections.plan import ABBREVIATIONS, PLAN, Part
from protocol_agent.domain.stages import STAGES, listed


@dataclass(frozen=True)
class Brief:
    """What a model should write, in the protocol's language. The prose goes before `blocks[at]`."""

    instruction: str
    at: int


@dataclass(frozen=True)
class Section:
    """`blocks` leaves out the heading, and is empty for a chapter that only groups the sections after it.

    `stages` are those that it draws on, and `fingerprint` changes when a value or an answer that it draws on does.
    """

    code: str
    number: str
    title: str
    level: int
    blocks: tuple[Block, ...]
    brief: Brief | None
    stages: tuple[str, ...]
    fingerprint: str
    paths: tuple[str, ...]  # the fields, and the keys of the answers, that it read
    answers: tuple[str, ...]

    @property
    def heading(self) -> Heading:
        return Heading(self.title, self.level, new_page=self.number == "1")

    @property
    def name(self) -> str:
        return f"{self.number} {self.title}"

    @property
    def text(self) -> str:
        """What code wrote, as plain text."""
        return "\n".join(plain(line) for block in self.blocks for line in lines(block))

    def with_prose(self, markdown: str) -> list[Block]:
        """The blocks with the prose in its place: at the end, where there is no brief."""
        at = self.brief.at if self.brief else len(self.blocks)
        return [*self.blocks[:at], *map(highlighted, to_blocks(markdown, under=self.title)), *self.blocks[at:]]


def outline(facts: Facts, prose: Mapping[str, str] | None = None) -> list[Section]:
    """In reading order. `prose`, by section code, is read only for the abbreviations that it uses."""
    written = {part.code: _write(part, facts) for part in _parts(PLAN, facts)}
    words = [plain(line) for _, pieces in written.values() for block in _blocks(pieces) for line in lines(block)]
    words += [guidelines.for_study(facts).name, *(text for code, text in (prose or {}).items() if code in written)]
    pen = Pen(facts, ABBREVIATIONS.code)
    glossary = list(
        closing.abbreviations(pen, abbreviations.used_in("\n".join(words)), abbreviations.unexplained(facts))
    )
    pen.note([plain(line) for block in _blocks(glossary) for line in lines(block)])
    written[ABBREVIATIONS.code] = pen, glossary

    sections: list[Section] = []
    chapters = [part for part in PLAN if part.applies(facts) and (part.parts or written[part.code][1])]
    for count, chapter in enumerate(chapters, 1):
        sections.append(_section(chapter, str(count), facts, *written[chapter.code]))
        parts = [part for part in chapter.parts if part.applies(facts) and written[part.code][1]]
        sections += [_section(part, f"{count}.{n}", facts, *written[part.code]) for n, part in enumerate(parts, 1)]
    return sections


def _parts(parts: Iterable[Part], facts: Facts) -> Iterator[Part]:
    for part in parts:
        if part.applies(facts):
            yield part
            yield from _parts(part.parts, facts)


def _write(part: Part, facts: Facts) -> tuple[Pen, list[Block | Prose]]:
    pen = Pen(facts, part.code)
    pieces = list(part.write(pen)) if part.write else []
    return pen, [*pieces, *pen.other_answers(alone=not pieces)]


def _blocks(pieces: Iterable[Block | Prose]) -> list[Block]:
    return [piece for piece in pieces if not isinstance(piece, Prose)]


def _section(part: Part, number: str, facts: Facts, pen: Pen, pieces: Sequence[Block | Prose]) -> Section:
    pieces = [*_review_notice(facts, pen.stages), *pieces]
    briefs = (Brief(facts.say(piece.instruction), at) for at, piece in enumerate(pieces) if isinstance(piece, Prose))
    blocks = tuple(highlighted(_without_echo(block, pen, part.title)) for block in _blocks(pieces))
    level = 1 + number.count(".")
    return Section(
        part.code,
        number,
        facts.say(part.title),
        level,
        blocks,
        next(briefs, None),
        pen.stages,
        pen.fingerprint,
        pen.paths,
        pen.answer_keys,
    )


def _without_echo(block: Block, pen: Pen, title: Text) -> Block:
    """A paragraph needs no label that repeats the heading above it."""
    if isinstance(block, Paragraph) and len(line := spans(block.line)) > 1 and line[0] == pen.lead(title):
        return replace(block, line=line[1:])
    return block


def _review_notice(facts: Facts, stages: Iterable[str]) -> Iterator[Block]:
    if titles := [STAGES[code].title for code in stages if facts.is_in_review(code)]:
        yield Paragraph(Highlight(facts.say(Text("[NEEDS REVIEW: %(stage)s]", stage=listed(titles)))), leads_in=True)
