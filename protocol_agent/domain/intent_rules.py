"""The seven intents, and the rules that settle them without a model. An administrator can edit the rules."""

# ruff: noqa: E501 (each line of a pattern is one line in the editor too)

import math
from dataclasses import dataclass
from enum import StrEnum

import regex

from core.errors import InputError
from core.text import Text
from protocol_agent.domain.stages import FIRST_STAGE, STAGES
from protocol_agent.domain.vocabulary import WORD_LISTS, compiled, spelt_out

MAX_NAME_LENGTH = 100
MAX_PRIORITY = 1000
MAX_PATTERN_LENGTH = 4000
PATTERN_SECONDS = 0.25
_MAX_SPELT_OUT = 200_000  # characters, with word lists and required repeats written out
_LEAST_REPEATS = regex.compile(r"\{([\d\s]+)[,}]")
_AWKWARD_MESSAGES = ("a" * 2000 + "!", "a " * 1000 + "!", "1" * 2000 + "!", "的" * 2000 + "!")


class Intent(StrEnum):
    CHAT = "chat"
    PROVIDE_INFO = "provide_info"
    MULTI_STAGE_INPUT = "multi_stage_input"
    ASK_GUIDANCE = "ask_guidance"
    CONFIRM_SYNC = "confirm_sync"
    GENERATE = "generate"
    REVISE = "revise"


INTENT_TITLES = {
    Intent.CHAT: Text("A question or small talk"),
    Intent.PROVIDE_INFO: Text("Facts for one stage"),
    Intent.MULTI_STAGE_INPUT: Text("Facts for several stages"),
    Intent.ASK_GUIDANCE: Text("A request for guidance"),
    Intent.CONFIRM_SYNC: Text("A request to confirm"),
    Intent.GENERATE: Text("A request for the document"),
    Intent.REVISE: Text("A change of mind"),
}


@dataclass(frozen=True, kw_only=True)
class IntentRule:
    """Holds when a line of `pattern` is found in the tidied message and no line of `unless` is."""

    name: str  # of a built-in rule, a code that never changes: edits are stored under it
    intent: Intent
    pattern: str
    unless: str = ""
    priority: int  # the lowest number is tried first
    only_in: str = ""  # a stage code: the rule applies only while that stage has the focus


def check_rule(rule: IntentRule, *, timed: bool = True) -> None:
    """When `timed`, the patterns are also run on awkward messages."""
    if not rule.name.strip() or len(rule.name) > MAX_NAME_LENGTH:
        raise InputError(
            Text("Give the rule a name of at most %(count)s characters.", count=MAX_NAME_LENGTH), field="name"
        )
    if rule.intent not in list(Intent):
        raise InputError(Text("“%(intent)s” is not an intent.", intent=rule.intent), field="intent")
    if not 0 <= rule.priority <= MAX_PRIORITY:
        raise InputError(Text("Give a whole number from 0 to %(most)s.", most=MAX_PRIORITY), field="priority")
    if rule.only_in and rule.only_in not in STAGES:
        raise InputError(Text("“%(stage)s” is not a stage.", stage=rule.only_in), field="only_in")
    if not rule.pattern.strip():
        raise InputError(Text("Give the rule a pattern."), field="pattern")
    for field, pattern in (("pattern", rule.pattern), ("unless", rule.unless)):
        try:
            _check_pattern(pattern, timed)
        except InputError as error:
            raise InputError(error.reason, field=field) from error


def _check_pattern(pattern: str, timed: bool) -> None:
    if len(pattern) > MAX_PATTERN_LENGTH:
        raise InputError(Text("A pattern can have at most %(count)s characters.", count=MAX_PATTERN_LENGTH))
    # Line by line to name the one at fault, then together as they are run.
    for line in filter(str.strip, (*pattern.splitlines(), pattern) if timed else (pattern,)):
        _check_line(line, _AWKWARD_MESSAGES if timed else ())


