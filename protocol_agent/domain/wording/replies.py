"""What an assistant's reply asks for, announces and claims."""

from collections.abc import Iterator

from protocol_agent.domain.wording.letters import clauses, folded, pattern, sentences

_ASK = (
    r"(?:<(?:what|who|which)(?:'s| is| are| will be| would be)"
    r"|<(?:tell me|describe|specify|provide|state|define)(?: about| what)?)"
    r" (?:your|the)(?: (?:study's|study|target|intended|planned|proposed|main))?"
)
# Anything more than this after the field's name refines a value instead of asking for it.
_NO_MORE = (
    r"(?: (?:of interest|is|be|will be|here|(?:for|of|in) (?:this|your|the) (?:study|trial|research|project)"
    r"|(?:that )?you (?:have in mind|(?:plan|want|intend) to [a-z]{3,12}))){0,2}~(?:[?.,(:]|and>|$)"
)
_YOU = (
    r" (?:will|would|do|are) (?:you|we)(?: (?:plan|want|like|intend|planning|going) to)? "
    r"(?:use|using|study|studying|choose|test|measure|have in mind|considering|planning|interested in)"
)
_NAMES = {
    "scientific_question.content": ("(?:research|scientific) question", "(?:科学|研究)问题"),
    "pico.population": ("(?:patient )?population|participants", "(?:研究|目标)(?:人群|对象)|人群"),
    "pico.intervention": ("intervention(?: or exposure)?|exposure", "干预(?:措施|方式)?|暴露(?:因素)?"),
    "pico.comparison": ("comparator|(?:comparison|control)(?: group| arm)?", "对照(?:组|措施)?"),
    "pico.outcome": ("outcomes?", "(?<!主要)(?<!次要)(?<!安全性)结局(?:指标)?"),
    "study_design.study_type": (
        "(?:study )?design|(?:study )?type|(?:type|kind) of (?:study|design)",
        "研究(?:类型|设计)|设计类型",
    ),
    "endpoints.primary": (
        "primary (?:end ?point|outcome)s?(?: measure)?",
        "主要(?:研究)?(?:终点|结局|观察指标)(?:指标)?",
    ),
    "endpoints.secondary": ("secondary (?:end ?point|outcome)s?", "次要(?:研究)?(?:终点|结局)(?:指标)?"),
    "endpoints.safety": ("safety (?:end ?point|outcome)s?", "安全性(?:终点|指标|结局)"),
    "endpoints.confounders": ("confounders", "混杂因素"),
    "endpoints.follow_up": (
        "follow[- ]?up(?: period| duration| time)?|(?:length|duration) of follow[- ]?up",
        "随访(?:时间|时长|期)",
    ),
    "sample_size.inputs.sd": ("(?:expected )?(?:standard deviation|sd)", "标准差"),
    "sample_size.inputs.difference": ("(?:expected )?difference", "差值"),
    "sample_size.inputs.alpha": ("alpha|significance level", "显著性水平|检验水准|α"),
    "sample_size.inputs.power": ("(?:statistical )?power", "把握度|检验效能"),
    "sample_size.inputs.dropout": ("(?:expected )?drop-?out(?: rate)?", "(?:脱落|失访)率"),
}
_OTHER_WAYS = {
    "pico.population": r"<(?:which|what) patients (?:will|do) you (?:(?:want|plan) to )?(?:study|include|enrol{1,2})~\?"
    r"|(?:研究|纳入)(?:哪些|哪类|什么样的)(?:患者|病人)",
    "pico.comparison": r"<what will (?:you compare (?:it|this) (?:with|to|against)"
    r"|the control (?:group|arm) (?:receive|get))"
    r"|[和与跟]什么(?:比较|对比|相比)",
    "endpoints.follow_up": r"<how long (?:(?:will|do|would|should) [a-z' ]{0,30}follow|is (?:the|your) follow)"
    r"|<(?:at (?:what|which) time ?points?|when) (?:will|do|would|should) "
    r"(?:you (?:plan to )?(?:measure|assess|evaluate) "
    r"(?:it|(?:the|this|your) (?:primary )?(?:outcome|endpoint))"
    r"|the (?:primary )?(?:outcome|endpoint) be (?:measured|assessed))"
    r"|随访(?:时间|期)?[是为要需计划打算]{0,3}(?:多久|多长|几个?[月年周])"
    r"|(?:什么|哪个)时间点?(?:测量|评估|评价|观察)(?:主要)?(?:结局|终点|呢|\?)",
}
_QUESTIONS = {
    path: pattern(
        rf"{_ASK} (?:{english}){_NO_MORE}|<(?:what|which) (?:{english}){_YOU}{_NO_MORE}"
        rf"|(?:{chinese})(?:具体|大概|打算|计划|准备|预计){{0,2}}[是有用为取选]{{1,2}}"
        rf"(?:什么|谁|哪些|哪种|多少)[人呢]?~(?:[?,，(。]|$)"
        rf"|(?:什么|哪些|哪种|哪类)(?:样的)?(?:{chinese})呢?~\?"
        rf"|请(?:您|你)?(?:告诉我|描述|提供|说明)(?:一下)?(?:[您你]的)?(?:{chinese})~(?:[。:?]|$)"
        + (f"|{_OTHER_WAYS[path]}" if path in _OTHER_WAYS else "")
    )
    for path, (english, chinese) in _NAMES.items()
}
_MENTION = pattern("无论|不管|取决于|<(?:depends on|no matter|you asked)>")
_STAGE_NAMES = {
    "scientific_question": "(?:scientific|research) question|(?:科学|研究)问题",
    "pico": "pico",
    "topic_evaluation": "topic (?:evaluation|assessment)|选题(?:评价|评估)",
    "study_design": "(?:study )?design|(?:研究|试验)设计",
    "endpoints": "(?:study )?end ?points|(?:研究)?终点|结局指标|观察指标",
    "sample_size": "sample[- ]size|样本量",
}
_ANNOUNCEMENT = pattern(
    r"(?:<(?:let's|let us|we(?:'ll| will| can| are going to)?|time to)(?: now| first)? "
    r"(?:start|begin|get started|move(?: on)?|turn|proceed)"
    r"(?: (?:with|on|to|by|the|your|our|defining|working|discussing|building)){0,4} "
    r"|(?:我们|咱们|现在|接下来|下面|首先)[,，就先来将再正式]{0,4}(?:开始|进入|从(?=[^,，。]{2,12}开始))"
    r"(?:讨论|梳理|进行|确定|构建|到)?~)"
    "(?:" + "|".join(f"(?P<{code}>{names})" for code, names in _STAGE_NAMES.items()) + ")"
)
_CONDITION = pattern(
    r"<(?:if|once|after|when|until|before|unless)>|如果|若|一旦|(?:确认|完成|点击|保存)[^,，。]{0,12}后"
)
_SAVED = pattern(
    r"<(?:i|we)(?:'ve| have)?(?: (?:now|just|already|successfully))? "
    r"(?:saved|confirmed|locked|finali[sz]ed|synced)>(?! that)"
    r"|<(?:has|have) (?:now )?been (?:successfully )?(?:saved|confirmed|locked|synced)>"
    r"(?! (?:by|in (?!the board))|\s?that)"
    r"|<(?:is|are) now (?:saved|confirmed|locked)>|^\W{0,4}saved[.!]"
    r"|(?:已经?[为帮替][您你]|我已经?)(?:[将把][^,，。]{1,20})?(?:确认|保存|同步|锁定)"
    r"|(?<![您你])已经?(?:成功)?(?:保存|同步|锁定)(?!的)|(?:保存|确认|同步)成功"
)
_AS_DRAFT = pattern(r"<drafts?>|草稿|\?|<(?:nothing|none)>")
_COUNT = r"(?<![\d.])(?P<count>\d{1,3}(?:,\d{3}){1,2}|\d{1,7})(?![\d%]|[.,]\d)"
_ABOUT = r"(?:(?:about|approximately|around|roughly|at least|a total of|to enrol|to enroll|to recruit) ){0,3}"
_PEOPLE = r"(?:evaluable )?(?:patients|participants|subjects|people|women|men|children|adults|cases)"
_SIZES = [
    pattern(source)
    for source in (
        rf"{_COUNT} (?:{_PEOPLE} )?(?:(?:per|in each|for each) (?:group|arm)|in total|in all>|total>)",
        rf"<(?:need|needs|require|requires|enrol|enroll|recruit|total of) {_ABOUT}{_COUNT} {_PEOPLE}",
        rf"{_COUNT} {_PEOPLE} (?:are|will be|would be) (?:needed|required|enough|sufficient)",
        rf"<sample size(?: (?:is|of|will be|would be|should be|comes to|needed|required)|~[:=]){{1,2}}~{_ABOUT}"
        rf"(?:n~=~)?{_COUNT}",
        rf"(?:每组|各组|两组各|总共|共计|合计|总计|共|需要|需)"
        rf"(?:[大约需要至少为各]|纳入|入组|招募){{0,6}}~{_COUNT}~(?:例|名|人|位)",
        rf"样本量(?:[大约需要至少为是应: =]|估计|估算){{0,8}}{_COUNT}",
    )
]
_OTHER_STUDY = pattern(
    r"<(?:previous|prior|earlier|published|pilot|past|et al|enrolled|recruited|included|had|randomi[sz]ed \d)>"
    r"|既往|以往|文献|预试验|预实验|纳入了|已发表"
)
_OURS = pattern(r"<(?:need|needs|needed|require|requires)>|需|本研究")
_FLOW = pattern(
    r"<(?:a|per|each|every) (?:day|week|month|year|site|cent(?:re|er))>"
    r"|<(?:monthly|annually|yearly)>|每个?(?:[天周月年]|中心)"
)
_NOT_PEOPLE = pattern("~(?:[月周天年倍个]|weeks|months|days|years|events)")


