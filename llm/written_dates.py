"""The days that a text names, in the ways that people write them."""

import re
from collections.abc import Iterator

Day = tuple[int, int, int]

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_YEAR, _MONTH, _DAY = r"(?P<y>(?:19|20)\d\d)", r"(?P<m>\d\d?)", r"(?P<d>\d\d?)"
_NAMED = rf"(?P<m>{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_WAYS = [
    re.compile(rf"(?<!\d){way}(?!\d)", re.ASCII | re.IGNORECASE)
    for way in (
        rf"{_YEAR} ?[-/.年] ?{_MONTH} ?[-/.月] ?{_DAY}[日号]?",
        rf"{_YEAR}(?P<m>\d\d)(?P<d>\d\d)",
        rf"{_DAY}[-/.]{_MONTH}[-/.]{_YEAR}",
        rf"{_MONTH}[-/.]{_DAY}[-/.]{_YEAR}",
        rf"{_DAY}(?:st|nd|rd|th)?(?: of)?[ -]?{_NAMED},?[ -]?{_YEAR}",
        rf"\b{_NAMED} {_DAY}(?:st|nd|rd|th)?,? {_YEAR}",
    )
]
_STORED = re.compile(r"(\d{4})-(\d\d)-(\d\d)(?: [\d:]{5,8})?", re.ASCII)


def stored(value: str) -> Day | None:
    """The day of a date or a date and time, as REDCap stores them."""
    match = _STORED.fullmatch(value)
    return (int(match[1]), int(match[2]), int(match[3])) if match else None


def find(text: str) -> Iterator[tuple[int, int, Day]]:
    """A date that can be read in two ways comes twice."""
    for way in _WAYS:
        for match in way.finditer(text):
            month = int(match["m"]) if match["m"].isdigit() else _MONTHS.index(match["m"].lower()) + 1
            yield *match.span(), (int(match["y"]), month, int(match["d"]))
