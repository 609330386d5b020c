"""The stages' forms. They only carry what is typed; the domain decides what is complete and what is refused."""

from itertools import zip_longest
from typing import Any

from django import forms

from core.errors import InputError
from core.language import say
from core.text import LANGUAGES
from protocol_agent.domain.board import Board
from protocol_agent.domain.fields import Field, Kind
from protocol_agent.domain.sources import Source, slots
from protocol_agent.domain.stage_data import extras
from protocol_agent.domain.stages import NOT_APPLICABLE
from protocol_agent.forms.values import as_text, as_value, without_blanks

_ROWS = {"content": 4, "study_type": 1, "allocation_ratio": 1, "endpoint": 1}
_NOT_APPLICABLE_WORDS = {NOT_APPLICABLE.render(language) for language in LANGUAGES}


class TableWidget(forms.Widget):
    """Every row repeats the same input names, so the page can add and remove rows without numbering them."""

    def __init__(self, columns: tuple[Field, ...]) -> None:
        super().__init__()
        self.names = [column.name for column in columns]

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[dict[str, str]]:
        cells = zip_longest(*(data.getlist(f"{name}.{column}") for column in self.names), fillvalue="")
        return [dict(zip(self.names, row, strict=True)) for row in cells if any(map(str.strip, row))]


class StageForm(forms.Form):
    revision = forms.IntegerField(min_value=0, widget=forms.HiddenInput)

    def __init__(self, posted: Any, *, board: Board, code: str) -> None:
        initial = {"revision": board.revision}
        super().__init__(posted, initial=initial, auto_id=f"{code}-%s", use_required_attribute=False)
        self.stage, self.entry, self.language = board.stages[code], board.entries[code], board.language
        self.draft = self.entry.draft
        self.build()

    def build(self) -> None:
        for field in self.stage.all_fields.values():
            self.add(field)

    def add(self, field: Field) -> None:
        options: dict[str, Any] = {"label": say(field.label), "help_text": say(field.hint) if field.hint else ""}
        value = self.draft.get(field.name)
        if field.kind is Kind.TABLE:
            self.fields[field.name] = forms.Field(required=False, widget=TableWidget(field.columns), **options)
            self.initial[field.name] = [
                {c.name: as_text(c, row.get(c.name)) for c in field.columns} for row in value or ()
            ]
        else:
            self.fields[field.name] = forms.CharField(required=False, widget=_widget(field), **options)
            self.initial[field.name] = as_text(field, value)

    def typed(self, field: Field) -> Any:
        cleaned = self.cleaned_data[field.name]
        if field.kind is Kind.TABLE:
            return [without_blanks({c.name: as_value(c, row[c.name]) for c in field.columns}) for row in cleaned]
        held = self.draft.get(field.name)
        # Untouched, a value is stored as it was previewed, even one that its input cannot spell.
        is_untouched = as_value(field, cleaned) == as_value(field, as_text(field, held))
        return held if is_untouched else as_value(field, cleaned)

    def own_data(self) -> dict[str, Any]:
        return {name: self.typed(field) for name, field in self.stage.all_fields.items() if name in self.fields}

    def stage_data(self) -> dict[str, Any]:
        return {**without_blanks(self.own_data()), **extras(self.stage.code, self.draft)}

    def field_at_fault(self, error: InputError) -> str | None:
        return error.field if error.field in self.fields else None

    def rows(self) -> list[dict[str, Any]]:
        return [self.row(field) for field in self.stage.fields if field.name in self.fields]

    def detail_rows(self) -> list[dict[str, Any]]:
        return [self.row(field) for field in self.stage.detail]

    def has_detail(self) -> bool:
        return any(self[field.name].value() for field in self.stage.detail)

    def row(self, field: Field) -> dict[str, Any]:
        """For the template: the input, whether confirming needs it, where its value came from, and a table's rows."""
        bound, box = self[field.name], f"{field.name}_not_applicable"
        table = (
            [[(column, row[column.name]) for column in field.columns] for row in bound.value() or ()]
            if field.columns
            else None
        )
        return {
            "field": bound,
            "needed": bool(field.needs),
            "waiver": self[box] if box in self.fields else None,
            "sources": self.sources(field.name),
            "table": table,
            "blank_row": [(column, "") for column in field.columns],
        }

    def sources(self, slot: str) -> list[Source]:
        """Of a field's values, or of one of them."""
        held = [one for one in slots(self.stage, self.draft) if slot in (one, one.partition("/")[0])]
        found = (self.entry.sources.get(one) for one in held)
        return list(dict.fromkeys(source for source in found if source and source.quotes))


class PicoForm(StageForm):
    def build(self) -> None:
        super().build()
        for field in self.stage.fields:
            box = f"{field.name}_not_applicable"
            self.fields[box] = forms.BooleanField(label=say(NOT_APPLICABLE), required=False)
            if self.initial[field.name] in _NOT_APPLICABLE_WORDS:
                self.initial.update({box: True, field.name: ""})

    def typed(self, field: Field) -> Any:
        if not self.cleaned_data.get(f"{field.name}_not_applicable"):
            return super().typed(field)
        held = self.draft.get(field.name)
        return held if held in _NOT_APPLICABLE_WORDS else NOT_APPLICABLE.render(self.language)


def _widget(field: Field) -> forms.Widget:
    if field.kind is Kind.CHOICE:
        return forms.Select(choices=[("", "—"), *((code, say(label)) for code, label in field.choices.items())])
    if field.kind in (Kind.NUMBER, Kind.COUNT):
        return forms.TextInput({"inputmode": "decimal", "autocomplete": "off"})
    return forms.Textarea({"rows": _ROWS.get(field.name, 2)})
