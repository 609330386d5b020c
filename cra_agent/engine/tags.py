"""Finds action tags in a field's annotation, where they are mixed with free text."""

import re
from collections.abc import Iterator

_TAG = re.compile(r"(?<![\w.])(@[A-Z][\w-]*)(?:\s*=\s*(?:'[^']*'|\"[^\"]*\")|\s*(\())?", re.IGNORECASE)
_PIECE = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|^\s*(?:#|//).*|[(),]""", re.MULTILINE)
_TAKE_LOGIC = ("@IF", "@CALCTEXT", "@CALCDATE")
_MAX_NESTING = 50


def _arguments(annotation: str, start: int) -> tuple[list[str], int]:
    """The arguments that begin at `start`, and where they end. A missing bracket is left for the parser to report."""
    arguments, depth = [], 1
    for piece in _PIECE.finditer(annotation, start):
        depth += {"(": 1, ")": -1}.get(piece[0], 0)
        if depth == 0 or (depth == 1 and piece[0] == ","):
            arguments.append(annotation[start : piece.start()])
            start = piece.end()
        if depth == 0:
            return arguments, start
    return [*arguments, f"({annotation[start:]}"], len(annotation)


def _tags(annotation: str) -> Iterator[tuple[str, list[str]]]:
    position = 0
    while tag := _TAG.search(annotation, position):
        name, position = tag[1].upper(), tag.end()
        arguments: list[str] = []
        if tag[2] and name in _TAKE_LOGIC:
            arguments, position = _arguments(annotation, position)
        yield name, arguments


def tag_formula(annotation: str) -> str:
    """The logic of an @CALCTEXT or @CALCDATE, or "" when there is neither."""
    for name, arguments in _tags(annotation):
        if arguments and name == "@CALCTEXT":
            return ",".join(arguments)
        if arguments and name == "@CALCDATE":
            return f"calcdate({','.join(arguments)})"
    return ""


def tag_condition(annotation: str, *names: str, depth: int = 0) -> str:
    """Logic that is true where one of the tags applies: "true", the conditions of its @IFs, or "" for nowhere."""
    conditions = []
    for name, arguments in _tags(annotation):
        if name in names:
            return "true"
        if name == "@IF" and len(arguments) > 1 and depth < _MAX_NESTING:
            condition, chosen, other, *_ = *arguments, ""
            yes, no = (tag_condition(branch, *names, depth=depth + 1) for branch in (chosen, other))
            if yes or no:
                conditions.append(f"if({condition}\n, {yes or 'false'}, {no or 'false'})")
    return " or ".join(conditions)
