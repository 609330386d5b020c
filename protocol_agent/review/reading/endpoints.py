"""What the name of an endpoint gives away: its type, and whether its event is a harm."""

from protocol_agent.domain.wording.letters import folded, pattern

_SURVIVAL = pattern(r"<(?:overall|[a-z]{1,15}[- ]free) survival>|<(?:pfs|dfs)>|生存(?:期|时间)")
_AT_A_TIME = pattern(r"<rates?>|<at>|\d|率")
_TIME_TO = pattern(r"<time (?:from [a-z ]{1,30} )?(?:to|until)>|至.{1,20}的?时间")
_SHARE = pattern(
    r"<(?:mortality|prevalence|incidence of|(?:proportion|percentage) of (?:patients|participants|women|men|children)"
    r"|(?:response|remission|cure|recurrence|success|eradication|infection|complication|readmission|pregnancy) rate)>"
    r"|(?:发生|发病|死亡|病死|有效|缓解|治愈|复发|根除|患病|成功|感染|妊娠|达标|再入院)率|(?:患者|参与者|受试者)的?比例"
)
_CHANGE = pattern(r"<changes? (?:in|from baseline)>|变化[值量]|较基线的?变化|(?:下降|降低)值")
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


def possible_types(name: str) -> tuple[str, ...]:
    """The usual reading first, then others that a statistician might choose. Empty where the name does not say."""
    plain = folded(name)
    readings: list[tuple[str, ...]] = []
    if _SURVIVAL.search(plain):
        readings.append(("time_to_event", "binary") if _AT_A_TIME.search(plain) else ("time_to_event",))
    elif _TIME_TO.search(plain):
        readings.append(("time_to_event", "continuous"))
    if _SHARE.search(plain):
        readings.append(("binary", "time_to_event", "count"))
    if _CHANGE.search(plain) and not _CUT_OFF.search(plain):
        readings.append(("continuous", "ordinal"))
    if _ACCURACY.search(plain):
        readings.append(("accuracy", "binary"))
    return readings[0] if len(readings) == 1 else ()


def event_is_harm(text: str) -> bool | None:
    plain = folded(text)
    is_harm, is_benefit = bool(_HARM.search(plain)), bool(_BENEFIT.search(plain))
    return is_harm if is_harm != is_benefit else None
