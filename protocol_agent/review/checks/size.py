"""Whether the sample size can be reproduced, rests on sources, and can be recruited."""

import json
from decimal import Decimal
from functools import lru_cache

from core.errors import InputError
from core.text import Text
from protocol_agent.document import conditions as when
from protocol_agent.domain.sample_size.compute import compute
from protocol_agent.domain.sample_size.describe import headline
from protocol_agent.domain.sample_size.inputs import number_text
from protocol_agent.domain.sample_size.result import Result
from protocol_agent.domain.stage_data import stored_result
from protocol_agent.domain.stages import SAMPLE_SIZE
from protocol_agent.domain.wording.letters import folded, pattern
from protocol_agent.domain.wording.numbers import durations_in, fractions_in, numbers_in
from protocol_agent.review import study
from protocol_agent.review.check import Check, ExemptError, Flaw, Found, UnreadError, given
from protocol_agent.review.points import Gap, Level, Value
from protocol_agent.review.reading.claims import is_nothing, is_undecided, mentioned, stated
from protocol_agent.review.subject import Subject

_COUNT = r"(?<![\d.,])(\d{1,3}(?:,\d{3}){1,2}|\d{1,8})(?![\d%]|[.,]\d)"
_PEOPLE = r" (?:patients|participants|subjects|people|adults|children|women|men)>"
_NOT_PART = r"(?![^,，。;]{0,30}(?:<(?:per|each|every|an? (?:week|month|year)|first|pilot|sub[a-z-]{3,8})>|/))"
_SIZE = pattern(
    rf"(?:<sample size (?:of|is|will be) {_COUNT}"
    rf"|<(?:will|plans? to|aims? to) (?:enrol|enroll|recruit|randomi[sz]e) (?:a total of )?{_COUNT}{_PEOPLE}"
    rf"|<a total of {_COUNT}{_PEOPLE}(?= will| are)|样本量[为是共]~{_COUNT}"
    rf"|(?:计划|拟|将)共?(?:纳入|入组|招募)~{_COUNT}~[例名人]){_NOT_PART}"
)
_PART_OF_IT = pattern(r"<(?:each|every|per|pilot|sub-?study|run-in|first|stage)>|每|各|预试验|亚组|子研究|阶段")
_SOURCE = pattern(
    r"<(?:pilot|trials?|stud(?:y|ies)|papers?|et al|registry|audit|meta-analysis|review|survey|cohort|data|records"
    r"|published|literature|guidelines?|judge?ment|experience|consensus|experts?|clinicians|reported|mcid|doi|pmid"
    r"|clinically)>|(?:19|20)\d\d|预[试实]验|文献|研究|试验|登记|病历|数据|资料|调查|指南|共识|经验|专家"
    r"|报道|临床(?:判断|意义)|荟萃|meta"
)
_NO_SOURCE = pattern(
    r"\W{0,3}(?:an? )?(?:guess(?:ed)?|assumed|assumptions?|no source|unknown|假设|估计|暂无(?:来源|依据)|无依据)\W{0,3}"
)
_FOR_ALL = pattern(r"<(?:all|both|each|these|assumptions|inputs|values|estimates)>|均(?![值数])|都|各|以上|上述|参数")
_RATES = r"<(?:rates?|risks?|proportions?|incidence|prevalence|response|mortality|exposure)>|率|比例"
_EFFECT = (
    r"<(?:difference|effect|fall|reduction|improvement|mcid|ratio|hr|rr)>|差[值异]|相差|效应|下降|降低|[险值]比|危险度"
)
_NAMED_BY = {
    name: pattern(words)
    for names, words in (
        (("difference", "effect-f", "hr", "rr", "odds-ratio"), _EFFECT),
        (("p0", "p1", "p-event", "prevalence"), _RATES),
        (("sd",), r"<(?:sds?|standard deviations?|variance|variability)>|标准差|方差|变异"),
        (("icc",), r"<(?:icc|intra-?(?:cluster|class)|design effect)>|[群组]内相关|设计效应"),
        (("median0",), r"<median>|中位"),
        (
            ("sensitivity", "specificity", "auc"),
            r"<(?:sensitivity|specificity|auc|accuracy)>|灵敏|敏感|特异|曲线下|准确",
        ),
        (("r",), r"<correlation>|相关"),
    )
    for name in names
}
_NO_RECRUITMENT = Text("The study uses existing records.")


@lru_cache(maxsize=64)
def _recomputed(design: str, inputs: str) -> Result:
    return compute(design, json.loads(inputs))


def _stored(subject: Subject) -> Result | None:
    return stored_result(subject.facts.stages.get(SAMPLE_SIZE, {}))


