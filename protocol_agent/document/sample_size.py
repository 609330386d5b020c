"""What the protocol says about its sample size. Every number is the one that was confirmed."""

from core.documents.blocks import Block, Line, Paragraph, Table
from core.text import Text
from protocol_agent.document.facts import Facts
from protocol_agent.domain.sample_size import describe
from protocol_agent.domain.sample_size.result import Result

STAGE = "sample_size"


def summary(facts: Facts) -> Line:
    data = facts.stages.get(STAGE)
    if not data:
        return facts.blank(Text("Sample size and its justification"))
    if data["design"] == "external":
        return facts.say(Text("%(total)s subjects. This figure was not computed by Trialwright.", total=data["total"]))
    return facts.say(describe.headline(Result.from_json(data)))


def section(facts: Facts) -> list[Block]:
    data = facts.stages.get(STAGE)
    if not data:
        return [Paragraph(summary(facts))]
    if data["design"] == "external":
        return [Paragraph(summary(facts)), facts.labelled(STAGE, "source"), facts.labelled(STAGE, "rationale")]
    result, language = Result.from_json(data), facts.language
    return [
        _outcome(facts),
        Paragraph(describe.justification(result, language)),
        facts.labelled(STAGE, "rationale"),
        *(Paragraph((facts.lead(Text("Caution")), facts.say(caution.message))) for caution in result.warnings),
        Table(facts.say(Text("Assumptions of the sample size")), describe.inputs_table(result, language)),
        Table(
            facts.say(Text("Subjects to enrol under a weaker and a stronger effect")),
            describe.sensitivity_table(result, language),
        ),
    ]


def _outcome(facts: Facts) -> Paragraph:
    """The board does not record which of several primary endpoints the size is for."""
    if len(facts.texts("endpoints", "primary")) == 1:
        return facts.labelled("endpoints", "primary")
    return Paragraph(facts.blank(Text("The primary endpoint on which the sample size rests")))
