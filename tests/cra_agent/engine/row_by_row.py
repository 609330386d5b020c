"""A slow, obvious evaluator of logic over number fields, to hold the Polars one against."""

import operator
import re
import statistics
from fractions import Fraction

from cra_agent.engine.syntax import Constant, Reference, parse

BLANK, CODED, UNKNOWN = "blank", "coded", None
COMPARE = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
SUMMARIES = {"min": min, "max": max, "mean": statistics.mean}


def requirement(logic, row):
    return RowByRow(row, strict=True).value(parse(logic))


def branching(logic, row):
    one, other = (RowByRow(row, blank_is_zero=reading).value(parse(logic)) for reading in (False, True))
    return one if one == other else UNKNOWN


class RowByRow:
    def __init__(self, row, strict=False, blank_is_zero=False):
        self.row, self.strict, self.blank_is_zero = row, strict, blank_is_zero

    def value(self, node):
        if isinstance(node, Constant):
            return BLANK if node.value == "" else Fraction(node.value)
        if isinstance(node, Reference):
            return self.cell(self.row[node.field])
        values = [self.value(operand) for operand in node.operands]
        if node.name in ("and", "or"):
            decisive = node.name == "or"
            return decisive if decisive in values else UNKNOWN if UNKNOWN in values else not decisive
        if node.name in ("=", "<>") and node.operands[1] == Constant(""):
            is_field = isinstance(node.operands[0], Reference)
            return UNKNOWN if values[0] is UNKNOWN and not is_field else (values[0] == BLANK) == (node.name == "=")
        if node.name in COMPARE:
            return self.compare(node.name, *values)
        return self.apply(node, values)

    def cell(self, text):
        if text == "UNK":
            return UNKNOWN if self.strict else CODED
        if re.fullmatch(r"-?\d+([.,]\d+)?", text):
            return Fraction(text.replace(",", "."))
        return UNKNOWN if text else BLANK

    def apply(self, node, values):
        if node.name == "()":
            return values[0]
        if node.name == "not":
            return UNKNOWN if values[0] is UNKNOWN else not values[0]
        values = [BLANK if value == CODED else value for value in values]
        if node.name == "if":
            return UNKNOWN if values[0] is UNKNOWN else values[1 if values[0] else 2]
        if UNKNOWN in values:
            return UNKNOWN
        if node.name in SUMMARIES:
            present = [value for value in values if value != BLANK]
            if self.strict and present and BLANK in values:
                return UNKNOWN
            return SUMMARIES[node.name](present) if present else BLANK
        if BLANK in values or (node.signs == ("/",) and values[1] == 0):
            return BLANK
        return abs(values[0]) if node.name == "abs" else ARITHMETIC[node.signs[0]](*values)

    def compare(self, sign, left, right):
        if self.strict:
            return UNKNOWN if {left, right} & {UNKNOWN, BLANK} else COMPARE[sign](left, right)
        if left == CODED and sign == "=":
            return False
        if {left, right} & {UNKNOWN, CODED}:
            return UNKNOWN
        if self.blank_is_zero:
            left, right = (0 if value == BLANK else value for value in (left, right))
        if BLANK in (left, right):
            return sign == "=" and left == right
        return COMPARE[sign](left, right)
