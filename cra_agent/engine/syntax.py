"""Parses REDCap logic, the one language of rules, branching and calculations, into a tree."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple, cast

from lark import Lark, Token, Transformer, UnexpectedInput, UnexpectedToken, v_args

from core.text import Text

MAX_LENGTH = 20_000
MAX_DEPTH = 100
SPREADSHEET_ERROR = (
    r"#(NAME\?|NOM\?|NOME\?|NAAM\?|¿NOMBRE\?|VALUE!|WERT!|REF!|NUM!|NULL!|DIV/0!|SPILL!|ERROR!|N/A)|Err:\d+"
)

_GRAMMAR = r"""
?any: all (_OR all)*
?all: comparison (_AND comparison)*
?comparison: sum (COMPARE sum)*
?sum: product (SIGN product)* -> arithmetic
?product: unary (TIMES unary)* -> arithmetic
?unary: power | SIGN unary -> signed | _NOT unary -> negated
?power: atom | atom "^" unary
?atom: NUMBER -> number
     | STRING -> string
     | REFERENCE -> reference
     | TRUTH -> truth
     | NAME "(" (any ("," any)*)? ")" -> call
     | "(" any ")" -> group

_OR.2: /or\b/i | "||"
_AND.2: /and\b/i | "&&"
_NOT.2: /not\b/i | /!(?!=)/
TRUTH.2: /(true|false)\b/i
COMPARE: /<>|!=|<=|>=|==?|<|>/
SIGN: /[-+]/
TIMES: /\*|\/(?!\/)/
NAME: /[a-z_][a-z0-9_.]*/i
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?/i
STRING: /'(\\.|[^'\\])*'|"(\\.|[^"\\])*"|[‘’][^‘’']*[‘’']|[“”][^“”"]*[“”"]/s
REFERENCE: /(\[[^\[\]]+\]){1,3}/
%ignore /\s+/
%ignore /(#|\/\/)[^\r\n]*/
"""
_FIELD = re.compile(r"(?P<name>\w+)\s*(?:\((?P<code>[^()]+)\))?(?::(?P<modifier>[\w:-]+))?")
_SPELLINGS = {"==": "=", "!=": "<>"}


class LogicError(Exception):
    """Logic, or a part of it, that cannot be evaluated."""

    def __init__(self, reason: Text) -> None:
        super().__init__(reason)
        self.reason = reason


class Constant(NamedTuple):
    value: str | float | bool


class Reference(NamedTuple):
    """`[event][field(code):modifier][instance]`. The event and the instance may be smart variables."""

    field: str
    code: str = ""
    event: str = ""
    instance: str = ""
    modifier: str = ""


class SmartVariable(NamedTuple):
    name: str


@dataclass(frozen=True, slots=True)
class Operation:
    """A function call or an operator. A run such as `a + b - c` is one "arithmetic" operation with its `signs`."""

    name: str
    operands: tuple["Node", ...]
    depth: int
    signs: tuple[str, ...] = ()


Node = Constant | Reference | SmartVariable | Operation


def _operation(name: str, *operands: Node, signs: tuple[str, ...] = ()) -> Operation:
    depth = 1 + max([operand.depth for operand in operands if isinstance(operand, Operation)], default=0)
    if depth > MAX_DEPTH:
        raise LogicError(Text("The logic is nested more than %(limit)s levels deep.", limit=MAX_DEPTH))
    return Operation(name, operands, depth, signs)


def _is(node: Node, name: str) -> bool:
    return isinstance(node, Operation) and node.name == name


def _ambiguous(example: str) -> LogicError:
    return LogicError(Text("Logic of the form %(form)s can be read in two ways. Add brackets or “and”.", form=example))


@v_args(inline=True)
class _Builder(Transformer[Token, Node]):
    def any(self, *operands: Node) -> Node:
        return _operation("or", *operands)

    def all(self, *operands: Node) -> Node:
        return _operation("and", *operands)

    def comparison(self, left: Node, sign: Token, right: Node, *more: object) -> Node:
        if more:
            raise _ambiguous("a < b < c")
        if isinstance(left, Operation) and left.name == "not" and not _is(left.operands[0], "()"):
            raise _ambiguous("not a = b")
        return _operation(_SPELLINGS.get(sign, str(sign)), left, right)

    def arithmetic(self, *parts: Node) -> Node:
        if len(parts) == 1:
            return parts[0]
        return _operation("+-*/", *parts[::2], signs=tuple(map(str, parts[1::2])))

    def signed(self, sign: Token, operand: Node) -> Node:
        if _is(operand, "^"):
            raise _ambiguous("-a^b")
        if isinstance(operand, Constant) and isinstance(operand.value, float):
            return Constant(-operand.value) if sign == "-" else operand
        return _operation("+-*/", Constant(0.0), operand, signs=(str(sign),))

    def negated(self, operand: Node) -> Node:
        return _operation("not", operand)

    def power(self, base: Node, exponent: Node) -> Node:
        if _is(exponent, "^"):
            raise _ambiguous("a^b^c")
        return _operation("^", base, exponent)

    def group(self, inner: Node) -> Node:
        return _operation("()", inner)

    def call(self, name: Token, *arguments: Node) -> Node:
        return _operation(name.lower(), *arguments)

    def number(self, token: Token) -> Node:
        if float(token) == float("inf"):
            raise _unexpected(token, token.start_pos)
        return Constant(float(token))

    def truth(self, token: Token) -> Node:
        return Constant(token.lower() == "true")

    def string(self, token: Token) -> Node:
        return Constant(re.sub(r"""\\(['"\\])""", r"\1", token[1:-1]))

    def reference(self, token: Token) -> Node:
        parts = [part.strip() for part in token[1:-1].split("][")]
        if "-" in parts[-1].partition("(")[0].partition(":")[0] and len(parts) == 1:
            return SmartVariable(parts[0].lower())
        names_instance = len(parts) > 1 and re.fullmatch(r"[0-9]{1,9}|\w+-instance", parts[-1], re.IGNORECASE)
        instance = parts.pop().lower() if names_instance else ""
        field = _FIELD.fullmatch(parts.pop())
        if field is None and len(parts) == 1:
            return SmartVariable(token[1:-1].lower())
        if field is None or len(parts) > 1:
            raise _unexpected(token, token.start_pos)
        event = parts[0].lower() if parts else ""
        return Reference(field["name"].lower(), (field["code"] or "").strip(), event, instance, field["modifier"] or "")


def _unexpected(found: str, offset: int | None) -> LogicError:
    position = (offset or 0) + 1
    return LogicError(
        Text("The logic cannot be read at character %(position)s, “%(found)s”.", position=position, found=found[:20])
    )


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="any", parser="lalr", lexer="basic", transformer=_Builder())


@lru_cache(maxsize=4096)
def parse(logic: str) -> Node:
    if len(logic) > MAX_LENGTH:
        raise LogicError(Text("The logic is longer than %(limit)s characters.", limit=MAX_LENGTH))
    if is_lost(logic):
        reason = Text(
            "A spreadsheet replaced this part of the dictionary by %(error)s. Download it from REDCap again.",
            error=logic.strip(),
        )
        raise LogicError(reason)
    try:
        return cast(Node, _parser().parse(logic))
    except UnexpectedInput as error:
        if isinstance(error, UnexpectedToken) and error.token.type == "$END":
            reason = Text(
                "The logic ends too early, at character %(position)s: a value or a closing bracket is missing.",
                position=len(logic.rstrip()),
            )
            raise LogicError(reason) from None
        raise _unexpected(logic[error.pos_in_stream :], error.pos_in_stream) from None


def is_lost(cell: str) -> bool:
    """Whether a spreadsheet took the cell for a formula and left its error there, which would pass for a comment."""
    return re.fullmatch(SPREADSHEET_ERROR, cell.strip()) is not None


def is_empty(logic: str) -> bool:
    """Whether there is nothing but space and comments."""
    if is_lost(logic):
        return False
    return all(line.lstrip().startswith(("#", "//")) or not line.strip() for line in logic.splitlines())


def ungrouped(node: Node) -> Node:
    return ungrouped(node.operands[0]) if isinstance(node, Operation) and node.name == "()" else node


def references(node: Node) -> Iterator[Reference]:
    if isinstance(node, Reference):
        yield node
    elif isinstance(node, Operation):
        for operand in node.operands:
            yield from references(operand)
