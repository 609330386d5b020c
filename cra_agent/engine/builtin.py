"""The checks that a data dictionary implies."""

from core.text import Text

BUILTIN_CHECKS: dict[str, Text] = {
    "required": Text("Required value missing"),
    "type": Text("Wrong format"),
    "range": Text("Out of range"),
    "choice": Text("Not among the choices"),
    "hidden": Text("Value in a hidden field"),
    "calculation": Text("Calculation differs"),
    "duplicate": Text("Duplicate row"),
}