def _check_line(line: str, messages: tuple[str, ...]) -> None:
    try:
        _check_size(line)
        expression = compiled(line)
        for message in messages:
            expression.search(message, timeout=PATTERN_SECONDS)
    except KeyError as error:
        names = ", ".join(WORD_LISTS)
        raise InputError(
            Text("There is no word list “%(name)s”. The lists are: %(names)s.", name=error.args[0], names=names)
        ) from error
    except (regex.error, ValueError, RecursionError) as error:
        raise InputError(
            Text("“%(pattern)s” is not a regular expression: %(cause)s", pattern=line, cause=str(error))
        ) from error
    except (TimeoutError, MemoryError) as error:
        raise InputError(Text("The pattern “%(pattern)s” is too slow on a long message.", pattern=line)) from error
    if expression.search(""):
        raise InputError(Text("The pattern “%(pattern)s” matches even an empty message.", pattern=line))


def _check_size(line: str) -> None:
    """Compiling writes out each required repeat, and has no time-out."""
    counts = (int("".join(count.split()) or 1) for count in _LEAST_REPEATS.findall(line))
    if len(spelt_out(line)) * math.prod(max(count, 1) for count in counts) > _MAX_SPELT_OUT:
        raise InputError(Text("The pattern “%(pattern)s” has too many repeats or word lists.", pattern=line))


def _lines(*alternatives: str) -> str:
    return "\n".join(alternatives)


_PUT_OFF = r"{not_now}(?:,|(?:(?!chang|edit)[^.;!?,改]){0,20})"
_ONLY_ASKING = r"^(?!.*{can_you}).*{asking}"

