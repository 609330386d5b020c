"""Signs of an adverse event that nobody recorded. A finding asks about the sign, and never names an event."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

import polars as pl

from core.text import Text
from cra_agent.engine.inputs import Answer, Holds, Input, InputKind
from cra_agent.engine.outcomes import RuleClass, Severity
from cra_agent.engine.rowsets import RowSet, row_set
from cra_agent.engine.sheet import Cell, Sheet
from cra_agent.engine.spans import Span, Truth, as_column, truth_of
from cra_agent.engine.templates.adverse_events import any_filled, event_cells
from cra_agent.engine.templates.base import Context, MistakeError, Template
from cra_agent.engine.templates.checks import Assessment
from cra_agent.engine.templates.readings import asked_for, ratio, recorded, started
from cra_agent.engine.verdicts import Check

_FOR_EVER = float("inf")


class _Log:
    """The adverse events that could account for a sign. One with no end date is ongoing."""

    def __init__(self, context: Context) -> None:
        onset = context.names.field(context.need("adverse_events.onset"))
        self._onset, self._end = Cell(onset.name), context.cell(context.need("adverse_events.end"), onset)
        self._event, self._days = event_cells(context, onset), context.inputs["days"]
        self._words = [
            word.strip() for word in re.split("[,，、;；\n]", context.inputs.get("words", "")) if word.strip()
        ]
        self._term = context.cell(context.need("adverse_events.term"), onset) if self._words else None

    def _fitting(self, table: Sheet) -> Truth:
        events = any_filled(table, self._event)
        if self._term is None:
            return events
        known = table.is_one_of(self._term, ())
        labels = {choice.code: choice.label for choice in table.names.fields[self._term.field].choices}
        terms = table.texts_of(self._term)
        found = truth_of(
            (terms.replace(labels) if labels else terms).str.contains_any(self._words, ascii_case_insensitive=True)
        )
        return events & replace(known, yes=known.yes & found.yes, no=known.yes & found.no)

    def covers(self, table: Sheet, sign: Span, rows: RowSet) -> Truth:
        """On these rows, whether one of the subject's events comes within the days allowed of the sign."""
        sign, onset, end = sign.days(), table.dates(self._onset).days(), table.dates(self._end).days()
        fitting, ongoing = self._fitting(table), table.filled(self._end).no
        exported = table.filled(self._onset)
        possible = table.forms[table.names.fields[self._onset.field].form].possible & ~fitting.no

        def frame(chosen: RowSet, **columns: pl.Series) -> pl.DataFrame:
            whole = pl.DataFrame({"subject": table.subjects, **columns}).with_row_index("row")
            return whole.filter(as_column(chosen, table.height))

        events = frame(
            possible,
            fits=as_column(fitting.yes, table.height),
            ongoing=as_column(ongoing, table.height),
            first_onset=onset.low,
            last_onset=onset.high,
            first_end=end.low,
            last_end=end.high,
        )
        pairs = frame(rows, first=sign.low, last=sign.high).join(events, on="subject")
        first, last, days = pl.col("first"), pl.col("last"), self._days
        surely_until = pl.when("ongoing").then(_FOR_EVER).otherwise(pl.max_horizontal("first_end", "first_onset"))
        perhaps_until = pl.when(~(pl.col("last_end") < pl.col("first_onset")).fill_null(False)).then("last_end")
        surely = pl.col("fits") & (pl.col("last_onset") <= first + days) & (surely_until >= last - days)
        perhaps = ((pl.col("first_onset") <= last + days) & (perhaps_until >= first - days)).fill_null(True)
        covered, in_doubt = (row_set(pairs.filter(which)["row"].to_list()) for which in (surely, perhaps))
        unclear = (*fitting.doubts, *onset.doubts, *((why, of & ~ongoing) for why, of in end.doubts))
        doubts = (*exported.doubts, *sign.doubts, *((why, table.of_subjects(of & possible)) for why, of in unclear))
        return Truth(covered, rows & ~in_doubt & (exported.yes | exported.no), doubts, sign.origins)

    def assess(
        self, table: Sheet, sign: Truth, date: Span, what: Callable[[int], Text], undecided: RowSet = 0
    ) -> Assessment:
        def describe(row: int) -> Text:
            values = {"sign": what(row), "date": table.quote(date, row), "days": self._days}
            if date.low[row] is None:
                return Text("%(sign)s, and no matching adverse event is recorded.", **values)
            return Text(
                "%(sign)s, and no matching adverse event is recorded within %(days)s days of %(date)s.", **values
            )

        return Assessment(self.covers(table, date, sign.yes) if sign.yes else table.known(0), describe, sign, undecided)


