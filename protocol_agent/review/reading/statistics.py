"""What a text says of hypotheses, significance levels and methods of analysis."""

from protocol_agent.domain.wording.assumptions import assumed
from protocol_agent.domain.wording.letters import folded, pattern
from protocol_agent.review.reading.claims import mentioned, stated

_FRAMEWORKS = pattern(
    r"(?P<non_inferiority><non[- ]?inferior(?:ity)?>|<(?:not inferior|no worse)>|非劣效?|不劣于|不差于)"
    r"|(?P<equivalence><(?:bio)?equivalence>|<(?:is|are) equivalent>|等效(?:性|于|试验|设计|界值))"
    r"|(?P<either><as (?:effective|good|well|safe) as>|(?:疗效|效果)相当)"
    r"|(?P<superiority><superiority>|<superior to>|优效|优于)"
)
_SIDES = pattern(
    r"(?:(?P<one><(?:one|1)[- ](?:sided|tailed)>|单侧(?=检验|显著|~α|~alpha|~\d|~p))"
    r"|<(?:two|2)[- ](?:sided|tailed)>|双侧(?=检验|显著|~α|~alpha|~\d|~p))"
    r"(?!~(?:\d\d(?:\.\d)?~%|confidence|ci>))"
)
_LEVEL = pattern(
    r"(?:<p(?:[- ]values?)?|p值)~(?:\x3c|≤|below|小于)~(0?\.\d{1,4})|<(\d(?:\.\d{1,2})?)% (?:significance )?level"
)
_METHODS = pattern(
    r"(?P<means><t[- ]tests?>|<anc?ova>|<analysis of (?:co)?variance"
    r"|(?<!ized )(?<!ised )(?<!log-)<linear (?:regression|mixed)"
    r"|<mmrm>|<mean difference|t~检验|方差分析|(?<!广义)线性(?:回归|混合)|均[数值]差)"
    r"|(?P<ranks><mann[- ]whitney|<wilcoxon|<kruskal|<spearman|秩和)"
    r"|(?P<shares><chi[- ]?squared?|χ|<fisher'?s? exact|<logistic|<mantel|<mcnemar|<(?:risk|odds) (?:difference|ratio)"
    r"|<clopper|<farrington|<proportions?>|卡方|确切概率|率差|比值比|比例(?!风险))"
    r"|(?P<survival><log[- ]?rank|<cox>|<kaplan|<hazard ratio|<fine[- ](?:and )?gray|<restricted mean"
    r"|生存(?:曲线|分析)|时序检验)"
    r"|(?P<counts><poisson|<negative binomial|<rate ratio|泊松|负二项)"
    r"|(?P<accuracy><specificity>|<roc>|特异[度性])"
)
_FITS = {
    "means": {"continuous"},
    "ranks": {"continuous", "ordinal", "count"},
    "shares": {"binary", "ordinal", "accuracy"},
    "survival": {"time_to_event"},
    "counts": {"count", "binary", "time_to_event"},
    "accuracy": {"accuracy"},
}
_MIGHT_FIT = {"means": {"ordinal", "count"}, "survival": {"binary"}}


def frameworks_in(text: str) -> set[str]:
    """Several where a text allows several, as when superiority is tested after non-inferiority."""
    named = {str(found.lastgroup) for found in mentioned(_FRAMEWORKS, text)}
    if not stated(_FRAMEWORKS, text):
        return set()
    return (named | {"non_inferiority", "equivalence"}) - {"either"} if "either" in named else named


def sides_in(text: str) -> set[int]:
    return {1 if found["one"] else 2 for found in stated(_SIDES, text)}


def alphas_in(text: str) -> set[float]:
    plain = folded(text)
    named = {found.value for found in assumed(plain, 0, len(plain)) if found.name == "alpha"}
    return named or {float(found[1]) if found[1] else float(found[2]) / 100 for found in stated(_LEVEL, text)}


def types_analysed(text: str) -> tuple[set[str], set[str]]:
    """The types of endpoint that the methods named are made for, and those that they are sometimes used on."""
    families = {str(found.lastgroup) for found in mentioned(_METHODS, text)}
    return (
        {kind for family in families for kind in _FITS[family]},
        {kind for family in families for kind in _MIGHT_FIT.get(family, ())},
    )