BUILT_IN_RULES = (
    IntentRule(
        name="generate",
        intent=Intent.GENERATE,
        priority=10,
        pattern=_lines(
            r"{start}{please}{can_you}?{please}(?:重新|一键|自动)?{produce}[^,.;?]{0,30}{document}",
            r"{start}{please}{can_you}?{please}(?:把|将|根据|按|基于|用)[^,.;?]{0,20}{produce}[^,.;?]{0,12}{document}",
            r"{start}{please}{can_you}?{please}[把将]?[^,.;?]{0,6}{document}(?:给我|帮我|重新)?(?:生成|导出|下载|写出|打印|整理出|发我|发给我|出一)",
            r"{start}{please}(?:重新)?(?:\b(?:(?:re)?generate|export|download)(?: it| everything)?|生成|导出|下载){end}",
            r"\b(?:and|then) {produce}[^,.;?]{0,30}{document}|(?:并|然后|直接|帮我|请)(?:生成|导出)[^,.;?]{0,10}{document}",
            r"\b(?:turn|put|pull|convert) (?:all |it |this |that |everything |together ){1,3}(?:in)?to [^,.;?]{0,20}{document}",
            r"\b(?:write|draft) (?:it|this|everything)(?: all)? up\b",
            r"{start}{please}(?:(?:i|we)(?: need| want|'d like| would like)|ready for|(?:can|could|may) i (?:have|get)) (?:the|a|my|our) (?:[a-z]{1,10} ){0,2}{document}(?:{end}|\?| (?:as|in)\b)",
            r"(?:给我|我要|我想要|我需要|来)(?:一?[份个版]|完整|最终)[^,.;?]{0,8}{document}",
            r"^{please}(?:the )?(?:full |final )?{document}(?: {document})?,? (?:please|pls|now)\b|\b(?:spit|print|churn) out [^,.;?]{0,20}{document}",
            r"\b(?:(?:re)?generate|export|download)\b[^,.;?]{0,25}{document}|(?:生成|导出|下载)[^,.;?]{0,10}{document}",
            r"(?:方案|文档|word|docx)[^,.;?]{0,6}(?:发我|给我|出来|导一下|弄出)|(?:导|转|弄|整|搞)[成个一][^,.;?]{0,6}{document}",
        ),
        unless=_lines(
            _PUT_OFF + "(?:generat|export|download|writ|draft|creat|生成|导出|下载|写|出方案)",
            r"\bgenerate (?:the |an? )?(?:random|allocation)|生成随机|(?:导出|下载)(?:的|不了|失败)",
            r"{later}|\bmake sure\b|写[错得的]|[里中][^,.;]{0,4}写|写[进到入]|生成(?:的|后|之|以后)|\b(?:in|into) the protocol\b",
            r"^(?!.*(?:{can_you}|(?:can|could|may) i (?:have|get) )).*{asking}",
        ),
    ),
    IntentRule(
        name="confirm",
        intent=Intent.CONFIRM_SYNC,
        priority=20,
        pattern=_lines(
            r"{start}{please}{can_you}?{please}{confirm}{this}(?:无误|通过|完毕|完成)?(?:{end}|吗|\?| and\b| so\b| then\b|并|然后|进入|继续|{confirm})",
            r"{start}{please}[把将]?{this}(?: is| are| looks? (?:good|fine|right)| can be)? ?{please}{confirm}{this}{end}",
            r"(?:没问题了?|可以了|没意见|无误|挺好的?|就这样|就按这个|ok了?){please}{confirm}{this}{end}",
            r"就(?:这么|这样|按这个|按这样|照这个)(?:定|来|办)|{start}{please}{this}(?:就这样|就?定了|通过){end}",
            r"\bmark [^,.;?]{0,30}(?:as )?(?:done|complete|completed|final|confirmed)\b|\block (?:it|this|that) (?:in|down)\b",
            r"^{please}(?:lgtm|(?:looks?|sounds?|all) (?:good|great|right|correct|fine)(?: to me)?|good to go|没问题)[.! ]?$",
            r"\b(?:put|add|write|push|record|send|store)\b{this} (?:on|to|onto|in|into) the board\b|(?:更新|写|填|记录?|放|存|录)[到进入]{this}(?:看板|面板|右[侧边])",
            r"{start}{please}{this}(?:'s| is| are) (?:all )?(?:final|approved|good to go){end}|{start}{please}(?:确定|存一?下|记下来|定了|拍板){end}$",
            r"(?:不用改了|不改了|没啥问题|没什么问题|同意)了?{please}{confirm}|{start}{please}{confirm}{stage}",
            r"{start}{please}{can_you}?{please}(?:confirm|lock in|sync|finali[sz]e|sign off on) [^,.;?]{0,25}(?:{stage}|\b(?:stage|section|board)\b)",
        ),
        unless=_lines(
            _PUT_OFF + "(?:confirm|lock|sav|sync|finali|确认|保存|同步|锁定|提交|定)",
            r"{later}|确认一?下[,:]|\b(?:to|just) confirm[,:]|[跟和向找][^,.;]{1,8}确认",
            _ONLY_ASKING,
        ),
    ),
    IntentRule(
        name="guidance",
        intent=Intent.ASK_GUIDANCE,
        priority=30,
        pattern=_lines(
            r"\bwhat(?:'?s| is| are| comes)? (?:the |my |our )?(?:next|now|then|left|remain(?:s|ing))\b|\bnow what\b|{start}{please}next(?: steps?)?(?:\?|{end})",
            r"\b(?:what|which|where|anything|something|am i|are we)\b[^,.;?]{0,35}\b(?:missing(?! (?:data|values?|at random|outcome))|left|incomplete|outstanding|unfinished|remaining|lacking|blank|empty|gaps?|next|still (?:needs?|have to|open|required|to))\b",
            r"\bwhat (?:else|more|other (?:info|detail))|\banything else\b[^.]{0,40}(?:\?|need)|\bwhat (?:info[a-z]* |details )?do you (?:still )?need\b",
            r"\b(?:what|which [a-z]{1,10}) (?:should|do|shall|can|must) (?:i|we) (?:need to |have to )?(?:do|work on|tackle|fill(?: in| out)?|focus on|provide|tell you)(?:{end}|\?| now| first| here| at this| in this| to (?:finish|complete)| before)",
            r"\b(?:where|how) (?:(?:do|should|can|shall) (?:i|we)|to) (?:even )?(?:start|begin|get started|proceed|continue|go from|move (?:on|forward))",
            r"\bwhere (?:are we|am i|do (?:we|i|things) stand|were we)\b|\bhow (?:far|close|complete|much (?:more|is left))\b[^,.;?]{0,12}\b(?:we|i|along|protocol|to do|to go|board)\b|\bhow much is left",
            r"\b(?:i'?m|i am|we'?re|feel) (?:a bit |a little |totally |completely |kind of |so )?(?:stuck|lost)\b|\b(?:guide|walk) (?:me|us)\b(?! through (?:how|what|why))|\bpoint me\b",
            r"\b(?:know|sure|idea) what to do\b|\b(?:are we|am i) (?:done|finished|ready)\b|\b(?:my|our|the|current) progress\b|\bmiss(?:ed|ing)? anything|^(?:help|help me|status|progress)(?:\?|{end})",
            r"(?:下一步|下步|接下来|接着|然后|后面|下面|现在|之后)[^,.;?]{0,8}(?:[做干填聊弄搞写谈][点些]?(?:什么|啥|嘛|哪)|怎么(?:办|做|走|弄|搞|继续)|咋|是(?:什么|啥)|[该到]哪)|(?:下一步|接下来|然后)(?:呢|\?)|^{please}下一步{end}",
            r"[缺差漏少剩][了些点下]{0,2}(?:什么|啥|哪|多少|几)|[还有][^,.;?]{0,3}(?:什么|啥|哪)[^,.;?]{0,8}(?:没|未|补|填|完善|空|缺)|哪[^,.;?]{0,8}(?:没|未|空着|不完整|要补|要完善)|遗漏|漏掉的|缺的",
            r"(?:还|需要我)[^,.;?]{0,4}(?:补充|提供|填写?|完善|做)[些点]?(?:什么|啥|哪)|还(?:需要|要)(?:什么|啥|哪些信息)|先[做填弄聊搞](?:什么|啥|哪)",
            r"从(?:哪|何|什么地方)[里儿个]?[^,.;?]{0,3}(?:开始|入手|下手|着手|说起)|(?:怎么|如何)(?:开始|下手|入手|继续|推进|往下)|无从下手|没有?(?:头绪|思路)|卡住|卡在",
            r"进度|[到在]哪一?(?:步|个阶段|了)|完成(?:了多少|度|多少)|(?:引导|指导|带着?|指引)一?下?我|指个方向|不知道该?(?:做什么|干啥|干什么|怎么办)|(?:齐|全|完整)了[吗没]",
            r"\b(?:are we|am i|is it|is this|is everything) (?:nearly |almost |all )?(?:there|done|complete|covered|filled)\b|\bwhat have we (?:got|covered|done)|\bwhat(?:'s| is) (?:still )?(?:needed|required)(?: here| now| from|\?|$)|\bnext (?:step|move|thing)s?\b[^.]{0,30}\?|\bto-?do\b",
            r"\bwhat do (?:i|we) (?:still )?need to (?:do|give|provide|fill|add|finish|complete)|\bwhich (?:part|stage|section|step|one)s? [^,.;?]{0,20}(?:should|need|do i|first|now)|\b(?:help me|need help) (?:get |getting )?(?:start|begin)|\bgive me (?:some )?(?:direction|guidance)|\bhaven'?t (?:i|we) (?:done|filled|covered|given)",
            r"还有[^,.;?]{0,6}(?:要|没|需)[^,.;?]{0,3}(?:补|填|做|完|说|提供|确认)|(?:都|全部?)(?:填|做|弄)?[完齐好]了?[吗没]|是不是都[^,.;?]{0,2}[完齐]|教教我|带带我|^{please}(?:我们?|现在){0,2}应?该(?:怎么(?:做|办|弄)|[做干](?:什么|啥|嘛))|(?:还|有)[缺差漏][^,.;?]{0,5}[吗不没]|不知道[^,.;?]{0,4}(?:填|写|说)(?:什么|啥)",
        ),
    ),
    IntentRule(
        name="put-off",
        intent=Intent.CHAT,
        priority=40,
        pattern=_lines(
            _PUT_OFF
            + r"(?:\b(?:confirm|generat|export|lock|sav|sync|finali[sz])(?:e|ing)?\b|确认(?!诊断)|生成(?!随机)|导出|保存|同步|锁定|提交|定稿)",
            r"{later}[^.;]{0,6}(?:确认|生成|导出)|\b(?:confirm|generate|export)\b[^.;]{0,25}\b(?:later|tomorrow|afterwards)\b",
            r"{start}{please}(?:hold on|hang on|wait|not yet|not now|one (?:sec|moment)|let me think|等等|等一?下|稍等|再?想想|让我再?想)[^,.;]{0,10}[.!]?$",
        ),
        unless=r"(?<!再|要|想|得|需)(?:{change})[成为]|\bchange [^,.;]{1,40} to\b",
    ),
    IntentRule(
        name="revise",
        intent=Intent.REVISE,
        priority=50,
        pattern=_lines(
            r"{start}(?:actually |also |no |wait |sorry )?{please}{can_you}?{please}(?:also )?(?:change(?! (?:in|from|of|scores?)\b)|revise|update|edit|modify|amend|fix|correct the|replace|swap|switch|remove|delete|drop(?![- ]?outs?| in\b| of\b)|add(?!-on| on\b)|reword|rephrase|rewrite|redo|undo|revert|reopen|take out|get rid of|scrap|make (?:it|that|the)|(?:increase|decrease|reduce|raise|lower|extend|shorten|widen|narrow|broaden|expand|bump|adjust|move|cut) (?:the|it|that|our|follow|power|alpha))\b",
            r"\b(?:scratch that|correction:|^correction|i meant?\b|my (?:mistake|bad)|misspoke|changed (?:my|our) minds?|on second thoughts?|i was wrong|typo|forgot to|one more thing|go back and|after all|i (?:said|told you)|should (?:be|have been|read|say) [^.;]{1,40}\bnot\b|needs? (?:to be )?(?:chang|updat|correct|revis))",
            r"\b(?:is|was|that's|got (?:it|that)) (?:wrong|incorrect|not right|a mistake)\b|\binstead(?:{end})|{start}also (?:include|exclude)\b",
            r"^(?:actually|no,|no wait|wait,|sorry,(?=.*(?:\d|\bnot\b|should))|oops|oh and\b|oh,? also)(?! (?:thanks|thank you|i don't (?:know|understand|follow)))[^?]{8}",
            r"(?:{change})(?:成|为|到|用|做|回|掉|一下|下|一改|个)|(?:修改|更改|改改|更正|纠正|重写|重新[写填定选]|撤[回销])|[要想得需](?:{change})|[把将][^,.;]{1,25}(?:{change}|[提降调][高低到至]|延长|缩短|放宽|扩大|缩小|增加|减少|加[上进到入])",
            r"删[掉除去了]|去掉|拿掉|不要了|补充(?:一[下点个条句]|[下个:,])|(?<!基础上)再(?:加|补|增加|添)|(?<!基础上再?)[加补]上|加一?[个条项]|(?:增加|新增|添加|追加)一[个条项]|还要加|忘了[说加提写]|漏了",
            r"[说写记填弄搞打]错|口误|改主意|有误|不对[,.!]|{start}不对|(?<!是)不是[^.;]{1,20}(?:而是|,是|应该是)|应该是[^.;]{1,20}不是|我(?:的意思|说的)是|(?:放宽|延长|缩短|上调|下调|调高|调低)[到至为]|(?:算了|想了想)[^.;]{0,8}还是",
            r"\b(?:let'?s|go with|use|prefer|rather)\b[^.;]{1,50}\b(?:rather than|instead of)\b|\bactually{end}|\bno longer\b|\b(?:we|i) (?:should|need to|want to|'d like to) also\b|\b(?:should|needs? to|has to) be \d[^,.;]{0,12}{end}|\d[^,.;]{0,12},? not \d",
            r"\b(?:we(?:'ve| have)?|i(?:'ve| have)?) (?:decided to |now )?(?:changed|switched|revised|dropped|(?:change|switch|drop)\b)|\b(?:earlier|before|previously) i (?:said|wrote|gave)|\b(?:forget|ignore|disregard) (?:what|the|that|my)\b|\b(?:also add|add that|to add:)",
            r"{start}(?:那|我们|我看|要不)?还是[^,.;]{1,20}吧|(?<!是)不是[^,.;]{1,12}是|不(?:做|用|要|看|设)[^,.;]{1,12}了|{start}(?:另外|对了|哦对|还有),?[^,.;]{0,8}(?:还要|也要|再|加|也算|也得)|[里中]再?加|(?:刚才|之前|前面|刚刚)[^,.;]{0,12}(?:不算|作废|不准|不对|错)",
        ),
        unless=_lines(
            _ONLY_ASKING,
            r"(?:不用|不要|不必|不需要|无需|别)再?(?:修?改|调整|换)|\b(?:don'?t|do not|no need to) (?:change|revise|edit)",
        ),
    ),
    IntentRule(
        name="research-question",
        intent=Intent.PROVIDE_INFO,
        priority=60,
        only_in=FIRST_STAGE,
        pattern=_lines(
            r"(?:^|[,:] ?)(?:does|do|is|are|can|could|will|would)\b..{1,120}\b(?:reduc|improv|prevent|increas|lower|decreas|predict|affect|caus|shorten|prolong|delay|rais|cut|help|associated|linked|related|better|worse|superior|(?:non-?)?inferior|effective|safe|risk|detect|outperform)",
            r"\b(?:what is|what's|what are) the (?:effect|impact|incidence|prevalence|association|risk factors|relationship|(?:diagnostic )?accuracy|efficacy)s? (?:of|between|for)\b",
            r"(?:能否|是否|能不能|会不会|可否|能|会|可以)[^,.;?]{0,20}(?:降低|减少|改善|提高|预防|增加|预测|影响|缩短|延长|延缓|导致|优于|劣于|相关|有关|有效|缓解|减轻)",
            r"对[^,.;?]{1,25}(?:有没有|有无|有何|有什么|有)(?:影响|效|作用)|(?:危险|影响)因素(?:有哪些|是什么)",
        ),
        unless=r"\b(?:you|pico|sample size|bias|blinding|randomi[sz]ation|my (?:question|study|topic)|this (?:question|topic))\b|\b(?:can|do|should) (?:i|we)\b|你|样本量|偏倚|盲法|这个(?:问题|题目|选题|课题)",
    ),
    IntentRule(
        name="question",
        intent=Intent.CHAT,
        priority=70,
        pattern=_lines(
            r"{asking}",
            r"{start}{please}(?:explain|tell me|describe|define (?:an?|the term)|clarify|remind me|give me (?:an? |some )?(?:example|idea)|suggest|recommend|help me understand)\b",
            r"\b(?:don'?t|do not) (?:really |quite )?(?:understand|get|follow)\b|\b(?:not sure|wonder(?:ing)?|curious) (?:what|how|why|if|whether|about)\b|\bdifference between\b[^\d]{0,60}$",
            r"解释|讲讲|讲一?下|介绍一?下|科普|举个?例|不太?(?:懂|明白|理解)|没[看听]?(?:懂|明白)|的区别|推荐[一几]|给[点个些]建议",
            r"\b(?:never heard|pros and cons|rule of thumb|any (?:tips|advice|thoughts|suggestions|ideas)|your (?:opinion|view|thoughts|take)|confus(?:ed|ing)|question about|quick question|just curious)\b",
            r"[一-鿿](?:不|没)(?:\?|$)|有没有|取几|你(?:觉得|认为|看呢|建议)|优缺点|利弊|没听过|搞不[清懂]|分不清|想(?:问|了解)|问一?下",
        ),
        unless=r"{question_fact}|\b(?:want|like|aim|plan|hope) to (?:know|find out|see|study|test|investigate) (?:whether|if)\b|想(?:研究|探讨|探索|看看?|观察|验证)",
    ),
    IntentRule(
        name="greeting",
        intent=Intent.CHAT,
        priority=80,
        pattern=_lines(
            r"^{please}(?:hi|hello|hey|good (?:morning|afternoon|evening|night)|morning|thanks?|thx|ty|many thanks|cheers|bye|goodbye|see you|got it|i see|understood|makes sense|cool|nice|interesting|lol|haha|that(?:'s| is| was) (?:very |really )?(?:helpful|useful|clear)|that (?:helps|makes sense))\b[^\d]{0,40}$",
            r"^{please}(?:老师|医生)?(?:[你您]好|哈喽|嗨|在吗|在不|早上?好|早安|[上中下]午好|晚上好|谢|多谢|(?:非常|太|十分)?感谢|辛苦|再见|拜拜|明白|懂了|知道了|了解了|收到|哈哈|原来如此|有道理|太好了|厉害)[^\d]{0,14}$",
            r"^(?:ok(?:ay)?|great|好的?|嗯{1,3}|哦{1,3}|hm{1,4})[.!~ ]{0,3}$",
            r"\b(?:thanks|thank you|lifesaver|appreciate|you(?:'re| are) (?:right|great|the best)|be right back|brb|back now|talk (?:later|tomorrow))\b[^\d]{0,30}$",
            r"(?:谢谢|多谢|感谢|辛苦了|久等|你说得对|学到了|受教|明天再?聊|回头再?聊)[^\d]{0,10}$",
        ),
        unless=r"{pico_fact}|{design_fact}|{endpoint_fact}|\bto study\b|想做|想研究",
    ),
    IntentRule(
        name="design-and-more",
        intent=Intent.MULTI_STAGE_INPUT,
        priority=90,
        pattern=r"^(?=.*{design_fact}).*(?:{pico_fact}|{endpoint_fact}|{size_fact}|{question_fact})",
        unless=r"\b(?:nobody|no one|(?:no|few|previous|existing|prior|published|earlier) (?:[a-z]{1,15} )?(?:stud|trial|rct|cohort))|没人做|没有类似|既往研究|已有研究|文献|\bpilot\b|预[实试]验",
    ),
    IntentRule(
        name="size-and-more",
        intent=Intent.MULTI_STAGE_INPUT,
        priority=100,
        pattern=r"^(?=.*{size_fact}).*(?:{pico_fact}|{endpoint_fact}|{follow_up_fact}|{question_fact})",
        unless=r"\d ?%[^.;]{0,40}(?:\bvs\b|versus|placebo|usual care|安慰剂|对照)|(?:placebo|control|安慰剂|对照)[^,.;]{0,20}\d ?%",
    ),
    IntentRule(
        name="endpoint-and-more",
        intent=Intent.MULTI_STAGE_INPUT,
        priority=110,
        pattern=_lines(
            r"^(?>.*?{pico_fact}.*?[,.;]).*(?:\bend ?points?\b|\bsecondary\b|终点|次要)",
            r"^(?>.*?{endpoint_fact}).*[,.;].{0,12}(?:\b(?:population|comparator|intervention)\b|研究对象|人群|对照组?[是为用]|干预)",
            r"^(?=.*{question_fact}).*(?:{endpoint_fact}|{evaluation_fact})",
        ),
    ),
    IntentRule(
        name="steering",
        intent=Intent.ASK_GUIDANCE,
        priority=120,
        pattern=_lines(
            r"\b(?:go|move|skip|jump|talk|discuss|work|start|do|back|on)\b(?: (?:on|to|about|with|the|straight|back|ahead)){0,4} {stage}(?: next| stage)?{end}$",
            r"(?:说说|聊聊?|谈谈?|讨论|进入|跳到|转到|回到|看看|开始)(?:一下|下)?{stage}(?:阶段|部分)?{end}$",
        ),
    ),
    IntentRule(
        name="fact",
        intent=Intent.PROVIDE_INFO,
        priority=130,
        pattern=_lines(
            r"{question_fact}|{pico_fact}|{evaluation_fact}|{design_fact}|{endpoint_fact}|{follow_up_fact}|{size_fact}|\d",
            r"\b(?:is|are|was|were|will|would|have|has|use|using|want|plan|aim|expect|assume|include|exclude|patients?|mortality|rate|score|none|n/a|by|with)\b",
            r"[是为用率]|想|打算|计划|纳入|排除|患者|病人|对照|评分|治疗|我们|不适用|随机|随访",
        ),
        unless=r"{confirm}{this}{end}|{document}{end}",
    ),
)
RULE_TITLES = {
    "generate": Text("Asks for the protocol document"),
    "confirm": Text("Confirms the stage"),
    "guidance": Text("Asks what comes next or what is missing"),
    "put-off": Text("Puts off confirming or generating"),
    "revise": Text("Changes, removes or adds something"),
    "research-question": Text("States the research question as a question"),
    "question": Text("Asks a question"),
    "greeting": Text("Greets or thanks"),
    "design-and-more": Text("Gives the design and facts for another stage"),
    "size-and-more": Text("Gives the sample size and facts for another stage"),
    "endpoint-and-more": Text("Gives an endpoint and facts for another stage"),
    "steering": Text("Steers to a stage"),
    "fact": Text("States a fact"),
}
