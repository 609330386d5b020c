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
from protocol_agent.domain.sample_size.designs import DESIGNS
from protocol_agent.domain.sample_size.inputs import Input
from protocol_agent.domain.sample_size.result import Result

COMMAND = "trialwright sample-size"
SWITCHES = ("--json", "--help")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(Text.verbatim(message))


def main(argv: list[str]) -> int:
    language = "en"
    try:
        options, inputs = _parse(argv)
        language = options.language
        if options.help:
            print(_help([DESIGNS[options.design]] if options.design in DESIGNS else list(DESIGNS.values()), language))
            return 0
        result = compute(find_design(options.design).name, _one_value_each(inputs))
    except InputError as refusal:
        reason = refusal.reason
        if refusal.field == "design":
            reason = Text("%(reason)s See --help for the designs.", reason=reason)
        print(f"{COMMAND}: {reason.render(language)}", file=sys.stderr)
        return 2
    print(json.dumps(result.to_json(language), indent=2) if options.json else _report(result, language))
    return 0


def _parse(argv: list[str]) -> tuple[argparse.Namespace, list[tuple[str, str]]]:
    """Takes out the inputs first: argparse reads -1e-3 as a flag, and only the design knows which flags it takes."""
    inputs, others, words = [], [], list(argv)
    while words:
        word = words.pop(0)
        flag, equals, value = word.partition("=")
        if not flag.startswith("--") or flag in (*SWITCHES, "--language"):
            others.append(word)
            continue
        if not equals and words and not words[0].startswith("--"):
            value = words.pop(0)
        inputs.append((flag.removeprefix("--"), value))
    parser = _Parser(add_help=False)
    parser.add_argument("design", nargs="?")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--language", choices=LANGUAGES, default="en", type=str.lower)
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


def _report(result: Result, language: str) -> str:
    title = DESIGNS[result.design].title
    parts = [
        Text("%(design)s: enrol %(subjects)s", design=title, subjects=describe.headline(result)).render(language),
        *(Text("Warning: %(warning)s", warning=caution.message).render(language) for caution in result.warnings),
        _columns(describe.sizes_table(result, language)),
        _columns(describe.sensitivity_table(result, language)),
        describe.justification(result, language),
    ]
    return "\n\n".join(parts)


def _help(designs: list[Design], language: str) -> str:
    options = [
        ["  --json", Text("Print the result as JSON.").render(language)],
        ["  --language", " | ".join(LANGUAGES)],
    ]
    parts = [f"usage: {COMMAND} DESIGN --INPUT VALUE ... [--json] [--language LANGUAGE]", _columns(options)]
    for design in designs:
        flags = [
            [f"  --{item.name}", _usual_value(item, language), item.help.render(language)] for item in design.inputs
        ]
        parts.append(f"{design.name}: {design.title.render(language)}\n{_columns(flags)}")
    parts.append(f"{COMMAND} two-means --difference 5 --sd 10 --dropout 0.1")
    return "\n\n".join(parts)


def _usual_value(item: Input, language: str) -> str:
    if item.default is None:
        return Text("must be given").render(language)
    others = [str(choice) for choice in item.choices if choice != item.default]
    return " | ".join([Text("%(value)s (default)", value=item.default).render(language), *others])


def _width(cell: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in cell)


def _columns(rows: describe.Rows) -> str:
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)).rstrip()
        for row in rows
    )
