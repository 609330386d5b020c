"""Values given after the name of their field: "人群：…", "the primary endpoint is …", "随访改成…"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from protocol_agent.domain.wording.corrections import BECOMES
from protocol_agent.domain.wording.designs import design_kinds
from protocol_agent.domain.wording.letters import Span, pattern, sentences, trimmed
from protocol_agent.domain.wording.numbers import durations_in
from protocol_agent.domain.wording.statements import is_of_others, is_question, is_unsettled

QUESTION = "scientific_question.content"
PRIMARY = "endpoints.primary"
FOLLOW_UP = "endpoints.follow_up"
STUDY_TYPE = "study_design.study_type"
FEATURES = "study_design.design_features"
LISTS = (PRIMARY, FEATURES, "endpoints.secondary", "endpoints.safety", "endpoints.confounders")
_LONGEST_VALUE = 1000


class Found(NamedTuple):
    path: str
    value: Span
    quote: Span


_END_POINT = "(?:end[- ]?point|outcome)s?(?: measures?)?"
_MEASURE = "(?:mortality|survival|death|change|score|incidence|recurrence|remission|readmission)>"
_NOT_A_MEASURE = "[a-z]{2,12}ed|is|was|will|would|may|can|could|should|must|needs?|has|of|for|not|to|and|or"
_NAMES = {
    QUESTION: "(?:research|scientific|study) question|(?:科学|研究)问题",
    PRIMARY: rf"(?:co-?)?(?:primary|main) (?:efficacy )?{_END_POINT}"
    rf"|主要(?:研究|疗效|观察|评价)?(?:终点|结局|指标)(?:指标)?",
    "endpoints.secondary": rf"secondary (?:efficacy )?{_END_POINT}"
    rf"|次要(?:研究|疗效|观察|评价)?(?:终点|结局|指标)(?:指标)?",
    "endpoints.safety": rf"safety {_END_POINT}|安全性(?:终点|结局|指标)(?:指标)?",
    "endpoints.confounders": "confounders?|confounding factors|covariates|混杂(?:因素|变量)|协变量",
    FOLLOW_UP: "follow[- ]?up(?: period| time| duration)?|随访(?:时间|时长|期限?)?",
    "pico.population": "(?:study |target )?population|(?:研究|目标|纳入)(?:人群|对象)|(?<![一-鿿])人群",
    "pico.intervention": "intervention|exposure|干预(?:措施|方式)?|暴露(?:因素)?",
    "pico.comparison": "comparator|comparison(?: group)?|control (?:group|arm)"
    "|(?<!随机)(?<!病例)(?<!安慰剂)对照(?:组|措施)?",
    "pico.outcome": "outcomes?(?: of interest)?|结局(?:指标)?",
    FEATURES: "design features|设计(?:特征|要点)",
    "study_design.details": "design details|设计细节",
    STUDY_TYPE: "study (?:type|design)|design|研究(?:类型|设计)|设计类型",
}
# Too common as words to name a field without a colon.
_LABELS = {
    QUESTION: "question",
    "pico.population": "p|patients|participants|对象",
    "pico.intervention": "i|试验组",
    "pico.comparison": "c|controls?",
    "pico.outcome": "o",
    PRIMARY: "primary",
    "endpoints.secondary": "secondary",
    "endpoints.safety": "safety|安全性",
    STUDY_TYPE: "设计",
    "topic_evaluation.feasibility": "feasibility|可行性",
    "topic_evaluation.novelty": "novelty|创新[性点]",
    "topic_evaluation.significance": "(?:clinical )?significance|(?:临床|研究)?意义|重要性",
    "topic_evaluation.summary": "overall assessment|(?:总体|综合)评[价估]",
    "sample_size.rationale": "source of (?:the )?assumptions|参数(?:来源|依据)",
}
_OTHER_CUES = {
    PRIMARY: r"主要(?:想|是)?(?:看看?|观察|关注)(?!指标|终点)的?是?|<(?:mainly|primarily) (?:looking|look) at"
    r"|<looking (?:mainly|primarily) at"
    # As in a note: "…, primary outcome 28-day mortality".
    rf"|(?<=[,，;] )primary {_END_POINT}(?= (?:[a-z\d-]{{1,20}} ){{0,3}}{_MEASURE})(?! (?:{_NOT_A_MEASURE})>)"
    r"|(?<=[,，;])主要(?:终点|结局)(?=\d{1,3}~个?[天周月年][一-鿿]{1,10}率)",
    "endpoints.secondary": "(?:次要|其次)(?:看|观察|关注)(?!指标|终点)",
    "endpoints.safety": r"安全性(?:方面|上)?(?:主要)?(?:看|观察|关注|监测|记录)"
    r"|<for safety,? we(?:'ll| will)? (?:record|monitor|track)",
    "endpoints.confounders": r"<(?:adjust|adjusting|adjusted|controlling|(?:will|to|we|'ll) control) for>"
    r"|(?<![不无])(?:需要?|要|会)校正",
    "pico.intervention": r"(?:试验|实验|治疗|干预)组(?:给予|接受|采用|使用|服用|[给用做])"
    r"|<(?:intervention|treatment|experimental) (?:group|arm) (?:will )?(?:receives?|gets?)>",
    "pico.comparison": r"对照组只?(?:给予|接受|服用|[给做])"
    r"|<(?:controls|control (?:group|arm)) (?:will )?(?:receives?|gets?)>",
    "topic_evaluation.novelty": "创新[点性](?:在于|是)",
}
_IS = (
    r"(?: (?:is|are|will be|should be|includes?|will include)(?: now| actually)?>"
    rf"|~(?:就|还|仍)?(?:{BECOMES}|应该是|定为|设为|包括|选择|选用|采用|使用|而是|[是为用选](?![了于否])))"
)
_CHANGE = r"<(?:change|switch|set|update|extend|shorten|replace) (?:the |our |my )?"
_LEADS = [*_NAMES, *_OTHER_CUES]
_CUE = pattern(
    "|".join(
        [rf"({_CHANGE}(?:{name}) (?:to|with)>|(?:<|(?![a-z]))(?:{name}){_IS})" for name in _NAMES.values()]
        + [f"({cue})" for cue in _OTHER_CUES.values()]
    )
)
_LABELLED = [*_NAMES, *_LABELS]
_LABEL = pattern(
    r"(?:(?:^|(?<=[\n;。,，.:]))[ *•#-]{0,5}(?:\d[.)、] ?)?(?:my |our |the |我们?的)?|(?<= )(?=[pico]:|[一-鿿]))(?:"
    + "|".join(f"({name})" for name in (*_NAMES.values(), *_LABELS.values()))
    + r")(?: ?\([^()\n]{1,15}\))?(?: is| are|是|为)?[* ]{0,3}:(?!\d{1,2}>:)"
)
_LINE_END = pattern(r"\n(?! ?(?:[-*•]|\d[.)、]))")
_BREAK = pattern(
    r"[(\[]|[)\]]|，|,(?!\d{3})| (?:and|but) (?=(?:we|i|the [a-z -]{1,25} (?:is|are|will))>)| (?:because|since|so)>"
)
_GOES_ON = pattern(
    r" ?(?:(?:aged|not|who|measured|assessed|defined|at|within|excluding|given|once|twice)>"
    r"|\d|每[日天周]|不超过|年龄|排除|定义为|即)"
)
_NEW_THOUGHT = pattern(
    r" ?(?:and )?(?:(?:we|i|it|but|so|which|then|please|thanks|with|using|follow|followed)>"
    r"|[a-z -]{1,30} (?:is|are|will)>)"
    r"|[^,，]{0,12}(?:我|是|随访|需要|打算|计划|然后|另外|请|谢)"
)
_ITEM_BREAK = pattern(
    r"[(\[]|[)\]]|[，、;\n](?: ?(?:[-*•]|\d[.)、](?!\d)))?|,(?!\d{3})(?: and>)?| and (?!vomiting)"
    r"|以及|(?<![饱总中缓温])和|(?<![涉累普])及(?![时其格])"
)
_BULLET = pattern(r"[-*•] |\d[.)、](?!\d)")
_COMPOSITE = pattern("composite|复合|组成")
_FILLER = pattern(r"(?:等等?|[吧了啊呀哦]|就行|就好|即可| etc| instead| please| now)$")
_REFUSAL = pattern(r"(?:<not|n't|<never|<no need to|<cannot) (?:[a-z]{1,5} )?$|(?:不|不要|别|不用)把?$")
_LEAD_IN = pattern(r"(?:[,， ]{1,2}(?:and |while |with )?(?:the |our |my )?|[,，][一-鿿]{1,3})$")
_NO_VALUE = pattern(
    r"(?:measured|assessed|given|delivered|collected|recorded|an? (?:problem|concern|issue))>"
    r"|我|一?个大?问题|在.{0,20}(?:进行|测量|评估)"
    r"|(?:(?:fine|ok|okay|good|right|correct|wrong|settled|done|clear|confirmed"
    r"|ready|important|hard|difficult|missing|too|very"
    r"|not(?! applicable)|still|already|what|that|this|it|the same|as|unchanged"
    r"|going|complete|key|expected|below|above)>"
    r"|[你您]|情况|对的|错的|这[个样些]|那[个样些]|不是|一下|很|重点|关键|必须)|[^a-z一-鿿]{0,20}$|.{0,20}(?:%|率为)$"
)


def labelled(plain: str) -> Iterator[Found]:
    """What follows a name and a colon, to the end of its line or the next label."""
    marks = list(_LABEL.finditer(plain))
    reports = [span for span in sentences(plain) if marks and is_of_others(plain[span[0] : span[1]].partition(":")[0])]
    for mark, following in zip(marks, [*marks[1:], None], strict=False):
        if reports and reports[0][0] <= mark.start():  # labels after a citation describe the cited study
            return
        path = _LABELLED[(mark.lastindex or 0) - 1]
        start, end = trimmed(plain, mark.end(), following.start() if following else len(plain))
        if line_end := _LINE_END.search(plain, start, end):
            end = line_end.start()
        if not path.startswith("topic_evaluation") and "\n" not in plain[start:end]:
            end = start + _first_sentence(plain[start:end], through_semicolons=path in LISTS)
        if path == QUESTION and plain[end : end + 1] == "?":
            end += 1
        is_asked = is_question(plain[start : end + 1]) and path != QUESTION
        if not is_asked and not is_unsettled(plain[start:end]):
            yield from _values(plain, path, mark.start(mark.lastindex or 0), (start, end))


def named(plain: str, start: int, end: int) -> Iterator[Found]:
    """Within one statement."""
    cues = list(_CUE.finditer(plain, start, end))
    for cue, following in zip(cues, [*cues[1:], None], strict=False):
        path = _LEADS[(cue.lastindex or 0) - 1]
        first, last = trimmed(plain, cue.end(), end)
        if following and last > following.start():
            last = _before_cue(plain, first, following.start())
        last = last if path == QUESTION else _value_end(plain, path, first, last)
        is_refused = _REFUSAL.search(plain, max(cue.start() - 12, start), cue.start())
        if not is_refused and (path == QUESTION or not _NO_VALUE.match(plain, first, last)):
            yield from _values(plain, path, cue.start(), (first, last))


def _before_cue(plain: str, start: int, end: int) -> int:
    lead_in = _LEAD_IN.search(plain, max(end - 14, start), end)
    return lead_in.start() if lead_in else max(start, end)


def _first_sentence(words: str, *, through_semicolons: bool) -> int:
    ends = (end for _, end in sentences(words) if not (through_semicolons and words[end - 1] == ";"))
    return next(ends, len(words))


def _outside_brackets(rule: re.Pattern[str], plain: str, start: int, end: int) -> Iterator[re.Match[str]]:
    depth = 0
    for mark in rule.finditer(plain, start, end):
        if mark[0] in "([":
            depth += 1
        elif mark[0] in ")]":
            depth = max(depth - 1, 0)
        elif not depth:
            yield mark


def _value_end(plain: str, path: str, start: int, end: int) -> int:
    is_series = (path in LISTS and path != PRIMARY) or bool(_COMPOSITE.search(plain, start, end))
    for mark in _outside_brackets(_BREAK, plain, start, end):
        if mark[0] not in ",，" or _NEW_THOUGHT.match(plain, mark.end(), end):
            return mark.start()
        if not is_series and not _GOES_ON.match(plain, mark.end(), end):
            return mark.start()
    return end


def _values(plain: str, path: str, cue: int, span: Span) -> Iterator[Found]:
    start, end = span
    words = plain[start:end]
    if len(words) > _LONGEST_VALUE or (path == FOLLOW_UP and not durations_in(words)):
        return
    if path == STUDY_TYPE and not design_kinds(words) and ":" not in plain[cue:start]:
        return
    is_several = path in LISTS and (path != PRIMARY or "\n" in words) and not _COMPOSITE.search(words)
    edges = [
        start,
        *(edge for m in _outside_brackets(_ITEM_BREAK, plain, start, end) if is_several for edge in m.span()),
        end,
    ]
    for item_start, item_end in zip(edges[::2], edges[1::2], strict=True):
        bullet = _BULLET.match(plain, item_start, item_end)
        first, last = trimmed(plain, bullet.end() if bullet else item_start, item_end)
        if filler := _FILLER.search(plain, first, last):
            first, last = trimmed(plain, first, filler.start())
        if path == QUESTION and plain[last : last + 1] == "?":
            last += 1
        if first < last:
            yield Found(path, (first, last), (cue, max(last, end)))
