"""What the design's own words settle of its typed fields: after "double-blind", blinding needs no second answer."""

from collections.abc import Mapping

from protocol_agent.domain.fields import Data
from protocol_agent.domain.wording.corrections import affirmed
from protocol_agent.domain.wording.letters import folded, pattern, sentences

_NOT = r"(?<!non-|not )(?<![非不未无])"
_CHOICES = {
    # "Single-blind" and "blinded assessors" do not say whether the participant knows, so they are asked about.
    "blinding": {
        "open": r"<open[- ]label|开放(?:标签|性?(?:试验|研究|随机))|(?<!\w)开放(?!\w)",
        "double": rf"{_NOT}(?:<double[- ]blind|双盲)",
    },
    "framework": {
        "superiority": rf"{_NOT}(?:<superiority|优效)",
        "non_inferiority": r"<non[- ]?inferiority|非劣",
        "equivalence": rf"{_NOT}(?:<equivalence|等效)",
    },
    "time_direction": {
        "prospective": r"<prospective|前瞻",
        "retrospective": r"<retrospective|回顾性",
        "both": r"<ambi(?:spective|directional)|双向",
    },
}
_SPELLINGS = {name: {key: pattern(words) for key, words in choices.items()} for name, choices in _CHOICES.items()}
_RATIO = pattern(r"(?<![\d.:])[1-9](?:~[:∶]~[1-9]){1,7}(?![\d:]|\.\d)")
_ALLOCATES = pattern(r"<allocat|<randomi[sz]|随机|分配")


def design_words(design: Data) -> str:
    """The study type and the features, without what they rule out. The details are too free to be read by rule."""
    return folded(affirmed("\n".join([design.get("study_type") or "", *(design.get("design_features") or ())])))


def stated(design: Data) -> Mapping[str, str]:
    """By field name. Words that allow two readings settle nothing."""
    words = design_words(design)
    found = {
        name: {choice for choice, spelling in spellings.items() if spelling.search(words)}
        for name, spellings in _SPELLINGS.items()
    }
    found["allocation_ratio"] = {
        ratio.replace(" ", "").replace("∶", ":")
        for start, end in sentences(words)
        if _ALLOCATES.search(words[start:end])
        for ratio in _RATIO.findall(words[start:end])
    }
    # An unequal ratio in free words does not say which arm is the larger.
    if any(len(set(ratio.split(":"))) > 1 for ratio in found["allocation_ratio"]):
        del found["allocation_ratio"]
    return {name: values.pop() for name, values in found.items() if len(values) == 1}
