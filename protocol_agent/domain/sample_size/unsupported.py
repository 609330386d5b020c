"""Designs that have no method here. Each is refused with its reason, and never answered with a look-alike."""

import re
import unicodedata
from dataclasses import dataclass

from core.errors import InputError
from core.text import Text


@dataclass(frozen=True)
class Unsupported:
    spellings: str  # a pattern for the name in lower case, without spaces or punctuation
    title: Text
    depends_on: Text


_SURVIVAL, _MARGIN = "(survival|logrank|hazard|timetoevent|cox|生存)", "(noninferior|equivalen|非劣|等效)"
UNSUPPORTED = (
    Unsupported(
        "(?<!un)(?<!non)matched(casecontrol|pairs?casecontrol)|casecontrolmatch|(?<!非)(匹配|配对)的?病例对照",
        Text("a matched case-control study"),
        Text("how alike the exposure is within matched sets"),
    ),
    Unsupported(
        "mcnemar|(?<!un)(paired|matched)(proportion|binary|rate)|配对(率|比例|卡方|二分类)",
        Text("paired proportions"),
        Text("the share of pairs that disagree"),
    ),
    Unsupported(
        "crossover|交叉",
        Text("a crossover trial"),
        Text("the variation within a subject, the periods and the sequences"),
    ),
    Unsupported(
        "repeatedmeasure|longitudinal|mmrm|mixed(model|effect)|重复测量",
        Text("repeated measures"),
        Text("how a subject's measurements are related over time"),
    ),
    Unsupported(
        "ordinal|proportionalodds|等级|有序",
        Text("an ordinal outcome"),
        Text("the share of subjects in every category"),
    ),
    Unsupported(
        "count|poisson|negativebinomial|计数|泊松|负二项",
        Text("a count outcome"),
        Text("the event rates, the time at risk and the overdispersion"),
    ),
    Unsupported(
        f"{_SURVIVAL}.*{_MARGIN}|{_MARGIN}.*{_SURVIVAL}",
        Text("non-inferiority or equivalence of the time to an event"),
        Text("a margin on the hazard ratio"),
    ),
    Unsupported(
        "(two|paired|compar|两).*(auc|roc)|(auc|roc).*(compar|difference|比较)|delong",
        Text("comparing two ROC curves"),
        Text("how the two tests' results are related"),
    ),
    Unsupported(
        "agreement|kappa|blandaltman|reliability|^icc$|一致性",
        Text("an agreement study"),
        Text("the raters, the scale and the agreement expected"),
    ),
    Unsupported(
        "predict|prognosticmodel|预测模型",
        Text("a prediction model"),
        Text("the number of candidate predictors and the fit expected"),
    ),
    Unsupported(
        "stepp?(ed)?wedge|阶梯", Text("a stepped-wedge trial"), Text("the steps, the periods and the trend over time")
    ),
    Unsupported(
        "interim|sequential|adaptive|期中|序贯|适应性",
        Text("a trial with interim analyses"),
        Text("the timing of the analyses and their stopping rules"),
    ),
)


def refusal(name: str) -> InputError:
    letters = re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name[:80]).lower())
    reason = Text("Trialwright has no method for the design “%(design)s”.", design=" ".join(name[:80].split()))
    if known := next((design for design in UNSUPPORTED if re.search(design.spellings, letters)), None):
        reason = Text(
            "%(reason)s The size for %(design)s depends on %(what)s, which no method here takes into account.",
            reason=reason,
            design=known.title,
            what=known.depends_on,
        )
    advice = Text(
        "%(reason)s A statistician's figure can be entered in the protocol with its source, and is marked as not "
        "computed here.",
        reason=reason,
    )
    return InputError(advice, field="design")
