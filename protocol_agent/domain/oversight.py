"""What code says under a model's reply that goes against the board. The reply itself is left as it was written."""

import re
from collections.abc import Collection, Iterable
from decimal import Decimal

from core.text import Text
from protocol_agent.domain.context import Situation
from protocol_agent.domain.display import label_of
from protocol_agent.domain.fields import Data
from protocol_agent.domain.intent_rules import Intent
from protocol_agent.domain.sample_size.result import Result
from protocol_agent.domain.stages import SAMPLE_SIZE
from protocol_agent.domain.summary import settled_time_point
from protocol_agent.domain.wording.replies import claims_saved, fields_asked, sample_sizes_stated, stages_announced

_SHOWN_CHARACTERS = 200
_CITATION = re.compile(r"[\[【](\d{1,2}(?:[,，、] ?\d{1,2}){0,5})[\]】](?!\()")
_FOLLOW_UP = "endpoints.follow_up"


def corrections(reply: str, now: Situation) -> list[Text]:
    board = now.board
    notes = [] if now.intent is Intent.REVISE else list(_asked_again(reply, now))
    for code in sorted(stages_announced(reply), key=list(board.stages).index):
        title = board.stages[code].title
        if board.is_settled(code) and code != now.stage:
            notes.append(Text("“%(stage)s” is already confirmed. There is no need to go over it again.", stage=title))
        elif code != now.stage and board.missing(now.stage) and (now.foreseen or board).missing(now.stage):
            here = board.stages[now.stage].title
            notes.append(Text("The chat stays with “%(stage)s” until you choose to move on.", stage=here))
    if claims_saved(reply):
        notes.append(
            Text("The assistant cannot confirm anything. A stage is confirmed only by its button on the board.")
        )
    return list(dict.fromkeys(notes))


def numbers_cited(reply: str) -> set[int]:
    return {int(number) for group in _CITATION.findall(reply) for number in re.findall(r"\d+", group)}


def false_citations(reply: str, passages: int) -> list[Text]:
    if unknown := sorted(number for number in numbers_cited(reply) if not 1 <= number <= passages):
        marks = " ".join(f"[{number}]" for number in unknown)
        return [Text("No source was looked up for %(marks)s. Check the claim yourself.", marks=marks)]
    return []


def size_warning(reply: str, now: Situation, computed: Iterable[Result], typed: Collection[Decimal]) -> Text | None:
    """`typed` are the numbers in the person's message, which a reply may repeat while nothing is computed."""
    results = [result.to_json() | {"inputs_used": result.inputs} for result in computed]
    draft = now.board.entries[SAMPLE_SIZE].draft
    known = [*([draft] if "total" in draft else []), *results]
    allowed: Collection[object] = {size for data in known for size in _sizes(data)} if known else typed
    wrong = [size for size in sample_sizes_stated(reply) if size not in allowed]
    if not wrong:
        return None
    sizes = ", ".join(map(str, wrong))
    if not known:
        return Text("The sample size in this reply (%(sizes)s) was not computed. Do not use it.", sizes=sizes)
    return Text(
        "The sample size in this reply (%(sizes)s) differs from the computed one, %(total)s in all. Do not use it.",
        sizes=sizes,
        total=known[-1]["total"],
    )


def _sizes(data: Data) -> Iterable[int]:
    """Those of a result, before and after dropout, and of its sensitivity table."""
    for size in (data, *(data["sensitivity"] if "inputs_used" in data else ())):
        for name in ("total", "total_before_dropout", "events", "groups", "groups_before_dropout", "clusters"):
            yield from size[name] if isinstance(size.get(name), list) else [size.get(name, 0)]
    if "inputs_used" in data:
        yield from data.get("stages", {}).values()


def _asked_again(reply: str, now: Situation) -> Iterable[Text]:
    board = now.board
    for path in sorted(fields_asked(reply)):
        value = board.value(path)
        if value is None and path == _FOLLOW_UP and (point := settled_time_point(board)):
            path, value = point[0], board.value(point[0])
        if value is not None and board.field_at(path) not in board.missing(path.partition(".")[0]):
            words = "; ".join(value) if isinstance(value, list) else str(value)
            yield Text(
                "You need not answer that again. The board has it, under %(field)s: %(value)s",
                field=label_of(board, path),
                value=words[:_SHOWN_CHARACTERS],
            )
