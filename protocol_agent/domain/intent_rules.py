"""The seven intents, and the rules that settle them without a model. An administrator can edit the rules.

Taking a message for a command is the costliest mistake, so commands need their verb at the head of a clause, and the
last rule leaves open whatever still sounds like one. The comment above a line is a message that it matches.
"""

# ruff: noqa: E501 (each line of a pattern is one line in the editor too)

from dataclasses import dataclass
from enum import StrEnum

from core.text import Text
from protocol_agent.domain.stages import FIRST_STAGE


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


def _lines(*alternatives: str) -> str:
    return "\n".join(alternatives)


# A negation reaches a verb only across words that can stand between the two: "stop asking and confirm" is a command.
_PUT_OFF = r"{not_now}(?:,(?: [a-z ]{1,30}, )?|(?:(?!chang|edit|\b(?:and|just|so|but)\b|直接|赶紧|赶快|就|了)[^.;!?,改]){0,20})"
_BOARD_VERB = r"(?:\b(?:confirm|generat|export|download|lock|sav|sync|finali[sz])[a-z]{0,5}|确认|生成|导出|下载|保存|同步|锁定|提交|定稿)"
_PUT_OFF_AFTER = _BOARD_VERB + r"(?: (?:nothing|none)\b|[^,.;]{0,14}{can_wait})"
_ONLY_ASKING = r"^(?!.*{can_you}|{please}{confirm}{this}{end}.{0,12}(?:next|now|下一|接下来)).*{asking}"
_ASKING_ABOUT = r"{inquiring}(?:(?!\b(?:and|then|so)\b)[^,.;?]){0,40}"
_ASKING_IF_IT_CAN = r"\b(?:can|will) you\b[^.;]{1,50}\b(?:or|automatically|at all|ever)\b[^.;]{0,30}\?"
_ANY_EDIT = r"(?:\b(?:change|revise|edit|remove|delete|drop|switch|replace|swap|touch)\b|修?{change}|删|去掉)"
_LEAVE_IT = (
    r"(?:\b(?:don'?t|do not|let'?s not|no need to|rather not|never)(?: (?:want|need|wish) to)? "
    r"(?<!\b(?:who|they|patients|that) do(?:n'?t| not) )"
    r"|(?:不要|不用|不必|不想|不需要|无需|[先暂]不|勿|不(?=修?改)|(?<![分类性级区组])别)再?(?:[把将][^,.;]{1,20}?)?修?)"
)
_ONLY_LEAVING_IT = rf"^(?=.*?{_ANY_EDIT})(?!.*(?={_ANY_EDIT})(?<!{_LEAVE_IT}))"
_EDIT = r"change(?! (?:in|from|of|scores?|is|at|over|between)\b)|revise(?!d)|update|edit|modify|amend|fix|correct (?:the|that|my|it)|replace|swap|switch(?! (?:over )?to (?:{stage}|second-line|oral|rescue))|remove|delete|drop(?![- ]?outs?| in\b| of\b)|add(?!-on| on\b| [^,.;]{1,40} to (?:standard|usual|background))|reword|rephrase|rewrite|redo|undo|revert|reopen|unlock|unconfirm|take (?:[a-z0-9-]{1,20} ){0,4}(?:out|off|back)|get rid of|scrap|strike|ditch|bump|tweak|demote|promote|downgrade|relax|loosen|tighten|recalculate|recompute|rerun|make (?:it|that|the)|(?:increase|decrease|reduce|raise|lower|extend|shorten|lengthen|widen|narrow|broaden|expand|adjust|move|cut|push|bring) (?:the|it|that|our|follow|power|alpha|drop|attrition|age|[a-z-]{1,20} (?:from|to|up|down) )"

