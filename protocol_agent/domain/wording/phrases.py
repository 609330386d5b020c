"""Facts that their own wording gives away, with no field named: "a cohort study", "X vs Y", "老年冠心病患者"."""

from collections.abc import Iterator

from protocol_agent.domain.wording.designs import DESIGN, design_kinds
from protocol_agent.domain.wording.letters import pattern, trimmed
from protocol_agent.domain.wording.named import FEATURES, FOLLOW_UP, PRIMARY, STUDY_TYPE, Found
from protocol_agent.domain.wording.numbers import NUMBER, UNIT

_FEATURE = (
    r"(?<!non-)(?<![非不无])(?:<(?:(?:double|single|triple|assessor)[- ](?:blind(?:ed)?|masked)|open[- ]label"
    r"|(?:multi|single)[- ]?cent(?:re|er)|placebo[- ]controlled|parallel[- ]group|non-?inferiority)>"
    r"|[双单三]盲|开放标签|[多单]中心|安慰剂对照|平行对照|非劣效)"
)
_FEATURES = pattern(_FEATURE)
_STUDY = pattern(
    rf"(?:<(?:prospective|retrospective|cluster|pragmatic|matched|pilot)[ ,-]{{1,2}}"
    rf"|(?:前瞻|回顾)性?的?|整群){{0,2}}{DESIGN}"
    rf"(?:[ ,，、]{{0,2}}(?:{DESIGN}|{_FEATURE}|controlled|clinical|对照|临床)){{0,6}}"
    rf"(?:~(?:study|trial|survey|研究|试验|调查))?"
)
_NOT_A_CHOICE = pattern(
    r"(?:<or|<vs\.?|<versus|<than|<after|<before|<of|<from|<at|<since|<validation|或者?|还是|[和与比])(?: an?| the)?~$"
)
_RULED_OUT = pattern(r"(?:<(?:no|never|cannot)>|n't|没有?|无法)[^,，]{0,16}$")
_NOT_A_DESIGN = pattern(r"~(?:or>|vs>|versus>|或|还是|[和与后前时]|is (?:too|not)>|would be too>|太)")
_BARE_WORDS = ("randomising", "randomizing", "randomisation", "randomization", "cohorts", "随机化")

