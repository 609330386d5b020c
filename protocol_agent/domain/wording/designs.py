"""The kinds of study that a text names."""

from protocol_agent.domain.wording.letters import folded, pattern

_NOT_RANDOMISED = (
    r"<(?:non|not|un|quasi|pseudo)[- ]?randomi[sz]ed(?: controlled)?|<quasi[- ]?experimental|<non-?rct"
    r"|<(?:no|without) randomi[sz]ation|[非不未半准]随机(?:对照|分组|化)?|[类准]实验"
)
_SPELLINGS = {
    "non_randomised": _NOT_RANDOMISED,
    "randomised": r"<rcts?|<(?<!mendelian )randomi[sz](?:ed?|ing|ation)(?: controlled)?"
    r"|<random(?:ly)? (?:allocat|assign)[a-z]{0,4}"
    r"|(?<!孟德尔)随机(?:对照|分组|分配|分为|分成|化"
    r"|(?=[、,， ]{0,2}(?:双盲|单盲|开放|安慰剂|平行|交叉|多中心|试验|临床)))",
    "case_control": r"<(?:nested )?case[-– ]?control(?:led)?|(?:巢式)?病例[-–— ]?对照",
    "cohort": r"<cohorts?|队列",
    "cross_sectional": r"<cross[- ]?sectional(?! area| imag)|<prevalence (?:survey|study)"
    r"|横断面|横截面(?!积)|现况(?:调查|研究)",
    "diagnostic": r"<diagnostic (?:test )?(?:accuracy|study|trial)|诊断性?(?:试验|准确性|研究)",
    "single_arm": r"<(?:single|one)[- ](?:arm|group)|单臂|单组(?:试验|研究|目标值)",
    "crossover": r"<cross-?over(?= (?:trial|study|design|rct|random))|交叉(?:试验|设计|对照|研究)",
    "before_after": r"<before[- ](?:and[- ])?after(?= (?:study|design))|<pre-?post|(?:自身)?前后对照",
    "case_series": r"<case (?:series|report(?! form))|病例系列|病例报告(?!表)",
    "systematic_review": r"<systematic review|<meta[- ]?analysis|系统(?:评价|综述)|meta ?分析|荟萃分析",
    "qualitative": r"<qualitative (?:study|research|interviews?)|[质定]性研究",
}
DESIGN = "(?:(?:" + "|".join(_SPELLINGS.values()) + ")(?:(?![a-z])|(?<![a-z])))"
_KINDS = pattern("|".join(f"(?P<{kind}>{spellings})" for kind, spellings in _SPELLINGS.items()))


def design_kinds(text: str) -> set[str]:
    """Rejected designs count too: pass the text through `affirmed` to leave them out."""
    return {match.lastgroup for match in _KINDS.finditer(folded(text)) if match.lastgroup}
