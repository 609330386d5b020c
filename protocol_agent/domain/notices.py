"""Replies that code writes, and the buttons under any reply. None of them changes the board."""

from dataclasses import dataclass
from enum import StrEnum, auto

from core.text import Text
from protocol_agent.domain.board import Board
from protocol_agent.domain.context import Situation
from protocol_agent.domain.stages import listed, rests_on
from protocol_agent.domain.steering import Opening


class OfferKind(StrEnum):
    PREVIEW = auto()  # the stage's form, which opens by itself for whoever asked
    FORM = auto()
    GENERATE = auto()


@dataclass(frozen=True)
class Offer:
    kind: OfferKind
    stage: str = ""


@dataclass(frozen=True)
class Notice:
    paragraphs: tuple[Text, ...]
    offers: tuple[Offer, ...] = ()
    asked: str = ""  # the path that the next message answers

    def render(self, language: str) -> str:
        return "\n\n".join(paragraph.render(language) for paragraph in self.paragraphs)


def quick_entry(now: Situation) -> tuple[Offer, ...]:
    """For an opening that skips ahead: the forms of the stages that were skipped."""
    order = list(now.board.stages)
    skipped = order[: order.index(now.stage)] if now.opening is Opening.SKIP else []
    return tuple(Offer(OfferKind.FORM, code) for code in skipped if code in now.board.open_stages)


def on_confirm(board: Board, code: str, *, may_confirm: bool) -> Notice:
    title = board.stages[code].title
    if board.is_settled(code):
        return Notice((Text("“%(stage)s” is already confirmed, and nothing in it has changed since.", stage=title),))
    said = [
        Text("Here is the preview of “%(stage)s”. Nothing is confirmed until you press Confirm there.", stage=title)
    ]
    if missing := board.missing(code):
        said.append(Text("Still missing: %(fields)s.", fields=listed(field.shortfall for field in missing)))
    in_the_way = [other for other in rests_on(board.stages, code) if other in board.open_stages]
    if board.blockers(code):
        said.append(Text("Confirm these stages first: %(stages)s.", stages=board.titles(in_the_way)))
    if not may_confirm:
        said.append(Text("A principal investigator or data manager confirms the draft."))
    others = [Offer(OfferKind.FORM, other) for other in in_the_way if board.blockers(code)]
    return Notice(tuple(said), (Offer(OfferKind.PREVIEW, code), *others))


def on_generate(board: Board) -> Notice:
    forms = tuple(Offer(OfferKind.FORM, code) for code in board.open_stages)
    if not board.confirmed:
        return Notice((Text("The document is written from confirmed stages, and none is confirmed yet."),), forms)
    if forms:
        first = Text(
            "These stages are not confirmed, so the document will have blanks there: %(stages)s.",
            stages=board.titles(board.open_stages),
        )
    else:
        first = Text("All six stages are confirmed.")
    then = Text("Press the button to write the draft. We will then go through what an ethics committee still needs.")
    return Notice((first, then), (Offer(OfferKind.GENERATE), *forms))
