"""A first set-up, from the dictionary's names and labels, for a person to accept or correct."""

from typing import Any

from cra_agent.engine.design import Design, Field
from cra_agent.engine.guessed_visits import guess_schedule
from cra_agent.engine.inputs import Answer
from cra_agent.engine.setup import Setup
from cra_agent.engine.vocabulary import Words, codes_saying, is_date, no_codes, plain, says, yes_codes

_LEAVING = r"withdr[ae]w|\bwithd\b|drop ?out|dropped out|discontinu|early termin|退出|脱落|提前终止|中止"
_NOT_THE_STUDY = r"drug|treatment|medication|therapy|dos(e|ing)|sample|alcohol|symptom|药|治疗|样本"
_SCREEN_FAILURE = r"screen(ing)? ?fail|failed screening|筛选失败|筛败"
_ADVERSE = r"adverse|\bs?aes?\b|不良事件|不良反应"

_CONSENT = Words(
    (r"consent|\bicf\b|\brficdtc\b|知情同意|签署知情",),
    rf"{_LEAVING}|re ?consent|version|approv|expir|revok|investigator|witness|撤回|版本|再次|重新|研究者|见证",
)
_BIRTH = Words((r"birth|\bdob\b|\bbrthd|出生|生日",), r"baby|child|infant|mother|father|partner|deliver|婴|新生儿|分娩")
_ENROLMENT = Words(
    (r"randomi[sz]|\brand\b|随机(?!血|尿)", r"enrol|入组", r"inclusion date|date of inclusion|registration|纳入|登记"),
    r"planned|expected|previous|prior|other|计划|预计|其他",
)
_ENROLLED = Words(
    (r"randomi[sz]ed|是否.{0,4}随机|已随机", r"enroll?ed|是否.{0,4}入组|已入组"),
    r"other|previous|prior|eligib|willing|agree|其他|其它|曾|既往|符合|同意",
)
_ELIGIBLE = Words(
    (
        r"\beligible\b|meets? (all )?(the )?(eligibility|inclusion and exclusion)"
        r"|符合.{0,6}(入排|入组|入选.*排除)|筛选(是否)?(合格|成功)",
    ),
    r"not eligible|不符合",
)
_WITHDRAWAL = Words((_LEAVING,), _NOT_THE_STUDY)
_END_OF_STUDY = Words(
    (
        r"end of (the )?(study|trial)|\beos\b|off study|disposition|(study|trial) (exit|end|completion)"
        r"|(研究|试验)(结束|完成)|结束(研究|试验)",
    ),
)
_REASON = r"reas|why|原因"
_AE_TERM = Words(
    (r"term|verbatim|名称", r"descri|diagnos|描述", _ADVERSE), r"number|\bno\b|\bid\b|other|comment|编号|序号|其他|备注"
)
_AE_DATES = {
    "onset": Words((r"onset|start|began|\baestd|开始|发生",), r"drug|treatment|hospital|admi|药|治疗|住院"),
    "end": Words((r"\bend|resol|stop|\baeend|结束|缓解|转归",), r"drug|treatment|hospital|admi|药|治疗|住院"),
    "aware_at": Words((r"aware|learn|knowledge|获知|知悉|得知",), r"sponsor|申办"),
    "reported_at": Words((r"report|notif|上报|报告",), r"aware|follow ?up|获知|随访"),
}
_AE_CHOICES = {
    "severity": Words((r"severity|grade|intensity|ctcae|\baesev\b|严重程度|分级|级别",)),
    "causality": Words((r"causal|relat|attribut|\baerel\b|因果|关系|相关",)),
    "outcome": Words((r"outcome|\baeout\b|转归|结局",)),
}
_SERIOUS = Words((r"serious|\bsae\b|\baeser\b|严重不良|是否严重",), r"report|criteri|上报|报告|标准")


def guess_setup(design: Design) -> Setup:
    """It always fits the dictionary. A part for which nothing stands out is left empty."""
    events = _adverse_event_fields(design)
    fields = [field for field in design.fields[1:] if field not in events]
    dates = [field for field in fields if is_date(field)]
    questions = [field for field in fields if field.choices]
    guessed = {
        "consent_date": _CONSENT.name_in(dates) or _only_date_on(_CONSENT, dates, design),
        "birth_date": _BIRTH.name_in(dates),
        "enrolled": _yes_to(_ENROLLED, questions),
        "enrolment_date": _ENROLMENT.name_in(dates),
        "screen_failure": _screen_failure(fields),
        "visit_not_done": _visit_not_done(questions),
        "adverse_events": _adverse_events(events),
        **_leaving(fields),
    }
    return Setup.model_validate(guessed | guess_schedule(design, Setup.model_validate(guessed)))


