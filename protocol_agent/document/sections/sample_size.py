"""What the protocol says about its sample size. Every number is the one that was confirmed."""

from core.documents.blocks import Figure, Paragraph, Table
from core.text import Text
from protocol_agent.document import conditions as when
from protocol_agent.document.pen import Pen, Writing
from protocol_agent.domain.sample_size import describe
from protocol_agent.domain.sample_size.figure import curve_picture
from protocol_agent.domain.sample_size.result import Result
from protocol_agent.domain.stage_data import with_defaults
from protocol_agent.domain.stages import EXTERNAL, SAMPLE_SIZE


def _result(pen: Pen) -> Result | None:
    data = pen.stage(SAMPLE_SIZE)
    return Result.from_json(with_defaults(data)) if data and data["design"] != EXTERNAL else None


def headline(pen: Pen) -> str:
    if result := _result(pen):
        return pen.say(describe.headline(result))
    if total := pen.get("sample_size.total"):
        return pen.say(Text("%(total)s subjects. This figure was not computed by Trialwright.", total=total))
    return pen.blank(Text("Sample size and its justification"))


def sample_size(pen: Pen) -> Writing:
    result = _result(pen)
    endpoint = pen.text("sample_size.endpoint") or (
        not pen.holds(when.several_primaries) and pen.text("endpoints.primary")
    )
    yield from pen.labelled(Text("Endpoint that the size is for"), endpoint or "")
    yield Paragraph(describe.justification(result, pen.language) if result else headline(pen))
    if pen.get("sample_size.design") == EXTERNAL:
        yield from pen.field("sample_size.source")
    yield from pen.field("sample_size.rationale")
    yield from pen.answers("margin_justification", "target_source")
    if result:
        yield from (Paragraph((pen.lead(Text("Caution")), pen.say(caution.message))) for caution in result.warnings)
        yield Table(pen.say(Text("Assumptions of the sample size")), describe.inputs_table(result, pen.language))
        if result.sensitivity:
            caption = pen.say(describe.sensitivity_caption(result))
            yield Table(caption, describe.sensitivity_table(result, pen.language), matrix=True)
        if picture := curve_picture(result):
            yield Figure(pen.say(picture.caption), picture.content)
