"""What the name of an endpoint gives away: its type, and whether its event is a harm."""

from protocol_agent.domain.wording.letters import folded, pattern
from protocol_agent.domain.wording.numbers import durations_in

_SURVIVAL = pattern(r"<(?:overall|[a-z]{1,15}[- ]free) survival>|<(?:pfs|dfs|survival rate)>|生存(?:期|时间|率)")
_AT_A_TIME = pattern(r"<rates?>|<at>|\d|率")
_TIME_TO = pattern(r"<time (?:from [a-z ]{1,30} )?(?:to|until)>|至.{1,20}的?时间")
_SHARE = pattern(
    r"<(?:mortality|death|prevalence|incidence of"
    r"|(?:proportion|percentage) of (?:patients|participants|women|men|children)"
    r"|(?:response|remission|cure|recurrence|success|eradication|infection|complication|readmission|pregnancy) rate)>"
    r"|(?:发生|发病|死亡|病死|有效|缓解|治愈|复发|根除|患病|成功|感染|妊娠|达标|再入院)率|(?:患者|参与者|受试者)的?比例"
    r"|死亡$"
)
_CHANGE = pattern(r"<changes? (?:in|from baseline)>|变化[值量]|较基线的?变化|(?:下降|降低)值")
_AMOUNT = pattern(
    r"(?:<(?:scores?|concentration|distance)|评分|得分|浓度|距离|\((?:mmhg|mmol/l|g/l|ml|kg|cm|mm)\))(?: at)?\W{0,9}$"
)
_NOT_AN_AMOUNT = pattern(
    r"(?<![a-z])\d|<(?:with|who|achiev|normal|reach|good|poor|favou?r|improv|worse|rates?>|proportion|auc|area under"
    r"|predict|sensitiv|specific)|达|正常|良|改善|恶化|率|比例|曲线|预测|效能|价值"
)
_CUT_OFF = pattern(
    r"[≥≤\x3c\x3e]|<(?:at least|more than|responders?|any|categor[a-z]{1,4}|grade)>|至少|以上|超过|是否|分级"
)
_ACCURACY = pattern(
    r"<sensitivity,? (?:and )?specificity>|<diagnostic accuracy>|<roc>|(?:灵敏|敏感)[度性][和与及、]特异|诊断准确"
)
_HARM = pattern(
    r"<(?:death|mortality|survival|pfs|dfs|progression|recurrence|relapse|failure|mace|stroke|infarction"
    r"|hospitali[sz]ation|readmission|fracture)>|死亡|生存|进展|复发|失败|不良|卒中|梗死|再入院|骨折"
)
_BENEFIT = pattern(
    r"<(?:recovery|discharge|healing|remission|resolution|improvement|response|clearance|extubation|pregnancy|cure)>"
    r"|恢复|康复|出院|愈合|缓解|改善|转阴|拔管|妊娠|治愈"
)


_BAD_RESULT = pattern(
    r"<(?:mortality|death|recurrence|relapse|readmission|complications?|infection|delirium|nausea|stroke)>"
    r"|死亡|病死|复发|再入院|并发症|感染|谵妄|恶心|卒中"
)
_GOOD_RESULT = pattern(
    r"<(?:response|remission|cure|eradication|success|survival|healing)>|缓解|治愈|根除|成功|有效|生存|愈合"
)
_TURNED = pattern(
    r"<(?:free|freedom|without|no|non|absence|lack|loss|fail|prevent|reduc|avoid|control|clear|recover|resol|detect"
    r"|screen)"
    r"|[无未不免]|失败|预防|减少|降低|控制|清除|恢复|检出|筛查"
)


def possible_types(name: str) -> tuple[str, ...]:
    """The usual reading first, then others that a statistician might choose. Empty where the name does not say."""
    plain = folded(name)
    readings: list[tuple[str, ...]] = []
    if _SURVIVAL.search(plain):
        readings.append(("time_to_event", "binary") if _AT_A_TIME.search(plain) else ("time_to_event",))
    elif _TIME_TO.search(plain):
        readings.append(("time_to_event", "continuous"))
    if _SHARE.search(plain) and not _TIME_TO.search(plain):
        readings.append(("binary", "time_to_event", "count"))
    if (_CHANGE.search(plain) or _is_an_amount(plain)) and not _CUT_OFF.search(plain):
        readings.append(("continuous", "ordinal"))
    if _ACCURACY.search(plain):
        readings.append(("accuracy", "binary"))
    return readings[0] if len(readings) == 1 else ()


def _is_an_amount(plain: str) -> bool:
    for length in durations_in(plain):
        plain = plain.replace(length.words, "")
    return bool(_AMOUNT.search(plain)) and not _NOT_AN_AMOUNT.search(plain)


def more_is_better(name: str) -> bool | None:
    """Of the share of participants who have the endpoint."""
    plain = folded(name)
    is_good, is_bad = bool(_GOOD_RESULT.search(plain)), bool(_BAD_RESULT.search(plain))
    return None if is_good == is_bad or _TURNED.search(plain) else is_good


def event_is_harm(text: str) -> bool | None:
    plain = folded(text)
    is_harm, is_benefit = bool(_HARM.search(plain)), bool(_BENEFIT.search(plain))
    return is_harm if is_harm != is_benefit else None