def _treatment(context: Context) -> Callable[[Sheet, Span], Truth]:
    """Whether a date is after the start of treatment."""
    start = context.inputs.get("start") or context.optional("enrolment_date") or context.optional("anchor_date")
    start = start or context.need("enrolment_date")
    context.need_sound("enrolled", "enrolment_date", "screen_failure")

    def after(table: Sheet, date: Span) -> Truth:
        began = table.earliest(start)
        dated = table.known(truth_of(began.low.is_not_null()).yes)
        return (dated | context.schedule.standing(table).enrolled.unread()) & ~date.not_after(began)

    return after


def _last_of_subject(table: Sheet, values: pl.Series, dates: pl.Series, among: RowSet) -> pl.Series:
    """On each row, the subject's latest value `among` these rows."""
    frame = pl.DataFrame({"subject": table.subjects, "value": values, "date": dates})
    known = frame.filter(as_column(among, table.height)).drop_nulls().sort("date", "value")
    latest = known.unique("subject", keep="last")
    return frame.select("subject").join(latest, on="subject", how="left", maintain_order="left")["value"]


def _laboratory(context: Context) -> Iterator[Check]:
    field, inputs = context.field, context.inputs
    above, below = inputs.get("above"), inputs.get("below")
    flag = Answer(**inputs["significant"]) if "significant" in inputs else None
    if above is None and below is None and flag is None:
        raise MistakeError("inputs.above", Text("Give a limit, or the answer that marks a result as significant."))
    if above is not None and below is not None and below > above:
        raise MistakeError("inputs.below", Text("The minimum is above the maximum."))
    dated = context.cell(inputs["date"], field)
    per = context.cell(inputs["times"], field) if "times" in inputs else None
    flagged = flag and context.cell(flag.field, field)
    log, on_treatment, asked = _Log(context), _treatment(context), asked_for(context, field)
    flag_asked = flag and asked_for(context, context.names.field(flag.field))

    def assess(table: Sheet) -> Assessment:
        result, date = table.numbers(Cell(field.name)), table.dates(dated)
        value, after = ratio(result, table.numbers(per)) if per else result, on_treatment(table, date)
        baseline = _last_of_subject(table, value.low, date.low, after.no)
        abnormal = marked = table.known(0)
        if above is not None:
            abnormal |= (value > above) & ~table.known(truth_of(value.low <= baseline).yes)
        if below is not None:
            abnormal |= (value < below) & ~table.known(truth_of(value.low >= baseline).yes)
        if flag and flagged and flag_asked:
            marked = table.is_one_of(flagged, flag.codes) & flag_asked(table)

        def what(row: int) -> Text:
            said = recorded(table, result, row)
            if abnormal.yes >> row & 1:
                return said
            return Text("%(result)s and %(flag)s", result=said, flag=recorded(table, marked, row))

        return log.assess(
            table, asked(table) & (abnormal | marked) & after, date, what, context.schedule.standing(table).unsettled
        )

    yield context.on_rows(field, assess)


