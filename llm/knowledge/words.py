"""Chinese and English text as the terms that a keyword search compares."""

import re
import threading
import unicodedata
from collections import defaultdict
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path

import rjieba
import Stemmer
from bm25s.stopwords import STOPWORDS_EN_PLUS

HAN = r"\u3400-\u9fff"
CONCEPT = "#"  # begins the term that all the names on one line of the glossary share

_PIECE = re.compile(rf"[{HAN}]+|[0-9]+(?:\.[0-9]+)+|[^\W_{HAN}]+")
_HAN = re.compile(f"[{HAN}]")
_BREAK_IN_CHINESE = re.compile(rf"(?<=[{HAN}])\s+(?=[{HAN}])")
_ENGLISH_FILLERS = {
    *STOPWORDS_EN_PLUS,
    *("could", "would", "may", "might", "must", "shall", "please", "tell", "us", "want", "need", "get", "got", "ok"),
    *("something", "anything", "way", "best", "good", "still", "go", "goes", "let", "make", "called", "explain"),
}
# The published Chinese lists drop words such as 严重, 主要 and 安全, which here carry the meaning.
_CHINESE_FILLERS = frozenset(
    """
    的 地 得 了 着 过 吗 呢 吧 啊 呀 么 是 在 有 和 与 及 或 把 被 对 从 到 给 让 为 以 于 而 且 但 就 都 也
    还 又 再 才 很 太 不 没 要 想 能 会 可 该 应 个 些 这 那 哪 我 你 他 她 它 谁 之 其 等 中 上 下 里 时 来
    去 做 用 说 算 请 啥 一 我们 你们 他们 这个 那个 这些 那些 这样 那样 这种 哪些 哪个 哪种 哪里 哪儿 什么 怎么
    怎样 如何 怎么办 怎么样 为什么 多少 是否 是不是 有没有 能不能 能否 可以 应该 应当 需要 还是 或者 以及 如果
    因为 所以 但是 没有 一个 一下 一些 请问 关于 对于 进行 时候 到底 已经
    """.split()  # noqa: SIM905
)
_stemmer = Stemmer.Stemmer("english", 0)
_stemming = threading.Lock()  # a stemmer keeps state between calls


def has_chinese(text: str) -> bool:
    return bool(_HAN.search(text))


def passage_terms(text: str) -> list[str]:
    """Chinese goes in as every pair of characters, so a match never depends on how a passage was segmented."""
    pieces = _pieces(text)
    terms = _concepts(pieces)
    for piece in pieces:
        if has_chinese(piece):
            terms += _pairs(piece) + [word for word in rjieba.cut(piece, False) if len(word) == 1]
        elif piece not in _ENGLISH_FILLERS:
            terms.append(_stem(piece))
    return terms


def query_terms(text: str) -> dict[str, float]:
    """Each term with its weight."""
    pieces = _pieces(text)
    weights = dict.fromkeys(_concepts(pieces), 1.0)
    for piece in pieces:
        if has_chinese(piece):
            weights |= _chinese_query(piece)
        elif piece not in _ENGLISH_FILLERS:
            weights[_stem(piece)] = 1.0
    return weights


def _chinese_query(run: str) -> dict[str, float]:
    words = rjieba.cut(run, False)
    weights: dict[str, float] = {}
    for first, second in pairwise(words):
        if first not in _CHINESE_FILLERS and second not in _CHINESE_FILLERS:
            weights[first[-1] + second[0]] = 0.5
    for word in words:
        if word not in _CHINESE_FILLERS:
            weights |= dict.fromkeys(_pairs(word), 1.0) if len(word) > 1 else {word: 0.3}
    return weights


def _pieces(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", text).casefold()
    return _PIECE.findall(_BREAK_IN_CHINESE.sub("", plain))


def _pairs(run: str) -> list[str]:
    return [first + second for first, second in pairwise(run)]


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    # The stemmer knows -ize and not -ise.
    with _stemming:
        return str(_stemmer.stemWord(re.sub(r"(?<=[a-z]{3}[iy])s(?=(?:e[ds]?|ing|ations?)$)", "z", word)))


def _concepts(pieces: list[str]) -> list[str]:
    pattern, concepts = _glossary()
    return [concept for name in pattern.findall(_spelled(pieces)) for concept in concepts[name]]


def _spelled(pieces: list[str]) -> str:
    """An English name then matches whole words, and a Chinese one any stretch of characters."""
    return "|".join(piece if has_chinese(piece) else f"<{_stem(piece)}>" for piece in pieces)


@cache
def _glossary() -> tuple[re.Pattern[str], dict[str, set[str]]]:
    concepts: dict[str, set[str]] = defaultdict(set)
    for line in Path(__file__).with_name("glossary.txt").read_text(encoding="utf-8").splitlines()[1:]:
        names = line.split(" | ")
        for name in names:
            concepts[_spelled(_pieces(name))].add(CONCEPT + names[0])
    longest_first = sorted(concepts, key=len, reverse=True)
    return re.compile(f"(?=({'|'.join(map(re.escape, longest_first))}))"), concepts
