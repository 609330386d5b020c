"""Where a message steers the conversation, how a conversation opens, and which messages are no answer to file."""

from enum import StrEnum, auto

from protocol_agent.domain.stages import FIRST_STAGE, SAMPLE_SIZE
from protocol_agent.domain.vocabulary import STAGE_NAMES, compiled, tidy


class Opening(StrEnum):
    NOVICE = auto()
    RICH = auto()
    SKIP = auto()
    PLAIN = auto()


_CLAUSE_BREAK = (
    r"[,.;!~—]| - |(?<=\?)|\b(?:but|so|then)\b|\band(?= (?:go|move|let|do|talk|start|jump))|但是|然后|(?=直接)"
)
_GO = (
    r"\b(?:go|going|move|moving|jump|skip|switch|turn|return|back|proceed|continue|get|come|head|on|straight"
    r"|take me)(?: (?:on|back|straight|ahead|over|directly|right)){0,2} (?:to|with|into)\b"
    r"|\b(?:talk(?: about)?|discuss|work (?:on|out)|focus on|look at|start(?: with| on| from| at)?"
    r"|begin(?: with)?|tackle|open|show(?: me)?|revisit|review|calculate|compute|estimate|figure out|sort out"
    r"|define|help(?: me)? with|onto|(?:let'?s|to|we|now|please) do|^ ?do|next(?: is| up)?:?|now(?: for)?"
    r"|(?:just|only) need|(?:what|how) about)\b|说说?|聊聊?|谈谈?|讲讲?|讨论|进入|[跳转回切]到|切换到|跳转|返回"
    r"|去|看看?|开始|继续|做|计?算算?|估算|打开|弄|搞|接下来|下一步|下面|从"
)
_ACT = (
    r"{confirm}|{change}|修改|更改|\b(?:change|revise|edit|update|modify|fix|redo|reopen|correct|rewrite"
    r"|replace)\b|重[写做新]"
)
_BEFORE_NAME = (
    r"(?: ?(?:the|my|our|a|an|this|primary|secondary|safety)\b|一?下|这个|我们?的?|主要|次要|安全性|关于|把){0,3} ?$"
)
_FOLLOW_ON = (
    r"^(?:阶段|部分|这块|那里)?(?:[要想得也可以再先]|需要){0,2}(?:{change}|修改|确认|开始|[算说聊谈]一?下)"
    r"|^ (?:next|first|now)\b"
)
_SET_ASIDE = (
    r"{not_now}|不[说聊谈管做看算讨]|跳过|放一?放|放着|再[说聊谈]$|\bskip(?:ping)? (?!(?:ahead |straight |on )?to\b)"
    r"|\b(?:later|can wait|leave|forget|for now)\b"
)
_SETTLED = (
    r"\b(?:settled|done|fixed|final|ready|sorted|decided|finished|complete|clear|fine|good|set|already)\b"
    r"|已经?|[定想写做弄搞]好|确?定了|搞定|有了|完成|清楚|明确|没问题|差不多"
)
_FILLER = (
    r"\b(?:ok(?:ay)?|yes|please|pls|let'?s|let|us|can|could|shall|should|would|will|we|i|you|me|i'd|like|want"
    r"|need|to|the|my|our|is|are|it|it's|that|this|have|has|been|and|so|but|then|now|first|stage|step|section"
    r"|part|just|all|a|about|of|on|for|help|thanks|hi|hello|with|instead|yet|again|time|think|primary|secondary"
    r"|directly|straight)\b|[我咱]们?|你好|[你请先再来就也都把的了吧吗呢啊呀好那想要下和到]|一下|可以|现在|直接"
    r"|帮|阶段|部分|这块|这个|问题|关于|主要|次要|暂时"
)
_NOD = (
    r"\b(?:continue|go (?:on|ahead)|carry on|ok(?:ay)?|yes|yeah|sure|fine|good|great|right|got it|hm+|thanks"
    r"|thank you|done)\b|继续|好的?|行|嗯|哦|可以|是的|对|收到|明白|知道了|谢谢"
)
_NO_ANSWER = (
    r"\b(?:skip(?: it| this(?: one)?| that)?|pass|next(?: one| question)?|(?:maybe |decide |ask me )?later|tbd"
    r"|move on|idk"
    r"|dunno|unsure|undecided|(?:don'?t|do not) know|not (?:sure|yet|now|decided)|no (?:idea|clue)"
    r"|haven'?t decided|come back to (?:it|this|that)|you decide|up to you)\b|跳过|略过"
    r"|不太?(?:知道|清楚|确定)|没有?(?:想好|想过|确?定|考虑)|待定"
    r"|(?:以后|稍后|回头|等会儿?|晚点|之后)(?:再[说填定补])?|再说|不[说填]|放一?放|下一[个步题项]"
    rf"|随便|都行|你定|{_NOD}"
)
_NOT_APPLICABLE = (
    r"\b(?:n[/.]?a|none|nothing|nil|no|not applicable|(?:doesn'?t|does not) apply|uncontrolled"
    r"|single[- ]arm(?: study| trial)?"
    r"|(?:no|without(?: an?)?|(?:don'?t|do not) have(?: an?| any)?|isn'?t an?)"
    r" (?:controls?|comparators?|comparisons?|interventions?|exposures?)(?: group| arm)?|isn'?t one)\b"
    r"|不适用|不涉及|单臂(?:研究|试验)?|(?:无|没有?|不设置?|不需要|不做)(?:对照|干预|比较|暴露)?(?:组|措施)?"
)
_HEDGE = (
    r"\b(?:i|i'm|we|am|have|really|yet|still|just|let'?s|please|for now|sorry|well|honestly|there|there's|is"
    r"|it's|it|this|an?|here|needed)\b|我们?|这个|这项|本研究|暂时|目前|[还先也就吧了啊呢呀是]"
)
_BEGINNER = (
    r"\b(?:new to|never (?:done|written|run)|first (?:time|study)|beginner|novice|no (?:idea|clue|experience)"
    r"|(?:where|how) (?:to|do i|should i) (?:start|begin)|(?:don'?t|do not) know)\b|新手|小白|第一次|没做过"
    r"|没有?(?:经验|头绪|思路|想法|方向)|不知道|不懂|不会|(?:怎么|如何|从哪里?)(?:开始|入手|下手)"
)
_NO_TOPIC = (
    r"\b(?:hey|there|good|morning|afternoon|evening|an|do|some|write|plan|start|get|started|clinical|research"
    r"|study|trial|protocol|project|design|what|who|how|does|work|i'm|am|doctor)\b|您好|哈喽|嗨|在|[早晚]上"
    r"|[上下]午|老师|[做写搞个项份点一能是谁]|临床|研究|课题|科研|方案|试验|设计|医生|什么|开始"
)
_ASKS_MEANING = r"\bwhat(?: is|'s| are| does) (?!the |my |our )|什么是|是什么|啥是|是啥|什么意思"
_ASKS_SIZE = (
    r"\bhow many (?:patients|participants|subjects|people|cases)\b.{0,20}\bneed"
    r"|[要得](?:入组|纳入)?多少(?:例|人|病人|患者|样本)"
)


