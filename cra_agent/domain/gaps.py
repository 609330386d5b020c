"""Why a run had no answer for a finding that is open."""

from collections.abc import Mapping
from enum import StrEnum, auto

import polars as pl

from core.text import Text
from cra_agent.engine.design import Design, Field
from cra_agent.engine.outcomes import Evaluation, Outcome, Target
from cra_agent.engine.rows import EVENT, INSTANCE, INSTRUMENT


class Gap(StrEnum):
    BLANK = auto()
    NOT_EXPORTED = auto()
    UNDECIDED = auto()
    ROW_GONE = auto()
    CHECK_GONE = auto()
    MODEL_PASS = auto()
    MODEL_UNKNOWN = auto()


# With these there is no data left to accept, so the finding is withdrawn rather than waived.
GONE = (Gap.ROW_GONE, Gap.CHECK_GONE)

WORDING: dict[str, Text] = {
    Gap.BLANK: Text("The value is now blank, so this could not be checked again."),
    Gap.NOT_EXPORTED: Text("The variable is no longer in the export, so this could not be checked again."),
    Gap.UNDECIDED: Text("A value that the check needs is missing or unreadable, so this could not be checked again."),
    Gap.ROW_GONE: Text("The row is no longer in the export, so this could not be checked again."),
    Gap.CHECK_GONE: Text("The data dictionary no longer has this variable or check, so it could not be checked again."),
    Gap.MODEL_PASS: Text("In the model's view this now passes. That clears it only when a person agrees."),
    Gap.MODEL_UNKNOWN: Text("The model has given no verdict on the present values, so this is not checked again yet."),
}


def find_gaps(
    found: Mapping[Target, str], evaluation: Evaluation, design: Design, rows: pl.DataFrame | None
) -> dict[Target, Gap]:
    """`found` has the value of each finding that the evaluation watched. Those that had an answer are left out."""
    unanswered = [t for t in found if evaluation.watched.get(t) in (None, Outcome.UNKNOWN, Outcome.ERROR)]
    if rows is None or not unanswered:
        return dict.fromkeys(unanswered, Gap.ROW_GONE)
    places = rows.select(
        design.record_id.name, pl.col(EVENT, INSTRUMENT).fill_null(""), pl.col(INSTANCE).cast(pl.Int64).fill_null(0)
    )
    numbers = {place: number for number, place in enumerate(places.iter_rows())}
    exported, subjects = set(rows.columns), {subject for subject, *_ in numbers}

    def gap(target: Target) -> Gap:
        if evaluation.by_model.get(target) is Outcome.PASS:
            return Gap.MODEL_PASS
        keys = ((target.subject, target.event, form, target.instance) for form in (target.form, ""))
        number = next((numbers[key] for key in keys if key in numbers), None)
        if number is None:
            # A missed visit never had a row.
            if target in evaluation.watched:
                return Gap.UNDECIDED
            return Gap.CHECK_GONE if target in evaluation.ownerless and target.subject in subjects else Gap.ROW_GONE
        if target not in evaluation.watched:
            return Gap.CHECK_GONE
        if (field := design.by_name.get(target.field)) is None:
            return Gap.UNDECIDED if target.field == f"{target.form}_complete" else Gap.CHECK_GONE
        if not exported.issuperset(_columns(field)):
            return Gap.NOT_EXPORTED
        blanks = (None, "0") if field.type == "checkbox" else (None,)
        is_blank = all(rows[column][number] in blanks for column in _columns(field))
        undecided = Gap.MODEL_UNKNOWN if target in evaluation.by_model else Gap.UNDECIDED
        return Gap.BLANK if is_blank and found[target] else undecided

    return {target: gap(target) for target in unanswered}


def _columns(field: Field) -> list[str]:
    if field.type == "checkbox":
        return [field.checkbox_column(choice.code) for choice in field.choices]
    return [field.name]
