"""Soft rules. Code chooses the rows and reads the values; what a model made of them comes with the Sheet."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from core.text import Text
from cra_agent.engine.design import Field
from cra_agent.engine.identifiers import identifying_fields
from cra_agent.engine.inputs import Input, InputKind
from cra_agent.engine.opinions import Opinion, Question
from cra_agent.engine.outcomes import Outcome, RuleClass, Severity
from cra_agent.engine.reasons import about
from cra_agent.engine.rowsets import RowSet, members, row_set
from cra_agent.engine.sheet import Cell, Sheet
from cra_agent.engine.spans import Truth
from cra_agent.engine.syntax import is_empty
from cra_agent.engine.templates.base import Context, MistakeError, Template
from cra_agent.engine.templates.checks import Assessment
from cra_agent.engine.values import Mode
from cra_agent.engine.verdicts import Check

if TYPE_CHECKING:
    from cra_agent.engine.rules import Rule

SOFT = "soft"
MOST_FIELDS = 20
LONGEST_ROW = 12_000  # characters. Half a note could be judged wrongly, so a longer one is not cut


def fields_sent(rule: "Rule") -> dict[str, str]:
    """Each field that the model is shown, with the part of the rule that names it."""
    others = [name for name in rule.inputs.get("fields", ()) if name != rule.field]
    return {rule.field: "field"} | dict.fromkeys(others, "inputs.fields")


def _cell(context: Context, name: str) -> Cell:
    """A field that is never collected beside the rule's own is read at its one event, and not taken for a blank."""
    form, own = context.names.field(name).form, context.field
    designations = context.design.designations or {}
    events = [event for event, forms in designations.items() if form in forms]
    if not events or form == own.form or any(own.form in designations[event] for event in events):
        return context.cell(name, own)
    if len(events) > 1:
        reason = Text("“%(name)s” is collected at several events, and at none of them with this form.", name=name)
        raise MistakeError("inputs.fields", reason)
    return context.cell(name, own, events[0])


def _in_words(field: Field, value: str) -> str:
    labels = {choice.code: choice.label for choice in field.choices}
    codes = value.split(",") if field.type == "checkbox" else [value]
    return "; ".join(labels.get(code, code) for code in codes)


def _questions(table: Sheet, cells: list[Cell], rows: list[int]) -> dict[int, Question]:
    fields = table.names.fields
    columns = [table.reads(table.origin(cell), rows) for cell in cells]
    values = (
        tuple((read.field, _in_words(fields[read.field], read.value)) for read in reads)
        for reads in zip(*columns, strict=True)
    )
    return {row: Question(table.places.subjects[row], own) for row, own in zip(rows, values, strict=True)}


def _opinions(table: Sheet, rule: "Rule", cells: list[Cell], rows: RowSet) -> dict[int, Opinion]:
    if not rows:
        return {}
    questions = _questions(table, cells, list(members(rows)))
    fitting = {row: each for row, each in questions.items() if sum(len(v) for _, v in each.values) <= LONGEST_ROW}
    too_long = Text("The values are longer than the %(limit)s characters that a model is given.", limit=LONGEST_ROW)
    answers = zip(fitting, table.opinions(rule, list(fitting.values())), strict=True)
    return dict.fromkeys(questions, Opinion(Outcome.UNKNOWN, too_long)) | dict(answers)


def _as_truth(opinions: dict[int, Opinion], read: list[Truth], doubts: list[tuple[Text | None, RowSet]]) -> Truth:
    decided: dict[Outcome, list[int]] = defaultdict(list)
    undecided: dict[Text, list[int]] = defaultdict(list)
    for row, (outcome, message) in opinions.items():
        (undecided[message] if outcome is Outcome.UNKNOWN else decided[outcome]).append(row)
    reasons = (*doubts, *((reason, row_set(rows)) for reason, rows in undecided.items()))
    origins = tuple(origin for each in read for origin in each.origins)
    return Truth(row_set(decided[Outcome.PASS]), row_set(decided[Outcome.FAIL]), reasons, origins)


def _soft(context: Context) -> Iterator[Check]:
    rule, field, names = context.rule, context.field, fields_sent(context.rule)
    if len(names) > MOST_FIELDS:
        reason = Text("A soft rule reads at most %(limit)s variables.", limit=MOST_FIELDS)
        raise MistakeError("inputs.fields", reason)
    for name in sorted(identifying_fields(context.design) & names.keys()):
        raise MistakeError(names[name], Text("“%(name)s” is an identifier, which no model may read.", name=name))
    cells, shown = [_cell(context, name) for name in names], context.shown(field)
    when = None if is_empty(rule.when) else context.logic("when", rule.when, field, Mode.WHEN)
    _, _, why_coded, why_blank = about(field.name)

    def assess(table: Sheet) -> Assessment:
        read = [table.filled(cell) for cell in cells]
        coded = table.cells[field.name].coded if field.name in table.cells else 0
        doubts = [(why_blank, read[0].no), (why_coded, coded), *(doubt for each in read for doubt in each.doubts)]
        rows = table.forms[field.form].certain & (table.logic(when).yes if when else table.everything)
        for _, doubted in doubts:
            rows &= ~doubted
        opinions = _opinions(table, rule, cells, rows)
        applies = (shown(table) | read[0]).unread()
        return Assessment(_as_truth(opinions, read, doubts), lambda row: opinions[row].message, applies)

    check = context.on_rows(field, assess)
    check.by_model = True
    yield check


TEMPLATES = (
    Template(
        SOFT,
        Text("Soft rule: the model's view"),
        Text("A language model reads a few variables and judges them by your instruction, for what logic cannot say."),
        RuleClass.VARIABLE,
        Severity.WARNING,
        _soft,
        Input(
            "field",
            InputKind.FIELD,
            Text("Variable to judge"),
            help=Text("The finding is shown here. Rows in which it is blank are not sent to the model."),
        ),
        (
            Input(
                "instruction",
                InputKind.TEXT,
                Text("What must be true of a good row"),
                help=Text("In plain words, such as: The description says what happened and what treatment was given."),
            ),
            Input(
                "fields",
                InputKind.FIELDS,
                Text("Other variables that the model reads"),
                required=False,
                help=Text("Identifiers and blinded variables cannot be among them."),
            ),
        ),
    ),
)
