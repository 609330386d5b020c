"""Tells what users say of their own study from what they ask, suppose or report of others."""

from collections.abc import Iterator

from protocol_agent.domain.wording.letters import Span, clauses, pattern, sentences

_ASKING = pattern(
    r"^ ?(?:(?:and|but|so|or) )?(?:what|which|why|how|when (?:do|should)"
    r"|(?:should|can|could|would|do|does|is|are|shall|must) "
    r"(?:i|we|you|it|an?|the|that|this|there)|(?:please )?(?:explain|tell me|suggest|recommend|give me|show me))>"
    r"|[吗呢么]\W{0,3}$|什么|怎[么样]|如何|为啥|哪[个些种里]|多少|多久|是不是|要不要"
    r"|能不能|可不可以|行不行|好不好|请问|解释|介绍一下|的区别"
)
_COMMITTED = pattern(r"^ ?(?:(?:i|we|my|our|it's|it is|this is|the)>|我|想|打算|计划|准备|拟|做|主要|随访)")
_TAG = pattern(
    r"^ ?(?:(?:is that |does that sound )?(?:ok|okay|right|fine)|(?:这样|你看|您看)?(?:可以|行|好|合适)[吗么])\W{0,3}$"
)
_UNSETTLED = pattern(
    r"(?<!see )(?<!know )(?<!test )(?<!out )<if>"
    r"|<(?:suppose|supposing|imagine|hypothetically|maybe|perhaps|might|unsure"
    r"|not sure|undecided|torn|wonder|wondering|considering|either|talk about|discuss"
    r"|for example|for instance|no idea|tbd|tbc|unknown|unclear"
    r"|to be (?:decided|determined|confirmed)|not (?:yet )?(?:decided|known|settled))>|n't (?:know|decided|sure|think)"
    r"|如果|假如|假若|(?<![主需只重次])要是|倘若|万一|也许|或许|比如|例如|不确定|不知道|不清楚|不懂"
    r"|没想好|[没未待]确?定|再说|再聊|纠结|犹豫|还是[^,，。]{1,15}好"
)
_OF_OTHERS = pattern(
    r"<(?:et al|literature|published|(?:i|we) (?:read|saw|heard|found)|they"
    r"|their (?:study|trial|primary|paper)|colleagues?"
    r"|(?:previous|prior|earlier|recent|another|other|existing|last|that|most|many) (?:[a-z-]{1,15} ){0,2}"
    r"(?:stud(?:y|ies)|trials?|papers?|rcts?|cohorts?)|(?:a|the|this|one) (?:paper|article)|showed|reported that)>"
    r"|文献|[一有那这]篇|别人|他们|人家|同事|师[兄姐]|听说|有人|前人|发表"
    r"|(?:既往|以往|之前|以前|已有|国外|其他|类似)的?[^,，。]{0,6}(?:研究|试验|rct)"
    r"|(?:研究|试验)(?:显示|表明|发现|报道)|做过"
)
_OUR_TURN = pattern(
    r"^ ?(?:(?:but|so|and) )?(?:we(?:'ll| will| want| plan)|i(?:'ll| will| want| plan)|ours?|mine)>"
    r"|^ ?(?:但是?|所以)?(?:我们?(?:想|打算|计划|的)|本研究)"
)


def is_question(words: str) -> bool:
    return words.rstrip().endswith("?") or bool(_ASKING.search(words))


def is_unsettled(words: str) -> bool:
    return bool(_UNSETTLED.search(words))


def is_of_others(words: str) -> bool:
    return bool(_OF_OTHERS.search(words))


def statements(plain: str) -> Iterator[Span]:
    """Runs of clauses, never longer than a sentence."""
    for sentence in sentences(plain):
        run: list[Span] = []
        for clause, is_stated in _judged(plain, list(clauses(plain, *sentence))):
            if is_stated:
                run.append(clause)
            elif run:
                yield run[0][0], run[-1][1]
                run = []
        if run:
            yield run[0][0], run[-1][1]


def _judged(plain: str, spans: list[Span]) -> Iterator[tuple[Span, bool]]:
    """A doubt or a report colours the rest of its sentence, and a question all that only leads up to it."""
    words = [plain[start:end] for start, end in spans]
    is_stated = not is_question(words[-1]) or bool(_COMMITTED.match(words[0]) or _TAG.match(words[-1]))
    is_report = False
    for span, clause in zip(spans, words, strict=True):
        is_stated = is_stated and not is_question(clause) and not is_unsettled(clause)
        is_report = is_of_others(clause) or (is_report and not _OUR_TURN.match(clause))
        yield span, is_stated and not is_report
