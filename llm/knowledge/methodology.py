"""The methodology articles that ship with the product. The editions of an article have the same sections."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).with_name("articles")
SLUGS = (
    "question",
    "designs",
    "bias",
    "endpoints",
    "randomisation",
    "missing-data",
    "sample-size",
    "diagnostic",
    "reporting",
    "conduct",
)


@dataclass(frozen=True)
class Section:
    number: int
    heading: str
    text: str


@dataclass(frozen=True)
class Article:
    slug: str
    title: str
    sections: tuple[Section, ...]


@cache
def articles(language: str) -> dict[str, Article]:
    return {slug: _article(slug, language) for slug in SLUGS}


def _article(slug: str, language: str) -> Article:
    title, *parts = (FOLDER / language / f"{slug}.md").read_text(encoding="utf-8").split("\n## ")
    sections = (Section(number, *part.strip().split("\n\n", 1)) for number, part in enumerate(parts, 1))
    return Article(slug, title.removeprefix("# ").strip(), tuple(sections))
