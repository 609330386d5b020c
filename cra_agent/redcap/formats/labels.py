"""Turns the labels of a label export back into the codes and names that REDCap stores."""

import re
from collections import Counter, defaultdict

import polars as pl

from core.text import Text
from cra_agent.engine.design import Design
from cra_agent.engine.rows import EVENT, INSTRUMENT
from cra_agent.redcap.formats.columns import Column
from cra_agent.redcap.formats.files import some
from cra_agent.redcap.formats.grid import Grid
from cra_agent.redcap.formats.kinds import header_key, plain

Samples = dict[str, list[str]]  # the first few values of each column


def holds_labels(rows: pl.DataFrame, columns: list[Column], samples: Samples, *, in_header: bool) -> bool:
    """A few values of each column usually say. Labels such as "0" and "1" may not, and then the header does."""
    coded = [column for column in columns if column.choices and samples[column.name]]
    lead = sum(labels - codes for labels, codes in (_votes(column, samples[column.name]) for column in coded))
    if not lead:
        everything = (_votes(column, rows[column.name].drop_nulls().unique().to_list()) for column in coded)
        lead = sum(labels - codes for labels, codes in everything)
    return lead > 0 if lead else in_header


def with_codes(
    grid: Grid, rows: pl.DataFrame, design: Design, columns: list[Column], samples: Samples, *, labelled: bool
) -> pl.DataFrame:
    """A stray label among codes stays, to be found."""
    coded = [column for column in columns if column.choices and samples[column.name]]
    chosen = [column for column in coded if labelled or _is_all_labels(column, samples[column.name])]
    if labelled and design.missing_codes:
        shown = rf"^.* \(({'|'.join(map(pl.escape_regex, design.missing_codes))})\)$"  # as in "Unknown (UNK)"
        others = [column.name for column in columns if column.field and not column.choices]
        rows = rows.with_columns(pl.col(others).str.replace(shown, "${1}"))
    if not chosen:
        return rows
    grid.source.note(Text("Labels were turned back into codes, using the dictionary."))
    return rows.with_columns(_decoded(grid, rows[column.name], column, design.missing_codes) for column in chosen)


def with_ticks(rows: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    """For checkbox columns whose label is not known, and which a label export may fill with that label."""
    return rows.with_columns((~pl.col(names).is_in(["0", "Unchecked"])).cast(pl.Int8).cast(pl.String))


def _is_all_labels(column: Column, sample: list[str]) -> bool:
    labels, codes = _votes(column, sample)
    return labels >= 3 and not codes


def _votes(column: Column, sample: list[str]) -> tuple[int, int]:
    """How many of the values can only be labels, and how many can only be codes."""
    codes = {choice.code for choice in column.choices}
    labels = {plain(choice.label) for choice in column.choices}
    kinds = Counter((plain(value) in labels, value in codes) for value in sample)
    return kinds[True, False], kinds[False, True]


def _decoded(grid: Grid, values: pl.Series, column: Column, missing_codes: tuple[str, ...]) -> pl.Series:
    exact, loose = defaultdict(set), defaultdict(set)
    for choice in column.choices:
        exact[choice.label].add(choice.code)
        loose[_unquoted(choice.label)].add(choice.code)
    mapping = {}
    for value in values.drop_nulls().unique(maintain_order=True):
        codes = (
            exact.get(value) or loose.get(_unquoted(value)) or {c for c in missing_codes if value.endswith(f"({c})")}
        )
        if len(codes) > 1:
            cause = Text(
                "Several choices of %(column)s share the label in this row. Use the raw export instead.",
                column=column.name,
            )
            raise grid.refusal(cause, (values == value).arg_true()[0])
        if codes:
            mapping[value] = next(iter(codes))
    return values.replace(mapping)


def _unquoted(label: str) -> str:
    return plain(label).replace('"', "'")  # REDCap's CSV turns double quotes in a label into single ones


def with_event_names(grid: Grid, rows: pl.DataFrame, design: Design) -> pl.DataFrame:
    known = {event.name for event in design.events} or set(design.designations or ())
    strangers = [value for value in rows[EVENT].drop_nulls().unique(maintain_order=True) if value not in known]
    mapping = {}
    for value in strangers:
        names = [value.lower()] if value.lower() in known else _events_labelled(value, design)
        is_label = not re.fullmatch(r"[a-z0-9_]+", value)
        if len(names) > 1 or (not names and is_label and _needs_event_names(design)):
            cause = Text(
                "The event “%(label)s” cannot be matched to one unique event name. "
                "Add the project's list of events, or use the raw export.",
                label=value[:60],
            )
            raise grid.refusal(cause, (rows[EVENT] == value).arg_true()[0])
        if names:
            mapping[value] = names[0]
    if known and (unknown := [value for value in strangers if value not in mapping]):
        grid.source.note(Text("These events are not among the project's events: %(names)s.", names=some(unknown)))
    return rows.with_columns(pl.col(EVENT).replace(mapping)) if mapping else rows


def _events_labelled(value: str, design: Design) -> list[str]:
    with_arm = re.fullmatch(r"(.*) \(Arm (\d{1,6})(?::.*)?\)", value)
    return [
        event.name
        for event in design.events
        if plain(event.label) == plain(value)
        or (with_arm and (plain(event.label), event.arm) == (plain(with_arm[1]), int(with_arm[2])))
    ]


def _needs_event_names(design: Design) -> bool:
    logic = (field.branching + field.calculation + field.annotation for field in design.fields)
    return bool(design.events or design.designations) or any("_arm_" in text for text in logic)


def with_form_names(grid: Grid, rows: pl.DataFrame, design: Design, columns: list[Column]) -> pl.DataFrame:
    mapping = {}
    for value in rows[INSTRUMENT].drop_nulls().unique(maintain_order=True):
        if value in design.forms:
            continue
        own_rows = rows[INSTRUMENT] == value
        key = header_key(value)
        forms = {form for form in design.forms if key == header_key(design.form_labels.get(form, form))}
        if len(forms) != 1:  # a dictionary has no form labels, but an instance's row holds one form only
            counts = rows.filter(own_rows).count().row(0, named=True)
            forms = {column.form for column in columns if (column.field or column.choices) and counts[column.name]}
        if len(forms) != 1:
            cause = Text("The repeating form “%(name)s” is not in the data dictionary.", name=value[:60])
            raise grid.refusal(cause, own_rows.arg_true()[0])
        mapping[value] = forms.pop()
    return rows.with_columns(pl.col(INSTRUMENT).replace(mapping)) if mapping else rows