def fields_asked(text: str) -> set[str]:
    """The paths asked for from scratch. A question that refines a stated value is not among them."""
    asking = [sentence for sentence in _sentences(text) if not _MENTION.search(sentence)]
    return {path for sentence in asking for path, rule in _QUESTIONS.items() if rule.search(sentence)}


def stages_announced(text: str) -> set[str]:
    return {
        match.lastgroup
        for sentence in _sentences(text)
        if not _CONDITION.search(sentence)
        for match in _ANNOUNCEMENT.finditer(sentence)
        if match.lastgroup
    }


def sample_sizes_stated(text: str) -> list[int]:
    """In the order given, each once."""
    sizes = []
    for sentence in _sentences(text):
        is_ours = True
        for start, end in clauses(sentence, 0, len(sentence)):
            clause = sentence[start:end]
            is_ours = bool(_OURS.search(clause)) or (is_ours and not _OTHER_STUDY.search(clause))
            if is_ours and not _FLOW.search(clause):
                found = [
                    m for rule in _SIZES for m in rule.finditer(clause) if not _NOT_PEOPLE.match(clause, m.end("count"))
                ]
                sizes += [int(m["count"].replace(",", "")) for m in sorted(found, key=lambda m: m.start("count"))]
    return list(dict.fromkeys(sizes))


def claims_saved(text: str) -> bool:
    """Whether it says that it saved or confirmed something, which only a person can do."""
    return any(
        _SAVED.search(sentence) and not _CONDITION.search(sentence) and not _AS_DRAFT.search(sentence)
        for sentence in _sentences(text)
    )


def _sentences(text: str) -> Iterator[str]:
    plain = folded(text).replace("*", "").replace("`", "")
    return (plain[start:end].strip() for start, end in sentences(plain))