def _any_word_of(*vocabularies: str) -> str:
    return "(?p)" + "|".join(vocabularies)  # the longest, not the first


class _Sign(StrEnum):
    """Every pattern that is run here, so that all can be compiled before the first message."""

    CLAUSE_BREAK = _CLAUSE_BREAK
    STAGE = "{stage}"
    ASKING = "{asking}"
    ASKS_MEANING = _ASKS_MEANING
    ASKS_SIZE = _ASKS_SIZE
    BEGINNER = _BEGINNER
    SETTLED = _SETTLED
    SET_ASIDE = _SET_ASIDE
    NOT_APPLICABLE = _NOT_APPLICABLE
    MOVES = rf"(?!做\W*$)(?:{_GO})|{_ACT}|\b(?:skip|move on)\b|跳过"  # 可以做 says that it is feasible
    GOES_TO = rf"(?:{_GO}){_BEFORE_NAME}"
    LEAD_IN = rf"(?:{_GO}|{_ACT}){_BEFORE_NAME}"
    FOLLOW_ON = _FOLLOW_ON
    OBJECT = r"^ (?:an?|my|our|the)\b|^一?[个项]"
    CRITERION = "feasibility|novelty|可行性|创新性"
    # Everyday clinical words, which name a stage only when nothing else is said of them.
    EVERYDAY = r"^(?:outcomes|evaluation|question)$"

    FILLER_WORDS = _any_word_of(_FILLER)
    FOLLOW_ON_WORDS = _any_word_of(_FOLLOW_ON, _FILLER)
    NO_TOPIC_WORDS = _any_word_of(_NO_TOPIC, _FILLER)
    MOVING_WORDS = _any_word_of(_GO, _ACT, _NO_ANSWER, _FILLER)
    STEERING_WORDS = _any_word_of("{stage}", _GO, _ACT, _SET_ASIDE, _SETTLED, _NO_ANSWER, _FILLER)
    PASSING_WORDS = _any_word_of(_NO_ANSWER, _HEDGE)
    NODDING_WORDS = _any_word_of(_NOD, _HEDGE)
    NOT_APPLICABLE_WORDS = _any_word_of(_NOT_APPLICABLE, _HEDGE)