_WORD = r"[a-z\d≥≤\x3c\x3e][a-z\d'/%+.–-]{0,30}"
_STOP = (
    r"(?:in|among|for|of|to|on|at|the|an?|and|or|is|are|was|will|would|can|we|i"
    r"|our|my|that|which|whether|with|versus|vs|against"
    r"|compar[a-z]{1,4}|using|looking|followed|study|trial|rct|over|does|do|it|as|by|from|mainly|where|has|have|be|than"
    r"|(?:reduce|improve|prevent|lower|increase|affect|shorten)s?|test|testing"
    r"|evaluate|want|use|about|receive|get|randomi[sz]ed?)>"
)
_TERM = rf"(?!{_STOP}){_WORD}(?: (?!{_STOP}){_WORD}){{0,5}}"
_PEOPLE = (
    r"(?:patients|adults|children|women|men|infants|neonates|adolescents|people|smokers|survivors|nurses|students)>"
)
_NOT_HAN_TERM = (
    "研究|比较|对比|观察|探讨|评估|评价|纳入|入选|针对|关于|分析|调查|招募|收集"
    "|打算|计划|准备|能否|是否|[我想做在对看是把给，]"
)
_HAN_TERM = rf"(?:(?!{_NOT_HAN_TERM}|治疗|预防|用于|相比|的)[一-鿿a-z\d.%-]){{2,20}}"
_LENGTH = rf"(?:(?:{NUMBER}(?:~(?:-|to|到|至)~{NUMBER})?[ -]?个?半?{UNIT}半?)|半年|a year)"
_PHRASES = [
    pattern(source)
    for source in (
        rf"<(?:in|among|of|enrol|enroll|recruit|include|study|studying) (?:\d{{1,6}} )?"
        rf"(?P<population>(?:(?!{_STOP}){_WORD} ){{0,4}}{_PEOPLE}"
        rf"(?: aged (?:between )?\d{{1,3}} (?:to|and|or) (?:\d{{1,3}}|over|older|above)(?: years)?)?"
        rf"(?: (?:with|aged|over|under|undergoing|after|on|receiving|admitted (?:with|to|for)) (?:an? |the )?{_TERM}"
        rf"(?: (?:and|or|of) {_TERM}(?=[,.]|$))?){{0,3}})",
        rf"(?:研究|纳入|入选|针对|关于|招募|收集|调查|用于|(?<![组院科])做|(?<![存现正])在|对于"
        rf"|(?<![绝相反面核校])对(?![照比于象])|(?<=[药林素片雷刺])治疗)(?:的是|一[个项下]|\d{{1,5}}[例名])?~"
        rf"(?P<population>(?:(?!{_NOT_HAN_TERM})[一-鿿a-z\d≥≤ -]){{2,30}}?"
        rf"(?:患者|病人|患儿|孕妇|产妇|老年人|儿童|新生儿)(?:患者)?)",
        rf"<compar(?:e|es|ing) (?P<intervention>{_TERM}) (?:with|to|against|and) (?P<comparison>{_TERM})",
        rf"(?<![a-z\d'/%+.–一-鿿-])(?P<intervention>{_TERM}) "
        rf"(?:vs\.?|versus|compared (?:with|to)) (?P<comparison>{_TERM})",
        rf"(?:^|(?<=[,， 。:;做究较想看是]))(?P<intervention>{_HAN_TERM})~(?:对比|<vs>\.?)~(?P<comparison>{_HAN_TERM})",
        rf"(?:比较|对比)(?P<intervention>{_HAN_TERM}?)[和与](?P<comparison>{_HAN_TERM})",
        rf"(?:以|用)(?P<comparison>{_HAN_TERM}?)(?:作为|为|作|做)对照",
        r"(?<![非不])(?P<comparison><(?:placebo|sham)(?=[- ]controlled)|安慰剂(?=对照))",
        rf"<follow(?:ed|ing|[- ]?up)?(?: (?:them|everyone|patients|participants|each patient|up|for|of|lasts)){{0,3}} "
        rf"(?P<follow_up>(?:at least |up to )?{_LENGTH})",
        rf"(?P<follow_up>{_LENGTH})(?: of)? follow[- ]?up",
        rf"(?<![月周天年次])随访(?:时间|期)?~(?P<follow_up>(?:至少|[到至]?术后)?~{_LENGTH})(?!一次)",
        rf"(?<!每)(?P<follow_up>{_LENGTH})的随访",
        rf"<(?:with|use) (?P<primary>{_TERM}(?: at {_TERM})?) as (?:the|our) (?:primary|main) (?:end ?point|outcome)",
        rf"<(?:add|with|use|include) (?P<secondary>{_TERM}(?: at {_TERM})?) as an? secondary (?:end ?point|outcome)",
        rf"<(?:add|with|use|include) (?P<safety>{_TERM}(?: at {_TERM})?) as an? safety (?:end ?point|outcome)",
        r"(?:以|增加|加上|再加)(?P<secondary>[^,，。以]{2,40}?)作?为次要(?:研究)?(?:终点|结局)",
        r"(?:以|增加|加上|再加)(?P<safety>[^,，。以]{2,40}?)作?为安全性(?:终点|结局|指标)",
        r"以(?P<primary>[^,，。以]{2,40}?)作?为主要(?:研究)?(?:终点|结局)",
    )
]
_PATHS = {
    "follow_up": FOLLOW_UP,
    "primary": PRIMARY,
    "secondary": "endpoints.secondary",
    "safety": "endpoints.safety",
} | {name: f"pico.{name}" for name in ("population", "intervention", "comparison")}
_NO_POPULATION = pattern(
    rf"(?:(?:these|those|all|some|many|more|most|few|enough|eligible|such|other"
    rf"|control|treated|new|{NUMBER}) ){{0,3}}{_PEOPLE}$"
    r"|.{0,30}(?:遇到|见到|这些|那些|这类|多少|很多|一些|所有|每个|的?对照组|试验组|\d[例名个多])|的"
)
_COUNTING = pattern(r"(?:%|<number|<proportion|<rate|<half|<most|<lots?|<lack|<percent|<total)~$")
_LEFT_OUT = pattern(r"(?:<exclud[a-z]{1,3}|<except|<not|n't|排除|除外|不)[^,，]{0,12}$")
_NO_ARM = pattern(r"[\d.% ]{1,12}$|.{0,40}(?:\d%|<(?:groups?|arms?|sided|tailed)$|两组|组间)")


def phrased(plain: str, start: int, end: int) -> Iterator[Found]:
    """Within one statement."""
    yield from _study_type(plain, start, end)
    for feature in _FEATURES.finditer(plain, start, end):
        yield Found(FEATURES, feature.span(), feature.span())
    for rule in _PHRASES:
        for match in rule.finditer(plain, start, end):
            before = plain[max(match.start() - 24, start) : match.start()]
            if not _LEFT_OUT.search(before) and all(_fits(*part, before) for part in match.groupdict().items()):
                for name in match.groupdict():
                    yield Found(_PATHS[name], trimmed(plain, *match.span(name)), trimmed(plain, *match.span()))


def _fits(name: str, words: str, before: str) -> bool:
    if name == "population":
        return not _NO_POPULATION.match(words) and not _COUNTING.search(before)
    if name == "intervention" and before.endswith((" with ", " in ", " among ")):  # the end of a population
        return False
    if name in ("intervention", "comparison"):
        return not _NO_ARM.match(words) and not design_kinds(words) and not _FEATURES.search(words)
    return not before.endswith(("every ", "每"))


def _study_type(plain: str, start: int, end: int) -> Iterator[Found]:
    for match in _STUDY.finditer(plain, start, end):
        is_weighed = _NOT_A_CHOICE.search(plain, max(match.start() - 16, start), match.start())
        if _RULED_OUT.search(plain, max(match.start() - 24, start), match.start()):
            continue
        if not is_weighed and not _NOT_A_DESIGN.match(plain, match.end(), end) and match[0] not in _BARE_WORDS:
            yield Found(STUDY_TYPE, match.span(), match.span())
