"""The methodology articles that ship with the product. The editions of an article have the same sections."""

from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path

from core.text import LANGUAGES
from llm.knowledge.passages import searched_text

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


def sections(language: str) -> list[tuple[Article, Section]]:
    return [(article, section) for article in articles(language).values() for section in article.sections]


@cache
def editions() -> list[list[str]]:
    """For each language, the text that stands for each section in a search."""
    return [[searched_text(part.heading, part.text) for _, part in sections(language)] for language in LANGUAGES]


def index_terms() -> dict[str, str]:
    """By section, as in "bias/2"."""
    lines = (FOLDER / "index-terms.txt").read_text(encoding="utf-8").splitlines()[1:]
    return dict(line.split(" ", 1) for line in lines)


def keyword_texts() -> list[str]:
    """A section in both languages at once, so that a query may be in either or mix them."""
    terms = index_terms()
    extras = [terms[f"{article.slug}/{part.number}"] for article, part in sections("en")]
    return [". ".join(versions) for versions in zip(*editions(), extras, strict=True)]


@cache
def digest() -> str:
    return sha256(repr(editions()).encode()).hexdigest()