def _only_date_on(form_words: Words, dates: list[Field], design: Design) -> str:
    def is_on_it(field: Field) -> bool:
        names = field.form, design.form_labels.get(field.form, "")
        return says(form_words.wanted[0], *names) and not says(form_words.unless, *names, field.label)

    found = [field.name for field in dates if is_on_it(field) and not _BIRTH.find([field])]
    return found[0] if len(found) == 1 else ""


def _answer(field: Field | None, codes: list[str]) -> Answer | None:
    return Answer(field=field.name, codes=tuple(codes)) if field and codes else None


def _yes_to(words: Words, fields: list[Field]) -> Answer | None:
    field = words.find(filter(yes_codes, fields))
    return _answer(field, yes_codes(field)) if field else None


def _no_to(words: Words, fields: list[Field]) -> Answer | None:
    field = words.find(filter(no_codes, fields))
    return _answer(field, no_codes(field)) if field else None


def _screen_failure(fields: list[Field]) -> Answer | None:
    words = Words((_SCREEN_FAILURE,), _REASON)
    status = next((field for field in fields if codes_saying(_SCREEN_FAILURE, field)), None)
    return (
        _yes_to(words, fields)
        or (status and _answer(status, codes_saying(_SCREEN_FAILURE, status)))
        or _answer(words.find(field for field in fields if field.type == "calc"), ["1"])
        or _no_to(_ELIGIBLE, fields)
    )


def _visit_not_done(questions: list[Field]) -> Answer | None:
    done = r"visit (was )?(done|performed|completed|conducted|take place|attended)|attend(ed)? (the|this) visit"
    missed = Words((r"visit (was )?(not done|missed)|missed (the )?visit|访视未(做|进行)",))
    return _yes_to(missed, questions) or _no_to(Words((rf"{done}|是否(进行|完成)了?(本次)?(访视|随访)",)), questions)


def _leaving(fields: list[Field]) -> dict[str, Any]:
    dates = [field for field in fields if is_date(field)]
    reasons = [field for field in fields if says(_REASON, field.label, field.name) and field.type != "descriptive"]
    others = [field for field in fields if field not in reasons]
    date, withdrawn = _WITHDRAWAL.name_in(dates), _yes_to(_WITHDRAWAL, others)
    statuses = (field for field in others if codes_saying(r"^complete|完成", field) and codes_saying(_LEAVING, field))
    if status := next((field for field in statuses if not says(_NOT_THE_STUDY, field.label)), None):
        withdrawn = _answer(status, codes_saying(rf"{_LEAVING}|\blost\b|death|died|失访|死亡", status))
    # An end-of-study date is also given for those who complete, so it needs the answer beside it.
    if withdrawn and not date:
        form = next(field.form for field in fields if field.name == withdrawn.field)
        beside = [field for field in dates if field.form == form]
        date = _END_OF_STUDY.name_in(dates) or (beside[0].name if len(beside) == 1 else "")
    return {"withdrawn": withdrawn, "withdrawal_date": date, "withdrawal_reason": _WITHDRAWAL.name_in(reasons)}


def _adverse_event_fields(design: Design) -> list[Field]:
    """Those of the adverse-event log, in preference to a form for serious ones only."""
    titles = {form: plain(f"{form} {design.form_labels.get(form, '')}") for form in design.forms}
    logs = [form for form, title in titles.items() if says(_ADVERSE, title)]
    if not logs:
        logs = [field.form for field in design.fields if is_date(field) and says(_ADVERSE, field.name, field.label)]
        return [f for f in design.fields[1:] if f.form in logs[:1] and says(_ADVERSE, f.name, f.label)]
    log = min(logs, key=lambda form: says(r"serious|\bsae|严重", titles[form]))
    return [field for field in design.fields[1:] if field.form == log]


def _adverse_events(fields: list[Field]) -> dict[str, Any]:
    dates = [field for field in fields if is_date(field)]
    questions = [field for field in fields if field.choices]
    texts = [
        field for field in fields if field.type in ("text", "notes") and not field.validation and field not in dates
    ]
    return {
        "term": _AE_TERM.name_in(texts),
        "serious": _yes_to(_SERIOUS, questions),
        **{part: words.name_in(dates) for part, words in _AE_DATES.items()},
        **{part: words.name_in(questions) for part, words in _AE_CHOICES.items()},
    }