BUILT_IN_RULES = (
    IntentRule(
        name="generate",
        intent=Intent.GENERATE,
        priority=10,
        pattern=_lines(
            "# generate the protocol",
            r"{command}(?:重新|一键|自动)?{produce}[^,.;?]{0,36}{document}",
            "# 根据看板写一份方案",
            r"{command}(?:把|将|根据|依据|按|基于|用|照|就|结合)[^.;?]{0,24}(?:{produce}|整合|汇总|合成|合并|排)[^,.;?]{0,12}{document}",
            "# 方案先导出",
            r"{command}[把将]?[^,.;?]{0,8}{document}(?:给我|帮我|重新|可以|先|再|也|就|直接|赶紧){0,3}(?:生成|导|下载|写(?:出|了|一|吧|好)|打印|打出|整理|发我|发给我|发一|发过来|给我|出来|出一|出了|弄出|来一)",
            "# export it",
            r"{command}(?:重新)?(?:\b(?:(?:re-?)?generate|export|download)(?: it| everything| this| all)?|生成|导出|下载|写吧){end}|\b(?:generate|export) (?:it )?(?:anyway|regardless)",
            "# put it all together",
            r"{command}(?:(?:build|draft|write|compile|output|assemble|produce|print|create) (?:it|the thing|everything|the lot|what (?:we|you)[^,.;?]{0,16})(?: all)?(?:{end}|\?)|(?:pull|put|bring) (?:it all|everything) together)|\b(?:save|send|give|get|have|want|need)\b[^,.;?]{0,20} (?:as|in) (?:an? )?(?:word|pdf|docx)\b",
            "# show me the protocol",
            r"(?:\b(?:see|read|look at|show me|view|preview)\b[^,.;?]{0,12} (?:the|my|our) (?:[a-z]{1,10} )?(?:protocol|document)\b|看[看一下]{0,2}(?:完整|整个|最终|整份)的?{document})|(?:给个?|要|需要|来个?)(?:一[份个版])?[^,.;?]{0,6}(?:草稿|初稿|的版本|word版?|pdf|docx){end}|(?:生成|合成|写成|导出)一[份篇版个]{end}",
            "# turn this into a document",
            r"{command}(?:turn|put|pull|convert|bring|stitch|combine|merge|roll|wrap|package|format|knock|throw)\b[^,.;?]{0,30}(?:\b(?:into|to|as|together|up)\b[^,.;?]{0,20}{document}|{document} together)",
            "# write it up",
            r"\b(?:write|draft|type) (?:it|this|everything|the whole thing)(?: all)? (?:up|out)\b|{produce} the (?:whole|full|entire) thing\b",
            "# I need the protocol",
            r"{command}(?:need|want|(?:i|we)(?:'d| would) like|(?:(?:i'm|we're) )?ready for|time for|have|see|get|show me|go ahead with|redo|refresh|(?:can|could|may) (?:i|we) (?:have|get|see)) (?:(?:it|this|that) (?:as|in) )?(?:the |a |my |our )?(?:[a-z]{1,10} ){0,2}{document}(?: {document})?(?:{end}|\?| (?:as|in|of|for|by|to|with|so|out|version|file|copy|draft|today|tonight|written)\b)",
            "# 给我一份方案",
            r"(?:给我|发我|我要|我想要|我需要|想看|来一?[份个版]|要一?[份个版])[^,.;?]{0,8}{document}{end}|(?:出|导|生成|打印?|写|整理)一[份版稿](?:{end}|[我给看])|(?:汇总|整理|写|合)成[文稿]|(?:导|转|弄|整|搞|拼)[成个一][^,.;?]{0,6}{document}",
            "# Word please",
            r"^{please}(?:the )?(?:full |final |whole |完整的?)?{document}(?: {document}| file| export|版)?,? ?(?:please|pls|plz|now|asap|谢谢)",
            "# time we download the pdf",
            r"(?:\b(?:(?:re-?)?generate|export|download|(?:spit|print|churn) out)\b[^,.;?]{0,25}|(?:生成|导出|下载)[^,.;?]{0,10}){document}",
            "# run the export",
            r"{command}(?:re-?)?(?:export|download|generate)\b(?! (?:[a-z]{1,12} ){0,2}(?:data|records|random|allocation|sequence|list|codes?|evidence|hypothes|ideas?|examples?|options|suggestions|from|of)\w*)|\b(?:run|do|start|redo|hit|trigger) (?:the|an|another) export|\b(?:export|download|word file|docx|pdf) (?:again|please|pls|now)\b",
            "# 方案整理出来",
            r"{document}[^,.;?]{0,10}(?:生成|导出|下载|[做写弄整搞打导拼理]出来|出一[份版下]|来一[份版])|{command}(?:重新)?(?:导|生成|导出|下载)(?:一?[次遍下份版]|出来|给我|看看|试试)|{command}成[文稿]|{command}出[个份]?[稿文]",
            "# give me something to send",
            r"{command}(?:compile|assemble|put|turn|make|pull)\b[^,.;?]{0,25}\bsomething\b|\bgive me something\b[^,.;?]{0,20}\b(?:send|hand|submit|print)\b|{command}(?:give|send|get|email|hand) (?:me|us) [^,.;?]{0,25}\b(?:draft|copy|printable|to (?:print|send|submit))|\b(?:i|we) (?:just )?(?:need|want) (?:it|this|everything|something)\b[^,.;?]{0,20}{document}",
            "# the protocol is due, write it",
            r"{document}[^?]{0,60}{command}(?:(?:create|produce|make|write|build|draft|send) (?:it|one)\b|(?:出|写|弄)一[份版]|写出来)",
        ),
        unless=_lines(
            "# don't generate",
            _PUT_OFF + "(?:generat|export|download|writ|draft|creat|produc|生成|导出|下载|写|出方案|出文档)",
            "# generate the random sequence",
            r"\bgenerate (?:the |an? )?(?:random|allocation)|生成[^,.;]{0,3}(?:随机|序列|分组)|(?:导出|下载)(?:的|不了|失败|数据|病[历例])|(?:数据|病历|系统)[^,.;]{0,4}导出",
            "# export it later",
            r"{later}|\bmake sure\b|写[错得的]|[里中][^,.;]{0,4}写|写[进到入]|生成(?:的|后|之|以后)|\bin the protocol\b|\bprotocol (?:says|states|requires|will|would|involves)\b",
            "# 导出就算了",
            _PUT_OFF_AFTER,
            "# explain how to export",
            _ASKING_ABOUT + "(?:{produce})",
            "# can you export PDF or only Word?",
            _ASKING_IF_IT_CAN,
            "# is it a Word file?",
            r"^(?!.*(?:{can_you}|(?:can|could|may) (?:i|we) (?:have|get|see) |\bsee what|看看.{0,8}长什么样)).*{asking}",
            "# my first time with a protocol",
            r"\b(?:never|first time|new to)\b|第一次|没写过|新手",
        ),
    ),
    IntentRule(
        name="confirm",
        intent=Intent.CONFIRM_SYNC,
        priority=20,
        pattern=_lines(
            "# confirm this stage",
            r"^(?=.*?{confirm}).*?{command}{confirm}{this}(?:无误|通过|完毕|完成|掉|上去?|过去|起来|下来|好)?(?:{end}|吗| (?:is|are) (?:correct|right|fine)|(?: for (?:me|us)| please| now){0,2}\?| (?:and|so|then|but|before|as)\b|并|然后|进入|继续|{confirm})",
            "# PICO可以确认了",
            r"^(?=.*?{confirm}).*?{start}{please}[把将]?{this}(?: is| are| looks? (?:good|fine|right)| can be)? ?{please}{confirm}{this}(?:无误|通过|完毕|掉|上去?|过去)?{end}",
            "# 没问题确认",
            r"(?:没(?:啥|什么)?(?:问题|意见|毛病)|可以|无误|挺好的?|不错|就这样|就按这个|ok|不用改|不改|同意|满意|看过|核对过|整理一?下)了?{please}{confirm}|\b(?:nothing to (?:add|change)|no changes?|want it) {confirm}{this}{end}|^{please}(?:同意|认可|通过|agreed)[,.!]{please}(?:进入?|到|move on|next)",
            "# 就这么定了",
            r"就(?:这么|这样|按这个|按这样|照这个|按这版|用这版|这版)(?:定|来|办|存)|{start}{please}{this}(?:就这样|就?定了|通过|过了|就这么着|就这么定){end}",
            "# mark it done",
            r"\b(?:mark|tick|call|consider) [^,.;?]{0,30}\b(?:done|complete|completed|final|confirmed|off|settled)\b|\b(?:lock|sign|close|check) (?:it|this|that|them|these)(?: [a-z]{1,10})? (?:in|down|off|out)\b|\bwrap th(?:is|e) (?:stage|section) up\b|\b(?:close|complete|finish|wrap up|keep|go with) (?:out |off )?(?:this|that|the current) (?:stage|section|step|version|wording){end}|\b(?:record|file|log|bank) (?:it|that|this){end}|\bmake (?:it|this|that) (?:final|official)|\blet'?s go with (?:it|that|this){end}$",
            "# looks good",
            r"^{please}(?:lgtm|(?:looks?|sounds?|all) (?:good|great|right|correct|fine)(?: to me)?|good to go|没问题)[.! ]?$",
            "# put it on the board",
            r"\b(?:put|add|write|push|record|send|store|move|copy|post|pop|stick|get|log|file|enter|pin)\b{this} (?:up )?(?:on|to|onto|in|into) (?:the )?board\b|\bupdate the board(?: with (?:this|that|these|it))?{end}|\bgo(?:es)? (?:on|onto) the board|\bput (?:it|this|that) up{end}",
            "# 写进看板",
            r"(?:更新|写|填|记录?|放|存|录|推送?|加|传|挂|贴|同.)[到进入上至]{this}(?:看板|面板|右[侧边])|[往在]看板[上里]?[存写放记填]|(?:标记?|设置?|置|算)[为成作]?已?(?:确认|完成)(?:{end})|(?:更新一?下?|上)看板{end}|(?:同步|保存)[到进至]方案[里中]?{end}",
            "# that's final",
            r"{start}{please}{this}(?:'s| is| are) (?:all )?(?:final|approved|good to go|signed off){end}|{start}{please}(?:确定|存一?下|存了|存上|存吧|记下来|记上|记录下来|定了|拍板|锁了|锁上|存|锁){end}(?:$|{please}(?:进入?|到)?下一)|(?:ok|可以|行|没问题)了?[存锁定][了吧]{end}",
            "# save what we have",
            r"{command}(?:confirm|save|sync|lock|approve|finali[sz]e|commit|store|freeze) (?:it|this|these|those|them|what|everything|the (?:current|above|lot)|my answers?)\b(?! (?:is|was|with|by|for later))",
            "# 那我们定稿吧",
            r"(?:确认|保存|同步|锁定|敲定|定稿|定下来|存[上好下档起]|存一下|存了)(?<!(?:病理|影像学?|检查|经|复核|独立|培养|冷冻|低温|冰箱|℃|°c|密封|信封|标本|样本|血清|资料|需|未|已经?|待|由|中心|专人|诊断|医[生师])[^,.;]{0,8})(?:一?下|来|掉|好|上|起来|了再说[^,.;]{0,4})?{end}",
            "# confirm the revised wording",
            r"{command}{confirm}[^,.;?]{0,25}(?:{stage}|\b(?:stage|section|board|wording|numbers)\b|看板|阶段)(?:{end}| (?:and|as|then|so|now)\b|\?)",
        ),
        unless=_lines(
            "# 先不要确认",
            _PUT_OFF + "(?:confirm|lock|sav|sync|finali|stor|commit|approv|submit|board|确认|存|同步|锁|提交|定|看板)",
            "# 我要跟主任确认",
            r"{later}|确认一?下[,:].{4}|\b(?:to|just) confirm[,:]|[跟和向找][^,.;]{1,8}确认|\bconfirm (?:it |this |that )?with\b",
            "# confirming can wait",
            _PUT_OFF_AFTER,
            "# tell me how to confirm",
            _ASKING_ABOUT + "{confirm}",
            "# can you save drafts at all?",
            _ASKING_IF_IT_CAN,
            "# should I confirm?",
            _ONLY_ASKING,
            "# we confirmed it",
            r"\b(?:we|i|already) (?:confirmed|saved|locked|approved)\b|确认[过的]|\b(?:change|replace|swap)\b(?<!\b(?:to|no) change)|(?:{change})[成为]",
        ),
    ),
    IntentRule(
        name="guidance",
        intent=Intent.ASK_GUIDANCE,
        priority=30,
        pattern=_lines(
            "# what's next",
            r"\bwhat(?:'?s| is| are| comes| happens)? (?:the |my |our )?(?:next|now|then|left|remain(?:s|ing)|first step|after th)|\b(?:now|then) what\b|{start}{please}next(?: steps?)?(?:\?|{end})|\bwhere (?:to|next|now)(?:\?|{end})",
            "# what is still missing",
            r"\b(?:what|whats|which|where|anything|something|any|am i|are we)\b[^,.;?]{0,40}\b(?:missing(?! (?:data|values?|at random|outcome))|left(?! vent| atri| main)|incomplete|outstanding|unfinished|unconfirmed|remaining|lacking|blank|empty|gaps?|holes?|next|pending|blocking|holding|stopping|overlooked|forgotten|needs to be done|still (?:needs?|have to|open|required|to|waiting))\b",
            "# what else do you need",
            r"\bwhat (?:else|more|other (?:info|detail))|\banything else\b[^.]{0,40}(?:\?|need)|\bwhat (?:info[a-z]* |details )?(?:do )?you (?:still )?(?:need|want)\b|\bneed (?:anything |more )?from me\b",
            "# what should I do now",
            r"\b(?:what|which|where)\b[^,.;?]{0,25}\b(?:i|we|im|i'm|me)\b[^,.;?]{0,18}\b(?:do|doing|get done|work(?:ing)? on|tackle|fill(?: in| out)?|focus(?:ing)? on|provide|give you|tell you|put|type|enter|finish|complete|sort out|go)(?:{end}|\?| now| first| here| today| at this| in this| for this| to (?:finish|complete|move|get)| before| after)",
            "# where do I start",
            r"\b(?:where|how) (?:(?:do|should|can|shall|would) (?:i|we)|to|(?:i|we) should) (?:even )?(?:start|begin|get started|get going|proceed|continue|go from|move (?:on|forward)|pick up)",
            "# where are we",
            r"\bwhere (?:are we|am i|we are|(?:do |does )?(?:we|i|things|it) stands?|were we|was i|(?:did|had|have) (?:we|i) (?:leave|get|got|stop)|we (?:left|got))\b|\bhow (?:far|close|complete|much)\b[^,.;?]{0,16}\b(?:are we|am i|have (?:we|i) (?:got|done|come)|along|protocol|to do|to go|board|left|done|longer)\b|\bhow (?:are we|am i) (?:doing|getting on)",
            "# I'm stuck",
            r"\b(?:i'?m|i am|we'?re|feel|totally|completely|bit) (?:a bit |a little |totally |completely |kind of |so )?(?:stuck|lost(?! to))\b|\b(?:guide|walk|lead|take) (?:me|us)\b(?! through (?:how|what|why)| to| back)|\bpoint me\b|\b(?:help me|need help) (?:get |getting )?(?:start|begin)|\bgive me (?:some )?(?:direction|guidance)|\bto-?do\b|\byou (?:lead|drive|ask)\b|\bask me (?:what|the|q)|{start}help(?: me| please| pls)?[.!?]*$",
            "# show progress",
            r"\b(?:know|sure|idea|me) what to (?:do|say|write|put|type)\b|\bwhere things (?:are|stand)|\b(?:my|our|the|current|overall|show|check) (?:progress|status)\b(?! of (?!the board|the protocol|my|our))|\b(?:progress|status) (?:check|update|report|so far|of the board)|\bmiss(?:ed|ing)? (?:anything|something)|^{please}(?:help|help me|status|progress)(?:\?|{end})|\b(?:recap|catch me up)\b",
            "# are we nearly there",
            r"\b(?:are we|am i|is it|is this|is everything|is the (?:board|protocol)|is this (?:stage|section)) (?:nearly |almost |all |about |close to )?(?:there|done|complete|covered|filled|finished|ready|good to)\b|\bwhat have (?:we|i) (?:got|covered|done)|\bwhat(?:'s| is) (?:still )?(?:needed|required)(?: here| now| from| to (?:fin|com|con)|\?|$)|\b(?:next|first) (?:step|move|thing)s?\b[^.]{0,30}\?",
            "# which stage is open",
            r"\b(?:which|what|how many) (?:more |other |of the )?(?:part|stage|section|step|bit|box|field|card)(?:e?s)?\b|\bhaven'?t (?:i|we) (?:done|filled|covered|given)|\b(?:have|got) enough (?:to|for) (?:move|go|gen|conf|the protocol)|\b(?:can|should) (?:i|we) move on|{stage}[^.;?]{0,20}\b(?:first|next)(?:\?| or\b)|\bwhat order\b",
            "# 下一步做什么",
            r"(?:下一步|下步|第一步|接下来|接着|然后|后面|下面|现在|之后|往下)[^,.;?]{0,8}(?:[做干填聊弄搞写谈][点些]?(?:什么|啥|嘛|哪)|怎么(?:办|做|走|弄|搞|继续|推进)|咋|是(?:什么|啥)|[该到去]哪)|(?:下一步|接下来|然后|下面|后面)(?:呢|\?)|^{please}下一步{end}",
            "# 还缺什么",
            r"(?<![准方误偏相])[缺差漏剩][了些点下着少]{0,2}(?:什么|啥|哪|多少|几)|还少|[还有][^,.;?]{0,3}(?:什么|啥|哪)[^,.;?]{0,8}(?:没|未|补|填|完善|空|缺(?![点陷]))|哪[^,.;?]{0,10}(?:没(?!有?做过)|未|空|不完整|不全|要补|完善|薄弱)|遗漏|漏掉的|缺的|缺项|漏项|落下",
            "# 需要我提供什么",
            r"(?:还|需要我|要我|我该|我得|我要)[^,.;?]{0,4}(?:补充?|提供|填写?|完善|做|干|说|告诉你|准备)[些点]?(?:什么|啥|哪)|还(?:需要|要)(?:什么|啥|哪些)|先[做填弄聊搞定写干从](?:什么|啥|哪)|先[^,.;?]{1,10}还是先|(?:这一?步|这里|这块|阶段)[^,.;?]{0,4}[填做写干][些点]?(?:什么|啥|哪)",
            "# 从哪里开始",
            r"从(?:哪|何|什么地方)[^,.;?]{0,5}(?:开始|入手|下手|着手|说起|做起|继续)|(?:怎么|如何|咋)(?:开始|开头|下手|入手|继续|推进|往下)|无从下手|没有?(?:头绪|思路)|卡住|卡在|一头雾水|[有好]点?[懵蒙]|迷茫",
            "# 进度",
            r"进度|进展(?:如何|怎|咋|到)|到哪[一儿里]?(?:步|个阶段|了)|在哪一?(?:步|个阶段)|到第几|完成(?:了?多少|度|了?百分|了?几|情况|得怎)|(?:引导|指导|带着?|指引|领着)一?下?我|指[个条][方路明]|不知道[^,.;?]{0,4}(?:[做干填写说](?:什么|啥)|怎么办)|教教我|带带我|你(?:来)?问我|听你(?:的)?安排|你来带",
            "# 填完了吗",
            r"还有[^,.;?]{0,6}(?:要|没|需)[^,.;?]{0,3}(?:补|填|做|完|说|提供|确认)|(?:[填做弄写搞][完齐好全]|[齐全]|完整|完成)了?[吗没]|是不是[都快就][^,.;?]{0,3}[完齐好]|^{please}(?:我们?|现在){0,2}应?该(?:怎么(?:做|办|弄)|[做干](?:什么|啥|嘛))|(?:还|有)[缺差漏][^,.;?]{0,5}[吗不没]|还有(?:几|多少)[步个项]|离[^,.;?]{0,8}(?:多远|多久)|(?:能|可以)(?:进入?|到)?(?:下一|往下)[^,.;?]{0,4}吗",
            "# list the gaps",
            r"\b(?:list|show|summari[sz]e|tell me|overview|rundown|run through|remind me)\b[^.;?]{0,30}\b(?:done|left|missing|outstanding|remaining|gaps|so far|to do|board|stages)\b|(?:列|盘点|梳理|总结|汇总|看看|看一?下|检查|捋)[^.;?]{0,12}(?:完成|没填|[还没]缺|空着|待办|看板|没做|到哪)",
            "# why is the stage at 50%",
            r"\b(?:stage|section|board|progress)\b[^.;?]{0,25}\d ?%|(?:阶段|看板|完成度)[^.;?]{0,10}\d ?%",
            "# is that enough?",
            r"^(?=.*?{process})(?!.*(?:\d|{confirm}|{produce}|{change}|{design_fact}|{condition}|{measure}|\b(?:mean|why|who|edit|change|difference|usually|anyone|reviewers?|journals?|power|sample|trials?|studies|analysis)\b|\bwhat(?:'s| is) an? |伦理|审批|注册|多少例|检验|分析|意思|为什么|为啥|区别|一般|通常|什么是|干嘛的|有人)).*?{asking}",
        ),
        unless=r"[把将][^,.;]{1,25}(?:{change})|(?:漏了|遗漏了)[一个]",
    ),
    IntentRule(
        name="put-off",
        intent=Intent.CHAT,
        priority=40,
        pattern=_lines(
            "# don't confirm",
            _PUT_OFF
            + r"(?:\b(?:confirm|generat|export|lock|sav|sync|finali[sz])(?:e|ing)?\b|\bthe (?:document|protocol|word)\b|确认(?!诊断)|生成(?!随机)|导出|保存|同步(?!放|化)|锁定|提交|定稿|出方案|出文档|看板|\bboard\b|[存锁定]{end})",
            "# 确认先放一放",
            _PUT_OFF_AFTER,
            "# 别改",
            _ONLY_LEAVING_IT,
            "# confirm later",
            r"{later}[^.;]{0,6}(?:确认|生成|导出|同步)|\b(?:confirm|generate|export)\b[^.;]{0,25}\b(?:later|tomorrow|afterwards)\b",
            "# hold on",
            r"{start}{please}(?:hold on|hang on|wait|not yet|not now|(?:one|a|give me a) (?:sec|second|moment|minute|min)|let me (?:think|check|ask)|bear with|等等|等一?下|等会|稍等|再?想想|让我再?想|先?不急)(?:[^,.;]{0,10}[.!]?$|,[^\d]{0,30}$)",
        ),
        unless=rf"(?<!再|要|想|得|需|{_LEAVE_IT})(?:{{change}})[成为]|(?<!{_LEAVE_IT})\bchange [^,.;]{{1,40}} to\b|\b(?:wrong|meant|instead|should be)\b|错|不对",
    ),
    IntentRule(
        name="revise",
        intent=Intent.REVISE,
        priority=50,
        pattern=_lines(
            "# change the dose",
            rf"{{command}}(?:also |should |must |will |'ll |(?:need|have|want|wants us|decided|going|had|got) to |better |maybe |probably |(?:can|could) we ){{0,2}}(?:{_EDIT})\b",
            "# I meant weekly",
            r"\b(?:scratch that|correction(?<=(?:^|\b(?:an?|one|small|quick|minor) )correction)|i meant?\b|my (?:mistake|bad)|misspoke|mistyped|misread|changed (?:my|our) minds?|change of plan|second thoughts?|on reflection|i was wrong|typo|forgot (?:to|one|about|an?)|one more thing|go back and|after all|i (?:said|told you)|should (?:be|have been|read|say) [^.;]{1,40}\bnot\b|should (?:have been|read|say)|(?<!would )needs? (?:to be )?(?:chang|updat|correct|revis|edit|fix|amend|reword))",
            "# that's wrong",
            r"\b(?:is|was|are|that's|got (?:it|that)) (?:wrong|incorrect|not right|a mistake|out of date)\b|\binstead(?:{end})|{start}also (?:include|exclude)\b|\bany ?more\b|\b(?:the )?other way (?:a)?round|\bback to (?:the |our |my )?(?:original|old|previous|earlier|first|what)|\bso (?:the |our )?[a-z -]{1,20} (?:becomes|is now|changes)\b|\b(?:is|are|it's) now\b[^.;]{1,30}\bnot\b|\bnot what i\b|\byou(?:'ve| have)? (?:wrote|written|put|got|recorded|mis[a-z]{3,10})\b|\b(?:was|were) (?:meant|supposed) to (?:be|say)|\bturns out\b|\b(?:has|have|needs?) to (?:become|change|go(?: up| down|{end})|come (?:out|off|down))",
            "# actually it is weekly",
            r"^(?:actually|no,(?! there| we (?:have no|don))|no no|no wait|wait,|sorry\b(?! to| for),?(?=.*(?:\d|\bnot\b|should))|oops|oh and\b|oh,? also)(?! (?:thanks|thank you|i don't (?:know|understand|follow)))[^?]{8}",
            "# use 12 instead of 6",
            r"\b(?:let'?s|go with|use|prefer|rather|it'?s|make)\b[^.;]{1,50}\b(?:rather than|instead of)\b|\bactually{end}|\bno longer\b|\b(?:we|i) (?:should|need to|want to|'d like to) also\b|\b(?:should|needs? to|has to) be \d[^,.;]{0,12}{end}|\d[^,.;]{0,12},? not \d|^not [^,.;]{1,25}, |\binstead of (?:the )?\d",
            "# we have switched drugs",
            r"\b(?:we(?:'ve| have|'re| are)?|i(?:'ve| have|'m)?) (?:decided to |now )?(?:chang|switch|revis|dropp?|remov)(?:e|ed|ing)?\b|\b(?:earlier|before|previously) i (?:said|wrote|gave)|\bi (?:gave|told|said|mentioned|entered|typed|put)\b[^,.;]{0,20}\b(?:earlier|before|above|previously)|\b(?:had|have|decided|need) to (?:drop|remove|change|switch|replace|revise|amend)\b|\bdecided against\b|\bwants? [^,.;]{1,40} (?:now|instead){end}|\bshould be (?:a (?:bit|little) )?(?:longer|shorter|higher|lower|wider|narrower|stricter)\b(?! than| in)|\bbe (?:changed|switched|replaced|updated|amended|corrected|reworded)\b|^(?:it|that)(?: isn'?t|'s not| is not) [^,.;]{1,25}, |\b(?:isn'?t|is not) [^,.;]{1,25}, it(?:'?s| is| should)\b|\boutdated\b|\b(?:forget|ignore|disregard) (?:what|the|that|my|about)\b|\b(?:also add|add that|to add:)|\b(?:board|card|it) (?:still )?(?:says|shows|has|lists)\b[^.;]{1,40}\bbut\b|\b(?:wants|asked|told) (?:us |me )?(?:to (?:change|drop|add|remove|switch)|[^,.;]{1,30}(?:changed|dropped|removed|added))",
            "# 改成队列",
            r"(?:{change})(?:成|为|到|用|做|回|掉|一下|下|一改|个)|(?:修改|更改|改改|更正|纠正|变更|重写|重算|重来|重新[写填定选算]|撤[回销掉]|收回|推翻|作废|不算数|当我没说|纠个?错)|(?=[改换]){change}(?<![可易难能]改)|对调|互换|调换|重新(?:表述|描述|措辞|估|计算|考虑|说)|[把将][^,.;]{1,25}(?:{change}|[去删撤拿加]了|[提降调][高低到至成]|延长|缩短|放宽|收紧|扩大|缩小|增加|减少|加[上进到入]|[挪移降升][到为成])",
            "# 删掉这条",
            r"删[掉除去了]|去掉|拿掉|划掉|砍掉|不要了|取消|补充(?:一[下点个条句]|[下个:,])|(?<!基础上)再(?:加|补|增加|添)|(?<!基础上再?)[加补]上|[加补]一?[个条项]|(?:增加|新增|添加|追加)一[个条项]|还要加|忘了?[说加提写]|漏[了写说]",
            "# 说错了",
            r"[说写记填弄搞打敲看算输]错|[写说弄搞]反|口误|笔误|改主意|有误|不太?(?:对|准确)[,.!]|{start}不对|(?<!是)不是[^.;]{1,20}(?:而是|,是|应该是)|是[^.;]{1,20}不是(?<!是不是)|^(?:等等|等一?下|抱歉|不好意思|哦不)[^.;]{0,14}应(?:该是|为)|[得要]再[严松宽长短高低]|我(?:的意思|说的)是|(?:放宽|收紧|延长|缩短|[上下]调|调[高低]?|扩大|缩小|限放|压缩|拉长)[到至为成]|(?:放宽|收紧|延长|缩短|调[高低大小]|[提降]高?低?)一[点些下]|^(?:其实)?不是[^,.;]{1,12},|[给估算写定报][高低大小多少]了|太[高低大小长短宽窄严少多]了?,[^,.;]{0,4}[延缩提降加减放按用]|[从由][^,.;]{1,12}(?:变[为成]|[加减增]到)|(?:算了|想了|想想|考虑了|商量|讨论)[^.;]{0,8}还是",
            "# 18 is too low, use 40",
            r"(?:提高|降低|增加|减少|[提降升加减缩])[到至]\d[^,.;]{0,8}[吧,]|\d[^,.;]{0,6}太[高低大小长短宽窄严少多乐保][^.;]{0,12}\d|[挪移降升][到为成][^,.;]{0,4}(?:次要|主要)|(?:也|一并)(?:加|算|放|排除|纳入)[进上掉]|少[写说]了|\btoo (?:high|low|long|short|narrow|broad|wide|strict|optimistic|small|big)\b[^?]{0,30}\b(?:use|make|go|say|try|set)\b|\bshould(?:n't| not)? (?:really |actually )?(?:be (?:a |the )?(?:primary|secondary|there|removed|dropped)|have (?:said|written))|\b(?:retract|withdraw|take back) (?:that|what|my)|\bset (?:the )?[a-z -]{1,20} (?:back )?to \d",
            "# power from 0.8 to 0.9",
            r"(?:\b(?:power|alpha|drop-?out|attrition|follow-?up|sample size|margin|age limit)\b|把握度|效能|α|脱落率|随访(?:时间|期)?|样本量|界值) ?(?:from |[从由])[\d.一二两三六半][^,;]{0,10}(?: to |[到至成])[\d.一二两三六半]",
            "# 还是做队列吧",
            r"{start}(?:那|我们|我看|要不)?还是(?:[^,.;]{1,20}吧|[以用按做选定看])|(?<![是算用选做][^,.;]{1,12})还是[^,.;]{1,12}吧|(?<!是)不是[^,.;]{1,12}是|(?<![病患][人者]就|分|性|级)[不别]再?(?:做(?!了)|用|要|看|设|限|搞|收|纳入|算|分层)[^,.;]{0,10}了{end}|{start}(?:另外|对了|哦对|还有),?[^,.;]{0,8}(?:还要|也要|再|加|也算|也得)|[里中]再?加|(?:刚才|之前|前面|刚刚|原来|上面)[^,.;]{0,14}(?:不算|作废|不准|不太?对|错|不行|不合适|做不了|太[高低大小长短宽窄严乐保])",
        ),
        unless=_lines(
            "# should I change it?",
            r"^(?!.*(?:{can_you}|\b(?:can|could) (?:we |the [^,.;?]{1,30} be [a-z]{3,10}ed to )|(?:能不能|可以|能否)(?:{change})[成为到])).*{asking}",
            "# explain why we drop it",
            _ASKING_ABOUT + _ANY_EDIT,
            "# don't change it",
            _ONLY_LEAVING_IT,
            "# 换药的患者改用针剂的比例",
            r"\b(?:who|whose|if they|when they)\b[^,.;]{0,25}\b(?:no longer|any ?more)\b|(?:{change})[^,.;]{0,15}的(?:患者|病人|比例|发生率|时间|次数)|(?:{change})(?![成为到用看])[^,.;]{0,2}率",
        ),
    ),
    IntentRule(
        name="design-and-more",
        intent=Intent.MULTI_STAGE_INPUT,
        priority=55,
        pattern=_lines(
            "# an RCT in adults with asthma",
            r"^(?=.*?{design_fact}).*?(?:{pico_fact}|{endpoint_fact}|{size_fact}|{question_fact}|{evaluation_fact})",
            "# cohort, stroke, two sites",
            r"^(?=.*?{design_fact})(?=.*[,.;].*[,.;].).*?(?:{condition}|{measure})",
            "# sepsis, a cohort",
            r"^(?=.*?{design_fact})(?=.*[,.;?].).*?(?:{condition}.*[,.;?]|[,.;?].*{measure}|\b(?:whether|does)\b|能否|是否)",
        ),
        unless=_lines(
            "# which cohort?",
            r"{asking}[^,.;?]*[.?!]?$|^(?!does |can (?!i |we |you )).*\?|\b(?:explain|underst[ao]|difference between)|讲讲|解释|区别",
            "# no RCT has tested it",
            r"\b(?:nobody|no one|only|(?:no|few|previous|existing|prior|published|earlier) (?=(?:[a-z]{1,15} )?(?:stud|trial|rct|cohort)))[^,.;]{0,40}{design_fact}(?!.*{design_fact})",
            "# 既往只有队列",
            r"(?:没人做|没有|既往|已有|文献|只有|都是|多为|缺乏|缺少)[^,.;]{0,16}{design_fact}(?![^,.;]*[,.;].*{design_fact})",
            "# stratified by age",
            r"^(?!.*(?:{endpoint_fact}|{size_fact})).*(?:\bstratif|\bminimi[sz]ation|分层)",
        ),
    ),
    IntentRule(
        name="research-question",
        intent=Intent.PROVIDE_INFO,
        priority=60,
        only_in=FIRST_STAGE,
        pattern=_lines(
            "# does aspirin prevent stroke",
            r"(?:^|[,:] ?)(?:does|do|is|are|can|could|will|would)\b..{1,120}\b(?:reduc|improv|prevent|increas|lower|decreas|predict|affect|caus|shorten|prolong|delay|rais|cut|help|associated|linked|related|better|worse|superior|(?:non-?)?inferior|effective|safe|risk|detect|outperform|slow|speed|as good)",
            "# whether naps help",
            r"^(?:whether|to (?:see|find out) (?:whether|if)) ",
            "# what is the effect of statins",
            r"\b(?:what is|what's|what are) the (?:effect|impact|incidence|prevalence|association|risk factors|relationship|(?:diagnostic )?accuracy|efficacy)s? (?:of|between|for)\b",
            "# 针刺能否改善失眠",
            r"(?:能否|是否|是不是|能不能|会不会|可否|能|会|可以)[^,.;?]{0,20}(?:降低|减少|改善|提高|预防|增加|预测|影响|缩短|延长|延缓|导致|优于|劣于|相关|有关|有效|缓解|减轻|促进)",
            "# 运动对血糖有没有影响",
            r"对[^,.;?]{1,25}(?:有没有|有无|有何|有什么|有)(?:影响|效|作用|用)|有多大(?:作用|影响|效果)|有(?:没有|无|什么|啥)(?:关系|关联)|(?:危险|影响)因素(?:有哪些|是什么)",
            "# I wonder whether sepsis recurs",
            r"\b(?:wonder(?:ing|ed)?|curious|know|find out|understand) (?:whether|if|why)\b.*{condition}|想(?:知道|弄清|搞清|弄明白|搞明白).*{condition}|{condition}.*想(?:知道|弄清|搞清|弄明白|搞明白|找)|\bwhy (?:do )?some (?:of )?(?:my|our|patients)\b|为(?:什么|啥)有[些的]",
        ),
        unless=r"\b(?:you|pico|sample size|bias|confounding|case-control|blinding|randomi[sz]ation|my (?:question|study|topic)|this (?:question|topic))\b|\b(?:can|do|should) (?:i|we)\b|你|样本量|偏[倚差]|混杂|盲法|这个(?:问题|题目|选题|课题)|{endpoint_fact}|{size_fact}",
    ),
    IntentRule(
        name="question",
        intent=Intent.CHAT,
        priority=70,
        pattern=_lines(
            "# why?",
            r"{asking}",
            "# explain blinding",
            r"{start}{please}(?:explain|tell me|show me how|describe|define (?:an?|the term)|clarify|remind me|give me (?:an? |some )?(?:example|idea)|suggest|recommend|help me understand|teach me|talk me through|eli5)\b",
            "# I don't understand",
            r"\b(?:don'?t|do not|never|can'?t|didn'?t) (?:really |quite |fully )?(?:underst[ao]|get (?:why|what|how|it|the d)|follow(?![- ]up| them))|\b(?:not sure|wonder(?:ing)?|curious|no idea|no clue|unclear) (?:what|how|why|if|whether|about)\b|\bdifference between\b[^\d]{0,60}$",
            "# 讲讲偏倚",
            r"解释|讲讲|讲一?下|介绍一?下|科普|举[^,.;]{0,8}例|不太?(?:懂|明白|理解)|没太?[看听搞弄]?(?:懂|明白|清楚)|的区别|推荐[一几]|给[点个些]建议",
            "# any tips",
            r"\b(?:never (?:heard|come across)|pros and cons|rule of thumb|any (?:tips|advice|thoughts|suggestions|ideas)|your (?:opinion|view|thoughts|take)|confus(?:ed|ing|es)|question about|quick (?:question|q)|just curious|out of (?:interest|curiosity))\b",
            "# 你觉得这样行不",
            r"[一-鿿](?:不|没)(?:\?|$)|有没有|取几|几分|你(?:觉得|认为|看呢|建议)|优缺点|利弊|没听说?过|没见过这|搞不[清懂]|分不清|想(?:问|了解)|问一?下|好奇",
        ),
        unless=r"{question_fact}|\b(?:want|like|aim|plan|hope) to (?:know|find out|see|study|test|investigate) (?:whether|if)\b|想(?:研究|探讨|探索|看看?|观察|验证)|^(?=.*?{design_fact})(?=.*?(?:{endpoint_fact}|{size_fact}))[^?]*\?.{20}",
    ),
    IntentRule(
        name="greeting",
        intent=Intent.CHAT,
        priority=80,
        pattern=_lines(
            "# hello",
            r"^{please}(?:hi|hiya|hello|hey|good (?:morning|afternoon|evening|night)|morning|afternoon|evening|thanks?|thx|ty|ta|many thanks|cheers|bye|goodbye|see you|got it|gotcha|i see|ah|oh ok|understood|makes sense|fair (?:enough|point)|good (?:point|to know)|cool|nice|wow|ugh|brilliant|interesting|lol|haha?|that(?:'s| is| was) (?:very |really )?(?:helpful|useful|clear)|that (?:helps|makes sense))\b[^\d]{0,60}$",
            "# 你好",
            r"^{please}(?:老师|医生)?(?:[你您]好|哈喽|嗨|在吗|在不|早上?好|早[安啊呀,]|[上中下]午好|晚上好|晚安|谢|多谢|(?:非常|太|十分)?感谢|辛苦|再见|拜拜|明白|懂了|知道了|了解了|收到|哈哈|原来|有道理|太好了|厉害|唉|哎)[^\d]{0,20}$",
            "# ok",
            r"^(?:ok(?:ay)?|great|好的?|嗯{1,3}|哦{1,3}|hm{1,4})[.!~ ]{0,3}$",
            "# that was quick, thanks",
            r"\b(?:thanks|thank you|lifesaver|appreciate|you(?:'re| are) (?:right|great|the best|good|better)|be right back|brb|i'?m back|back (?:now|in a|later|soon|from)|(?:talk|continue|pick this up) (?:later|tomorrow)|(?:gotta|got to|have to|need to) (?:go|run|dash)|(?:got|being|been) (?:paged|bleeped|called)|long (?:day|night|shift)|(?:i'?m|so) (?:tired|exhausted|knackered)|hate stat|my (?:head|brain)|lol)[^\d]{0,40}$",
            "# 明天再聊",
            r"(?:谢谢|多谢|感谢|辛苦了|久等|你说得对|你[真还]?[挺真很]|学到了|受教|(?:明天|回头|改天|晚点|待会儿?|一会儿?)再?(?:聊|弄|说|继续|来)|(?:我|先)去|回来了|刚下(?:手术|班|夜班|门诊|台)|累死|好累|太累|头[大疼]了?{end}|太难了|烦死|哈哈)[^\d]{0,14}$",
            "# I need coffee",
            r"^(?!.*\d).*\b(?:ha|heh|phew|yikes|argh|oof|sigh|omg|hated?|love|boss|coffee|lunch|dinner|weekend|pager|bleep|on call|post-?call|gives me|scares? me|drives? me|(?:i'?m|i am) (?:bad|terrible|rubbish|hopeless|useless|no good)|harder than|easier than|thinking (?:aloud|out loud)|kidding|joking|never mind|nevermind|no worries|sorry (?:for|about|i)|apolog[a-z]{1,4}|well done|good job|helpful|impress[a-z]{2,3}|you(?:'re| are| sound| seem| know))\b",
            "# statistics is hard",
            r"^(?!.*\d)(?=.*?{method}).*(?:\b(?:always|never|honestly|not my|bad at|scar[ey]|hard|tough|pain|nightmare|moan|rusty|forgot|remember)|不行|不会|不好|不懂|难|怕|晕|忘|弱|差|烦|老是|总是|一窍)",
            "# hmm, interesting",
            r"^(?:hm+|oh|ooh|huh|well|wow|right then|嗯+|哦+|噢|啊|哇|呃|额)[^\d]{0,8}(?:interest|that'?s|i (?:see|hadn|didn|never)|good|有点?意思|没想到|这样啊|懂|好像)|^(?!.*\d).*(?:\b(?:it'?s (?:late|been a)|(?:just|only) (?:exploring|browsing|looking|testing|playing)|hadn'?t thought|learn(?:ed|t) something|tired|sleep now|my eyes)\b|太晚了|睡了|随便看看|试试你|没想到|不错不错|忘光)",
            "# I always mix them up",
            r"\b(?:never (?:know|remember|get)|(?:always|keep) (?:mix|forget|confus|muddl)|honestly{end}|be back|^sorry, (?:got|was|had|i was|just)|where was i)|搞混|弄混|记不[住清]|傻傻|云里雾里",
            "# 今天好累",
            r"^(?!.*\d).*(?:今天|今晚|昨[天晚]|脑子|脑壳|好[困饿难烦]|困死|饿死|忙[死疯晕]|吃[个完]?饭|值班|下班|查房去|不好意思|抱歉|随[口便]问|开玩笑|不容易|真难|靠谱|挺好用|比我|给力|牛啊|真棒|服了|崩溃|头秃|心累|长见识|涨知识|学过|还给老师)",
        ),
        unless=r"^(?!.*(?:never know|mix|[搞弄]混)).*?(?:{pico_fact}|{design_fact}|{endpoint_fact}|{condition}|{evaluation_fact}|{measure}|\bto (?:study|know|look|test|compare)\b|\bpatients\b|想[做研看知]|发现|病人|患者)",
    ),
    IntentRule(
        name="size-and-more",
        intent=Intent.MULTI_STAGE_INPUT,
        priority=100,
        pattern=_lines(
            "# 50 per arm, primary endpoint death",
            r"^(?=.*?{size_fact}).*?(?:{endpoint_fact}|{follow_up_fact}|{question_fact})",
            "# n = 80, adults with gout",
            r"^(?!.*\d ?%[^.;]{0,40}(?:\bvs?\b|versus|placebo|usual care|安慰剂|对照)|.*(?:placebo|control|安慰剂|对照)[^,.;]{0,20}\d ?%)(?=.*?{size_fact})(?=.*[,.;].).*?{pico_fact}",
        ),
        unless=r"\b(?:pilot|previous|published|literature) |文献|预[实试]验|既往",
    ),
    IntentRule(
        name="endpoint-and-more",
        intent=Intent.MULTI_STAGE_INPUT,
        priority=110,
        pattern=_lines(
            "# adults with gout, the endpoint is pain",
            r"^(?>.*?{pico_fact}.*?[,.;]).*(?:\bend ?points?\b|\bsecondary\b|\bprimary(?! care| pci| prev)\b|终点|次要|[主首]要指标)",
            "# primary endpoint pain, in adults",
            r"^(?>.*?{endpoint_fact}).*[,.;].{0,16}(?:\b(?:population|comparator|intervention|participants are|patients are|in (?:adults|patients|children|women|men))\b|对象|受试者|人群|纳入|对照组?[是为用]|干预)",
            "# my question is new, and feasible",
            r"^(?=.*?{question_fact}).*?(?:{endpoint_fact}|{evaluation_fact})",
            "# feasible, and the endpoint is pain",
            r"^(?=.*?{evaluation_fact}).*?{endpoint_fact}",
        ),
    ),
    IntentRule(
        name="steering",
        intent=Intent.ASK_GUIDANCE,
        priority=120,
        pattern=_lines(
            "# go to the design",
            r"\b(?:go|move|skip|jump|talk|discuss|work|start|do|back|on|switch|look|open|take me|onto|now)\b(?: (?:on|to|about|with|at|the|straight|back|ahead|over)){0,4} {stage}(?: next| stage| section| part| bit)?{end}$",
            "# 说说样本量",
            r"(?:说说?|聊聊?|谈谈?|讨论|进入|[跳转回切]到|看看?|开始|去|做|算|弄)(?:一下|下)?{stage}(?:阶段|部分|这块|那块)?{end}$",
            "# move on",
            r"^{please}(?:move on|carry on|continue|keep going|next (?:stage|section|one)|继续|往下走?|(?:进入)?下一个?(?:阶段|步|个)){end}$",
        ),
    ),
    IntentRule(
        name="fact",
        intent=Intent.PROVIDE_INFO,
        priority=130,
        pattern=_lines(
            "# 每天两次,打算用半年",
            r"\d|[是为用率]|想|打算|计划|纳入|排除|患者|病人|对照|评分|治疗|我们|不适用|随机|随访",
            "# we use tablets",
            r"\b(?:is|are|was|were|will|would|have|has|use|using|want|plan|aim|expect|assume|include|exclude|patients?|none|n/a|by|with)\b",
            "# placebo",
            r"{question_fact}|{pico_fact}|{evaluation_fact}|{design_fact}|{endpoint_fact}|{size_fact}|{condition}|{measure}",
        ),
        unless=_lines(
            "# the board",
            r"{confirm}{this}{end}|{document}{end}|\bboard\b|看板",
            "# you said so",
            r"\b(?:you|actually|instead|rather|earlier|sorry|wrong)\b|你|其实|刚才|之前[说的]|原来|不对",
        ),
    ),
)
RULE_TITLES = {
    "generate": Text("Asks for the protocol document"),
    "confirm": Text("Confirms the stage"),
    "guidance": Text("Asks what comes next or what is missing"),
    "put-off": Text("Puts off confirming or generating"),
    "revise": Text("Changes, removes or adds something"),
    "design-and-more": Text("Gives the design and facts for another stage"),
    "research-question": Text("States the research question as a question"),
    "question": Text("Asks a question"),
    "greeting": Text("Greets or thanks"),
    "size-and-more": Text("Gives the sample size and facts for another stage"),
    "endpoint-and-more": Text("Gives an endpoint and facts for another stage"),
    "steering": Text("Steers to a stage"),
    "fact": Text("States a fact"),
}
