"""The words for what the entries about model calls hold. See `core.audit_wording`."""

from core.text import Text

KEYS = {"call": Text("Model call"), "purpose": Text("Purpose")}
VALUES: dict[str, dict[str, Text]] = {}
