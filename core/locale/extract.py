"""Finds the translatable sentences in code and templates. Run as a script, it brings the catalogue up to date."""

import io
from collections.abc import Iterator
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from babel.messages.pofile import read_po, write_po
from django.utils.translation.template import templatize

ROOT = Path(__file__).parents[2]
CATALOGUE = ROOT / "core/locale/zh_Hans/LC_MESSAGES/django.po"
PACKAGES = ("core", "llm", "protocol_agent", "cra_agent")
KEYWORDS = {**DEFAULT_KEYWORDS, "Text": None, "gettext_lazy": None}


def _sources() -> Iterator[str]:
    for package in PACKAGES:
        for path in sorted((ROOT / package).rglob("*.py")):
            yield path.read_text(encoding="utf-8")
    for path in sorted((ROOT / "templates").rglob("*.html")):
        # Django's output keeps the template's indentation, which is not valid Python.
        yield "\n".join(line.strip() for line in templatize(path.read_text(encoding="utf-8")).splitlines())


def sentences() -> Catalog:
    found = Catalog(locale="zh_Hans")
    for source in _sources():
        for _line, message, _comments, context in extract("python", io.BytesIO(source.encode()), KEYWORDS):
            found.add(message, context=context)
    return found


def translations() -> Catalog:
    with CATALOGUE.open("rb") as file:
        return read_po(file)


def save(catalogue: Catalog) -> None:
    text = io.BytesIO()
    write_po(text, catalogue, width=0, omit_header=True, sort_output=True, ignore_obsolete=True)
    header = CATALOGUE.read_bytes().split(b"\n\n")[0].rstrip()
    CATALOGUE.write_bytes(header + b"\n\n" + text.getvalue().rstrip() + b"\n")


if __name__ == "__main__":
    current = translations()
    current.update(sentences(), no_fuzzy_matching=True)
    save(current)
