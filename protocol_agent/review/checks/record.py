"""Whether the document rests on current stages, and says nothing that they do not."""

from core.text import Text
from protocol_agent.domain.stages import STAGES, listed, rests_on
from protocol_agent.review.check import Check, ExemptError, Flaw, Found
from protocol_agent.review.points import Gap, Level, Value
from protocol_agent.review.subject import Subject, stage_place


def _stages_are_current(subject: Subject) -> Found:
    for code, stage in STAGES.items():
        place = stage_place(code)
        if code not in subject.facts.stages:
            yield Gap(Value(place, stage.title))
        elif subject.facts.is_in_review(code):
            ground = rests_on(STAGES, code)
            # Held as the value's raw form, so that a dismissal lapses when any of these changes again.
            data = [subject.facts.stages.get(other) for other in (*ground, code)]
            yield Flaw(
                code,
                Text("A stage that this rests on changed after it was confirmed."),
                Text("Check that the stage still holds, then confirm it again."),
                Value(place, stage.title, Text("Needs review")),
                Value(place, Text("Rests on"), listed(STAGES[other].title for other in ground or [code]), data),
            )


def _prose_is_supported(subject: Subject) -> Found:
    if not subject.sections:
        raise ExemptError(Text("No prose has been written yet."))
    for section in subject.sections:
        place = section.value.place
        if section.flags:
            yield Flaw(
                section.code,
                Text("The model's prose states something that the board, the answers and its sources do not hold."),
                Text("Check each against a source, then correct the section or accept it."),
                *dict.fromkeys(Value(place, flag.reason, Text.verbatim(flag.words)) for flag in section.flags),
            )


CHECKS = (
    Check(10, "current", Level.ERROR, Text("No stage is waiting for review"), (_stages_are_current,)),
    Check(25, "prose", Level.ERROR, Text("The prose holds nothing invented"), (_prose_is_supported,)),
)
