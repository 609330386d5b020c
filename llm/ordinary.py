"""Tells a name from the ordinary word that is spelled the same."""

import re

import rjieba

from llm.shapes import HAN

# Names, and the parts of names, that are also everyday or clinical English. Any other word is taken for a name.
ENGLISH = frozenset(
    """
    an as be by do go he in is it me my no of on or so to up us we ai ma mi pi pa per the and are has his her him she
    you can may will man men ten tan pan ban fan ran run sun sin son die lie tie pen pin bin ben min max long song sang
    hang bang ping ding ring king wing young old new good best little small short strong low high early late day week
    weeks march april june august summer winter spring autumn dawn eve noon north south east west white black brown
    green gray grey blue amber ruby pearl jade ivory olive violet rose lily daisy iris heather hazel holly ginger cherry
    berry bean rice bacon fish lamb bird fox wolf hope faith grace joy love mercy patience chance rich frank mark bill
    pat rob sue ray art drew chase grant miles dean guy earl prince major page price case cash bond bell ball bar book
    box bridge brooks burns bush church close cook cross field fields ford foster gold hall hand head heart hill hood
    house hunt hunter key lane law march marsh mason mills moon moss park parks pool post power powers read reed river
    rivers rock rush sharp snow stone street swift wall walls ward waters watts wells wise wood woods blood bone foot
    pain back chin skin doctor nurse patient subject name first last test sample control normal baby child mother father
    wife husband daughter self friend other home work male female yes true false null von van de der da del la le
    addison alzheimer apgar barrett bayes bland altman bonferroni charlson cochran cohen cox crohn cushing fisher
    friedman glasgow gleason graves hamilton hodgkin holm huntington hy kaplan karnofsky kruskal likert mann meier
    murphy parkinson pearson poisson pugh simon spearman student wallis whitney wilcoxon wilson
    """.split()  # noqa: SIM905
)
# The segmenter's dictionary files these everyday words as people's names.
_CHINESE = frozenset(
    """
    高峰 高明 高能 高达 高燥 文明 文静 安静 安宁 安康 康健 白天 白净 明白 黄连 黄芪 黄芩 黄斑 黄体 陈旧 陈皮 常温 许可
    高血糖 高血脂 高密度 高蛋白 白蛋白 白内障 白带 黄体酮 黄连素 安慰剂 周岁 张力 金标准 马尾 石蜡 石膏 任一 向心性
    """.split()  # noqa: SIM905
)
_CONTEXT = 8
_PROPER_NOUNS = ("nr", "ns", "nt", "nz")
_WITHIN_A_CLAUSE = re.compile(rf"(?<={HAN}|[0-9])(?<![与和跟同给向对由请让问])")


def is_ordinary_chinese(text: str, start: int, end: int) -> bool:
    """Whether the characters are a word, as 周期 is, or only the meeting of two, as 张明 is in 紧张明显."""
    position = max(start - _CONTEXT, 0)
    touched = []
    for word, tag in rjieba.tag(text[position : end + _CONTEXT], False):
        if position < end and position + len(word) > start:
            touched.append((position, word, tag))
        position += len(word)
    begins, word, tag = touched[0]
    if len(touched) == 1 and len(word) > end - start:
        return word in _CHINESE or not tag.startswith("nr")
    if len(touched) == 1:  # the very word: a name where a sentence would put a person
        is_common = word in _CHINESE or not tag.startswith(_PROPER_NOUNS)
        return is_common and _WITHIN_A_CLAUSE.match(text, start) is not None
    # Three characters seldom meet by chance.
    return end - start == 2 and begins < start and all(len(word) > 1 for _, word, _ in touched)
