"""Leaves out what a speaker takes back, so that it cannot be quoted as what they want."""

from protocol_agent.domain.wording.designs import DESIGN
from protocol_agent.domain.wording.letters import folded, pattern
from protocol_agent.domain.wording.numbers import NUMBER, UNIT

_IN_CLAUSE = r"(?:[^,，。;!?\n.:—]|[.,](?=\d))"
_SOME = _IN_CLAUSE + "{1,60}?"
_END = r"(?=[，。;!?\n:—]|[.,](?!\d)| - |$)"
_AMOUNT = rf"{NUMBER}~-?(?:%|个?{UNIT}|岁|例)?"
_FEATURE = (
    r"(?:(?:double|single)[- ]blind(?:ed)?|open[- ]label|multi-?cent(?:re|er)|placebo(?:[- ]controlled)?"
    r"|(?:pro|retro)spective|[双单]盲|[多单]中心|安慰剂(?:对照)?|前瞻性|回顾性)"
)
_A_DESIGN = rf"(?:(?:{_FEATURE}~){{0,3}}{DESIGN}|{_FEATURE})(?:~(?:trial|study|design|研究|试验|设计))?"
# "Not on warfarin" and "not older than 80" describe patients; they correct nothing.
_CRITERION = (
    r"(?!(?:only|just|yet|sure|on|in|[a-z]{1,12} than|over|under|above|below|pregnant|eligible|currently|previously"
    r"|[a-z]{2,15}(?:ing|ed|ic|able|ive|ous|ant|ent)|able|obese|known|at|be|too|very|really|necessarily|all|much|many"
    r"|[a-z]{2,15} (?:to|for|with))>)"
)
# An order to the assistant, unlike "patients who switch from warfarin to apixaban".
_ORDER = r"(?:^|[,，.;:!?\n—]|<(?:please|let's|i|we|you|actually|so|and|ok|just|now|'ll|'ve|(?:want|like|need) to))~"
BECOMES = (
    "(?:改成|改为|改到|改用|改做|换成|换为|换用|调整为|调整到|调整成|变更为|更正为|延长到|延长至|缩短到|缩短至|缩短为)"
)
_FIELD = (
    "(?:随访(?:时间|期|时长)?|(?:主要|次要|安全性)?(?:终点|结局)(?:指标)?|对照组?"
    "|干预(?:措施)?|暴露|(?:研究|目标)?(?:人群|对象)"
    "|(?:研究)?(?:设计|类型)|标准差|差值|把握度|检验效能|(?:脱落|失访)率|显著性水平|α|sd|alpha|power)"
)
_TAKEN_BACK = [
    pattern(source)
    for source in (
        rf"(?P<old><(?:instead of|rather than|in place of) {_SOME})"
        rf"(?:{_END}|(?= (?:we|i|let's|use|do|make|in|for|because|and|but)>))",
        rf"(?P<old><not {_CRITERION}{_SOME},? but(?: rather)?>)(?! (?:also|with|who|not)>)",
        rf"(?P<old><not (?:an? |the )?{_AMOUNT})(?:{_END}| any ?more| after all)",
        rf"(?:[,，—.]~|^|<and )(?P<old>not {_CRITERION}(?:(?! but>){_IN_CLAUSE}){{1,60}}?){_END}",
        rf"(?P<old>(?:<not|n't|<cannot|<no longer|<no|<never|<without)(?: (?:going|want|plan|planning|be|to|do|doing"
        rf"|run|running|use|using|involve|afford|need|really)){{0,4}}(?: an?| the)? {_A_DESIGN})",
        rf"{_ORDER}(?P<old>(?:forget(?: about)?|scrap|scratch|drop(?= the>)|no longer (?:want|need|use)) {_SOME})"
        rf"(?:{_END}|(?= and>))",
        rf"(?P<old>{_A_DESIGN} (?:is not|isn't|won't be) (?:feasible|possible|ethical|an option))",
        rf"{_ORDER}(?:change|switch|move|extend|shorten|update|revise)d? (?:{_SOME} )??(?P<old>from {_SOME}) to>",
        rf"{_ORDER}(?:replace|swap) (?!the (?:primary|comparator|control|intervention|population|outcome))"
        rf"(?P<old>{_SOME}) (?:with|for|by)>",
        rf"<change (?:the )?(?P<old>{_AMOUNT}|{_A_DESIGN}) to>",
        rf"(?P<old><(?:i|we) (?:had )?(?:said|wrote|(?:originally|initially) (?:said|planned|wanted)) {_SOME}),? but>",
        rf"(?P<old>(?:{_AMOUNT}|{_A_DESIGN})[,.—… -]{{1,5}}(?:no|sorry|oops|wait)[, ]{{1,2}}"
        rf"(?:wait,? )?(?:i meant? |make (?:it|that) |(?={NUMBER})))",
        rf"(?P<old>(?<!是)(?:不是|并非){_SOME}[,， ]{{0,3}})(?:(?=而是|应该是|应为)|(?<![不但或还而该])(?=是))",
        rf"(?P<old>(?:而不是|而非|(?<=[,，])不是){_SOME}){_END}",
        rf"(?P<old>(?<!是)不是~(?:{_AMOUNT}))",
        rf"(?P<old>(?:(?<![是做用要])不(?:是|做|用|要|采用|考虑|选|设|涉及|进行)|未(?:进行|采用)|无需"
        rf"|不(?:想|打算|准备|能|再)(?:做|用|采用)"
        rf"|做不了|没法做|无法做|放弃)~{_A_DESIGN})",
        rf"(?P<old>{_A_DESIGN}~就?(?:不做了|做不了|不要了|不可行|不现实|不行))",
        rf"(?P<old>不(?:用|要|看|做)(?![改了]){_IN_CLAUSE}{{1,20}}?(?:了?[,，]~(?={BECOMES})|了{_END}))",
        rf"(?P<old>(?:从|(?<!理)由){_SOME}){BECOMES}(?!{_IN_CLAUSE}{{1,15}}的(?:患者|病人))",
        rf"[把将](?!握度)(?:{_FIELD}的?)?+(?!{BECOMES})(?P<old>(?:(?![从由]){_IN_CLAUSE}){{1,40}}?){BECOMES}",
        rf"(?P<old>{_AMOUNT}|{_A_DESIGN})~{BECOMES}",
        rf"(?P<old>(?:原来|原先|本来|之前|刚才)(?:说|写|想|打算|定){_SOME})[,，]~(?:现在|但|{BECOMES})",
        rf"(?P<old>(?:{_AMOUNT}|{_A_DESIGN})[,，。… ]{{1,4}}[哦啊]?(?:不对|说错了|不)[,， ])",
    )
]
# "The change from baseline to week 12" is an endpoint.
_MEASURED_CHANGE = pattern(r"<from (?:baseline|pre|admission|randomi|day|week|visit)|<changes? in>|[从由]基线")
_REFUSED_CHANGE = pattern(r"(?:(?:不要|(?<![性类级分特区])别|不用|不必)(?:[把将][^,，。]{0,8})?|n't |<not )$")


def affirmed(text: str) -> str:
    """The same text at the same length, with spaces in place of whatever is being rejected."""
    plain = folded(text)
    kept = list(text)
    for rule in _TAKEN_BACK:
        for match in rule.finditer(plain):
            refused = _REFUSED_CHANGE.search(plain, max(match.start() - 12, 0), match.start())
            if not refused and not _MEASURED_CHANGE.search(match[0]):
                start, end = match.span("old")
                kept[start:end] = " " * (end - start)
    return "".join(kept)