def _reproduces(subject: Subject) -> Found:
    design, stored, total = study.method(subject), _stored(subject), subject.field("sample_size.total")
    if stored is None:
        raise UnreadError(subject.field("sample_size.inputs"))
    try:
        fresh = _recomputed(design.name, json.dumps(stored.inputs))
    except InputError as error:
        now = error.reason
    else:
        if fresh.size_json() == stored.size_json() and fresh.total == total.raw:
            return
        now = headline(fresh)
    yield Flaw(
        "stored",
        Text("The stored assumptions no longer give the stored sample size."),
        Text("Open the sample size and confirm it again, which computes it afresh."),
        total,
        Value(total.place, Text("Computed now"), now),
    )


def _is_the_size_stated(subject: Subject) -> Found:
    total, result = given(subject.field("sample_size.total")), _stored(subject)
    sizes = {total.raw}
    if result:
        sizes |= {*result.groups, *result.groups_before_dropout, result.total_before_dropout}
    texts = [subject.field("scientific_question.content"), *subject.design_texts, subject.answer("recruitment")]
    for text in (*texts, *(section.value for section in subject.sections)):
        for found in stated(_SIZE, text.words):
            lead_in = found.string[max(found.start() - 30, 0) : found.start()]
            count = int(found[found.lastindex or 0].replace(",", ""))
            if count not in sizes and not _PART_OF_IT.search(lead_in):
                yield Flaw(
                    "stated",
                    Text("The text gives a sample size other than the confirmed one."),
                    Text("Correct the number, or leave it out: the document states the confirmed size itself."),
                    Value(text.place, text.label, Text.verbatim(text.words[found.start() : found.end()])),
                    total,
                    about=f"{text.place.key}.{count}",
                )


def _has_sources(subject: Subject) -> Found:
    study.method(subject)
    rationale = subject.field("sample_size.rationale")
    assumed = {name: value for name, value in subject.inputs.items() if name in _NAMED_BY and value.raw}
    words, fix = rationale.words, Text("Name the paper, pilot study or clinical judgement behind each assumption.")
    plain = folded(words)
    is_sourced = bool(mentioned(_SOURCE, words))
    if not rationale or is_nothing(words) or _NO_SOURCE.fullmatch(plain) or (is_undecided(words) and not is_sourced):
        yield Flaw("none", Text("The sample size's assumptions have no source."), fix, rationale, *assumed.values())
        return
    if not is_sourced:
        raise UnreadError(rationale, fix)
    numbers = numbers_in(words) | fractions_in(words)
    unnamed = [
        name
        for name, value in assumed.items()
        if not _NAMED_BY[name].search(plain) and abs(Decimal(str(value.raw))) not in numbers
    ]
    if len(unnamed) == len(assumed) or _FOR_ALL.search(plain):  # one source for everything
        return
    for name in unnamed:
        if name in ("sd", "icc"):  # these have no everyday name that could have been missed
            problem = Text("Sources are given for other assumptions, but not for this one.")
            yield Flaw(name, problem, fix, assumed[name], rationale)
        else:
            yield Gap(rationale, fix)


def _can_be_recruited(subject: Subject) -> Found:
    if when.retrospective(subject.facts):
        raise ExemptError(_NO_RECRUITMENT)
    values = [subject.field(f"study_design.{name}") for name in ("monthly_recruitment", "accrual_months")]
    rate, months, total = *values, subject.field("sample_size.total")
    if not (rate and months and total):
        yield from (Gap(value) for value in (rate, months, total) if not value)
    elif (reached := round(rate.raw * months.raw, 6)) < total.raw:
        yield Flaw(
            "short",
            Text(
                "At this rate the study recruits %(count)s, which is fewer than it needs.", count=number_text(reached)
            ),
            Text("Recruit for longer or at more sites, or reconsider the design."),
            rate,
            months,
            total,
        )


def _allows_for_dropout(subject: Subject) -> Found:
    study.kind(subject)
    months, words = subject.field("study_design.follow_up_months"), subject.field("endpoints.follow_up")
    if when.retrospective(subject.facts) or not when.follows_participants(subject.facts) or months.raw == 0:
        raise ExemptError(_NO_RECRUITMENT)
    if when.loosely_designed(subject.facts) and when.may_use_records_alone(subject.facts):
        raise UnreadError(subject.field("study_design.time_direction"))
    study.method(subject)
    dropout = subject.inputs["dropout"]
    if dropout.raw:
        return
    if not months and not any(length.unit not in ("minute", "hour") for length in durations_in(words.words)):
        raise UnreadError(months)
    yield Flaw(
        "dropout",
        Text("Participants are followed up, but the sample size allows for no dropout."),
        Text("Enter the share of participants who are expected to give no primary endpoint."),
        months or words,
        dropout,
    )


CHECKS = (
    Check(
        9,
        "size-result",
        Level.ERROR,
        Text("The sample size can be reproduced and is the same throughout"),
        (_reproduces, _is_the_size_stated),
    ),
    Check(11, "sources", Level.WARNING, Text("Each assumption has a source"), (_has_sources,)),
    Check(
        24,
        "recruitment",
        Level.WARNING,
        Text("Recruitment reaches the sample size, with dropout allowed for"),
        (_can_be_recruited, _allows_for_dropout),
    ),
)