def _medication(context: Context) -> Iterator[Check]:
    field, log, on_treatment = context.field, _Log(context), _treatment(context)
    excuse = Answer(**context.inputs["except"]) if "except" in context.inputs else None
    indication, asked = excuse and context.cell(excuse.field, field), asked_for(context, field)

    def assess(table: Sheet) -> Assessment:
        date = table.dates(Cell(field.name))
        new = started(table, field) & asked(table) & on_treatment(table, date)
        if excuse and indication:
            new &= ~table.is_one_of(indication, excuse.codes)
        what = Text("A medication was begun after study treatment started")
        return log.assess(table, new, date, lambda _: what, context.schedule.standing(table).unsettled)

    yield context.on_rows(field, assess)


def _withdrawal(context: Context) -> Iterator[Check]:
    field, codes, log, asked = context.field, context.inputs["codes"], _Log(context), asked_for(context, context.field)
    name = context.inputs.get("date") or context.need("withdrawal_date")
    beside = context.cell(name, field) if "date" in context.inputs else None

    def assess(table: Sheet) -> Assessment:
        reason = table.is_one_of(Cell(field.name), codes)
        date = table.dates(beside) if beside else table.earliest(name)
        sign = reason & asked(table) & started(table, field)
        return log.assess(table, sign, date, lambda row: recorded(table, reason, row))

    yield context.on_rows(field, assess)


_START = Input(
    "start",
    InputKind.FIELD,
    Text("Date of the first dose"),
    required=False,
    holds=Holds.DATE,
    help=Text("If none is chosen: the date of enrolment."),
)
_MATCHING = (
    Input("days", InputKind.NUMBER, Text("Days either side in which an adverse event counts"), default=7, minimum=0),
    Input(
        "words",
        InputKind.TEXT,
        Text("Only events whose term has one of these words"),
        required=False,
        help=Text("Separate them with commas. Without them, any event at that time counts, even an unrelated one."),
    ),
)
TEMPLATES = (
    Template(
        "lab_without_ae",
        Text("Abnormal result with no adverse event"),
        Text(
            "A result on treatment that is past a limit and worse than at baseline has an adverse event at that time."
        ),
        RuleClass.ADVERSE_EVENT,
        Severity.WARNING,
        _laboratory,
        Input("field", InputKind.FIELD, Text("Laboratory result"), holds=Holds.NUMBER),
        (
            Input("date", InputKind.FIELD, Text("Date of the sample"), holds=Holds.DATE),
            Input("above", InputKind.NUMBER, Text("Abnormal above"), required=False),
            Input("below", InputKind.NUMBER, Text("Abnormal below"), required=False),
            Input(
                "times",
                InputKind.FIELD,
                Text("The limits are multiples of"),
                required=False,
                holds=Holds.NUMBER,
                help=Text("The variable that holds the laboratory's own limit of normal, if there is one."),
            ),
            Input("significant", InputKind.ANSWER, Text("Answer that means clinically significant"), required=False),
            _START,
            *_MATCHING,
        ),
    ),
    Template(
        "medication_without_ae",
        Text("New medication with no adverse event"),
        Text("A medication begun after study treatment started has an adverse event at that time."),
        RuleClass.ADVERSE_EVENT,
        Severity.WARNING,
        _medication,
        Input("field", InputKind.FIELD, Text("Start date of the medication"), holds=Holds.DATE),
        (
            Input("except", InputKind.ANSWER, Text("Reasons that need no event, such as prevention"), required=False),
            _START,
            *_MATCHING,
        ),
    ),
    Template(
        "withdrawal_without_ae",
        Text("Withdrawal with no adverse event"),
        Text(
            "A withdrawal or dose change for a safety reason, an admission or a death has an adverse event at that "
            "time."
        ),
        RuleClass.ADVERSE_EVENT,
        Severity.WARNING,
        _withdrawal,
        Input("field", InputKind.FIELD, Text("Question that gives the reason"), holds=Holds.CHOICE),
        (
            Input("codes", InputKind.CODES, Text("Answers that point to an adverse event")),
            Input("date", InputKind.FIELD, Text("Its date, if not that of leaving"), required=False, holds=Holds.DATE),
            *_MATCHING,
        ),
    ),
)
