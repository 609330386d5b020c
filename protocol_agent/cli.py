"""`trialwright sample-size`. It starts without Django."""

import argparse
import json
import sys
import unicodedata
from typing import NoReturn

from core.errors import InputError
from core.text import LANGUAGES, Text
from protocol_agent.domain.sample_size import describe
from protocol_agent.domain.sample_size.compute import compute, find_design
from protocol_agent.domain.sample_size.design import Design
from protocol_agent.domain.sample_size.designs import DESIGNS, by_heading
from protocol_agent.domain.sample_size.inputs import Input
from protocol_agent.domain.sample_size.result import Result

COMMAND = "trialwright sample-size"
OPTIONS = ("--json", "--help", "--language", "--outcome", "--source")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(Text.verbatim(message))


def main(argv: list[str]) -> int:
    language = "en"
    try:
        options, inputs = _parse(argv)
        language = options.language
        if options.help:
            print(_help(options.design, language))
            return 0
        result = compute(find_design(options.design).name, _one_value_each(inputs))
    except InputError as refusal:
        reason = refusal.reason
        if refusal.field == "design":
            reason = Text("%(reason)s See --help for the designs.", reason=reason)
        print(f"{COMMAND}: {reason.render(language)}", file=sys.stderr)
        return 2
    full = describe.with_justification(result, language, outcome=options.outcome, source=options.source)
    print(json.dumps(full, indent=2) if options.json else _report(result, full["justification"], language))
    return 0


def _parse(argv: list[str]) -> tuple[argparse.Namespace, list[tuple[str, str]]]:
    """Takes out the inputs first: argparse reads -1e-3 as a flag, and only the design knows which flags it takes."""
    inputs, others, words = [], [], list(argv)
    while words:
        word = words.pop(0)
        flag, equals, value = word.partition("=")
        if not flag.startswith("--") or flag in OPTIONS:
            others.append(word)
            continue
        if not equals and words and not words[0].startswith("--"):
            value = words.pop(0)
        inputs.append((flag.removeprefix("--"), value))
    parser = _Parser(add_help=False)
    parser.add_argument("design", nargs="?")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--language", choices=LANGUAGES, default="en", type=str.lower)
    parser.add_argument("--outcome", default="")
    parser.add_argument("--source", default="")
    parser.add_argument("-h", "--help", action="store_true")
    return parser.parse_args(others), inputs


def _one_value_each(inputs: list[tuple[str, str]]) -> dict[str, str]:
    values: dict[str, str] = {}
    for name, value in inputs:
        if not value.strip():
            raise InputError(Text("--%(name)s has no value.", name=name), field=name)
        if values.setdefault(name, value) != value:
            raise InputError(Text("--%(name)s is given twice, with different values.", name=name), field=name)
    return values


def _report(result: Result, justification: str, language: str) -> str:
    title = DESIGNS[result.design].title
    parts = [
        Text("%(design)s: enrol %(subjects)s", design=title, subjects=describe.headline(result)).render(language),
        *(Text("Warning: %(warning)s", warning=caution.message).render(language) for caution in result.warnings),
        _columns(describe.sizes_table(result, language)),
        _columns(describe.sensitivity_table(result, language)),
        justification,
    ]
    return "\n\n".join(parts)


def _help(design: str | None, language: str) -> str:
    options = {
        "--json": Text("Print the result as JSON."),
        "--language": Text.verbatim(" | ".join(LANGUAGES)),
        "--outcome": Text("The primary outcome's name, for the justification."),
        "--source": Text("Where the assumptions come from, for the justification."),
    }
    parts = [
        f"usage: {COMMAND} DESIGN --INPUT VALUE ... [OPTION ...]",
        _columns([[f"  {flag}", meaning.render(language)] for flag, meaning in options.items()]),
    ]
    if design:
        return "\n\n".join([*parts, _explained(find_design(design), language)])
    for heading, designs in by_heading().items():
        parts.append("\n".join([heading.render(language), *(_in_brief(design, language) for design in designs)]))
    closing = Text(
        "Inputs in brackets are optional, and are shown with their default first. DESIGN --help explains each."
    )
    return "\n\n".join([*parts, closing.render(language), f"{COMMAND} two-means --difference 5 --sd 10 --dropout 0.1"])


def _in_brief(design: Design, language: str) -> str:
    needed = [f"--{item.name} N" for item in design.inputs if item.required]
    optional = [f"[--{item.name} {_usual_values(item)}]" for item in design.inputs if not item.required]
    return f"  {design.name}: {design.title.render(language)}\n      {' '.join(needed)}\n      {' '.join(optional)}"


def _explained(design: Design, language: str) -> str:
    def usual(item: Input) -> str:
        return Text("must be given").render(language) if item.required else f"[{_usual_values(item)}]"

    flags = [[f"  --{item.name}", usual(item), item.help.render(language)] for item in design.inputs]
    return f"{design.name}: {design.title.render(language)}\n{_columns(flags)}"


def _usual_values(item: Input) -> str:
    others = [choice for choice in item.choices if choice != item.default]
    return "|".join(map(str, [item.default, *others])) or "N"


def _width(cell: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in cell)


def _columns(rows: describe.Rows) -> str:
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)).rstrip()
        for row in rows
    )