_FACTS = ("{question_fact}", "{pico_fact}", "{evaluation_fact}", "{design_fact}", "{endpoint_fact}", "{size_fact}")


def compile_steering() -> None:
    for pattern in (*_Sign, *_FACTS, *STAGE_NAMES.values()):
        compiled(pattern)


def named_stage(text: str) -> str | None:
    """The stage that the user goes to, else acts on, else asks about. Among equals the last one named wins."""
    mentions = [mention for clause in _clauses(tidy(text)) for mention in _mentions(clause)]
    return max(reversed(mentions), key=lambda mention: mention[0])[1] if mentions else None


def opening_of(text: str) -> Opening:
    message = tidy(text)
    facts = 0 if is_only_steering(text) else sum(_has(fact, message) for fact in _FACTS)
    goes_ahead = named_stage(text) not in (None, FIRST_STAGE) and not _has(_Sign.ASKS_MEANING, message)
    if goes_ahead and (facts < 2 or _has(_Sign.SETTLED, message)):
        return Opening.SKIP
    if facts >= 2:
        return Opening.RICH
    if not facts and (_has(_Sign.BEGINNER, message) or _holds_only(message, _Sign.NO_TOPIC_WORDS)):
        return Opening.NOVICE
    return Opening.PLAIN


def is_only_steering(text: str) -> bool:
    """Whether the message moves the talk about and holds nothing to file."""
    message = tidy(text)
    if not _has(_Sign.STAGE, message):
        return _has(_Sign.MOVES, message) and _holds_only(message, _Sign.MOVING_WORDS)
    # "Feasibility is good" and 创新性没问题 are answers, though they name a stage.
    if _has(_Sign.CRITERION, message) and _has(_Sign.SETTLED, message) and not named_stage(text):
        return False
    return _holds_only(message, _Sign.STEERING_WORDS)


def is_pass(text: str) -> bool:
    """Whether the message declines or puts off an answer, or only acknowledges."""
    return _holds_only(tidy(text), _Sign.PASSING_WORDS)


def is_nod(text: str) -> bool:
    """Whether the message only acknowledges, and so puts nothing off."""
    return _holds_only(tidy(text), _Sign.NODDING_WORDS)


def means_not_applicable(text: str) -> bool:
    message = tidy(text)
    return _has(_Sign.NOT_APPLICABLE, message) and _holds_only(message, _Sign.NOT_APPLICABLE_WORDS)


def _clauses(message: str) -> list[str]:
    return [clause.strip() for clause in compiled(_Sign.CLAUSE_BREAK).split(message) if clause.strip()]


def _mentions(clause: str) -> list[tuple[int, str]]:
    """Each stage that the clause steers to, in order, with how firmly."""
    names = sorted(
        (found.start(), found.end(), code)
        for code, name in STAGE_NAMES.items()
        for found in compiled(name).finditer(clause)
    )
    if not names:
        return [(0, SAMPLE_SIZE)] if _has(_Sign.ASKS_SIZE, clause) else []
    asks = _has(_Sign.ASKING, clause)
    if _has(_Sign.SET_ASIDE, clause) and not asks:
        return []
    mentions = []
    for start, end, code in names:
        before, after = clause[max(start - 60, 0) : start], clause[end : end + 30]
        if _has(_Sign.OBJECT, after):
            continue  # the verb, as in "design a study"
        steered = _has(_Sign.LEAD_IN, before) or _holds_only(before, _Sign.FILLER_WORDS)
        if _has(_Sign.EVERYDAY, clause[start:end]) and not (steered and _holds_only(after, _Sign.FOLLOW_ON_WORDS)):
            continue
        if _has(_Sign.GOES_TO, before):
            mentions.append((2, code))
        elif _has(_Sign.LEAD_IN, before) or _has(_Sign.FOLLOW_ON, after):
            mentions.append((1, code))
        elif (asks and start == names[0][0]) or _holds_only(before + " " + after, _Sign.FILLER_WORDS):
            mentions.append((0, code))
    return mentions


def _has(pattern: str, message: str) -> bool:
    return compiled(pattern).search(message) is not None


def _holds_only(message: str, words: _Sign) -> bool:
    return not any(map(str.isalnum, compiled(words).sub(" ", message)))
