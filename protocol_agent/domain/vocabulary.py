"""How a message is tidied before patterns meet it, and the named word lists that patterns share.

A pattern writes a list as {name}. Gaps are bounded, so that matching takes linear time.
"""

import unicodedata
from functools import lru_cache

import regex

_HEAD, _TAIL = 1500, 500  # what a long paste is for shows at its two ends
_HAN = "[一-鿿]"
_SAME_AS = str.maketrans(
    "’‘。、確認樣設計終點結問題對隨機訪麼嗎請幫為這個還們謝導檔書錯別說談評價選試驗隊組療預",
    "''.,确认样设计终点结问题对随机访么吗请帮为这个还们谢导档书错别说谈评价选试验队组疗预",
)
_INVISIBLE = regex.compile(r"[\p{Cf}\p{So}\p{Sk}\ufe0f]")
_PAUSE = regex.compile(rf"(?<={_HAN}) (?={_HAN})")
_PADDING = regex.compile(rf"(?<={_HAN}) | (?={_HAN})")
LIST_NAME = regex.compile(r"(?<!\\[pPN]?)\{([a-z_]{3,})\}")

STAGE_NAMES = {
    "scientific_question": r"\b(?:scientific|research|study|clinical)[ _]question\b|(?<=\bthe )question\b"
    r"|(?:科学|研究|临床|科研)问题",
    "pico": r"\bpico[st]?\b",
    "topic_evaluation": r"\btopic[ _](?:evaluation|assessment)\b|\b(?:evaluation|feasibility|novelty)\b"
    r"|选题(?:评估|评价)?|课题(?:评估|评价)|可行性|创新性",
    "study_design": r"\b(?:(?:study|trial|research)[ _])?design\b|\bstudy type\b|(?:研究|试验)?设计|研究类型",
    "endpoints": r"\bend ?points?\b|\boutcome measures\b|\boutcomes\b|(?:观察|结局|终点|评价)指标|(?:研究)?终点",
    "sample_size": (
        r"\bsample[ _-]?size(?: calculation)?\b|\bpower (?:calculation|analysis)\b|样本(?:含?量|数)(?:计算|估算)?"
    ),
}

WORD_LISTS = {
    # The frame of a sentence
    "start": r"(?:^|(?<=[,.;:!?~—])|(?<= - )) ?",
    "end": r"(?: (?:now|please|pls|plz|then|thanks|thank you|thx|for me|for us|for now|too|first|again|already)){0,3}"
    r"(?:一下|下|就行|就好|即可|好了|[吧了啦哈啊呀哦喽咯呗的]|谢谢){0,3} ?(?:$|[,.;:!~—]|- )",
    "please": (
        r"(?:(?:ok(?:ay)?|yes|yeah|yep|sure|good|great|fine|perfect|alright|all right|right|so|and|then|now|just"
        r"|please|pls|plz|kindly|let'?s|let us|go ahead(?: and)?|go on and|(?:i|we)(?:'d| would) like (?:you )?to"
        r"|help me|(?:i|we) (?:want|need) (?:you )?to|(?:i am|i'm|we are|we're) (?:ready|happy) to|ready to"
        r"|(?:it'?s )?time to|(?:you|we) (?:can|may)|i think|(?:looks?|sounds?|all) (?:good|fine|right"
        r"|great)(?: to me)?|that'?s (?:it|fine|right)|i'll|we'll|i|we)\b ?|好的?|行了?|嗯|对的?|是的|那么?|就|请你?"
        r"|麻烦你?|帮(?:我们?|忙)|给我们?|替我|现在|直接|可以了?|先|再|来|(?:我|咱)们?(?:想要?|要|需要)?|你"
        r"|没问题了?|没错|就这样吧?|差不多了|都|赶紧|马上|立即|开始|然后|接下来|下面|了|吧){0,6}"
    ),
    "can_you": (
        r"(?:(?:can|could|would|will) (?:you|u)(?: please)? |(?:能不能|能否|可否|可不可以|能|可以)(?=帮|给|替|麻烦))"
    ),
    "asking": (
        r"\?|[吗么嘛]{end}|(?<!还没|着)呢{end}|{start}(?:(?:and|so|but|ok|also|then|hi|sorry"
        r"|btw) ){0,2}(?:what(?:'?s)?|why|how|which|who|where|when (?:is|are|do|does|should|can|would|will)"
        r"|is (?:it|there|an?|this|that|the|my)|(?:are|do|does|did|can|could|should|shall|would|will|must|am"
        r"|have) (?:i|we|you|it|there|they|an?|the|this|that|my|our))\b|^(?:is|are|does|should)\b"
        r"|(?<!没|没有|不|无论|不管)(?:什么|啥|怎么|怎样|如何|咋|哪)(?!都|也)|为何|请问|请教|多少|多大|多久"
        r"|几[个例组次]{end}|(?<!不管|无论|不论)是不是|要不要|能不能|可不可以|需不需要|有没有必要|会不会|行不行"
        r"|够不够|好不好|对不对|合不合|算不算|用不用|该不该"
    ),
    "not_now": (
        r"(?:\b(?:don'?t|do not|not|never|no need to|won'?t|can'?t|cannot|shouldn'?t|hold off(?: on)?|wait to|stop"
        r"|cancel|before|rather than|without)\b ?|不要|不用|不必|不想|不能|不急|不着急|不需要|无需|暂不|先不"
        r"|(?<![分类性级区特个识鉴差组])别|没法|暂缓|取消|还没|[不没未](?=生成|导出|确认|保存))"
    ),
    "later": r"\b(?:later|tomorrow|not yet|not now|afterwards|next week|once|until|unless|if)\b"
    r"|(?:等|稍后|晚点|回头|明天|以后|之后|待会|一会|改天)[^,.;]{0,14}再|如果",
    # What commands act on
    "stage": "|".join(STAGE_NAMES.values()),
    "this": (
        r"(?:(?: ?(?:the|this|that|these|those|my|our|all|current|it|them|everything|above|what we have|as is"
        r"|as it is|as (?:it stands|written|shown|drafted)|stage|step|section|part|draft|version|one|card|content"
        r"|data|changes|board|in|to|and|primary|secondary|of)\b| ?{stage}|当前|目前|现在|以上|上面|上述|刚才|这些"
        r"|这一?[个版步块]?|本|该|此|它|我们?|全部|所有|主要|阶段|部分|环节|内容|信息|结果|草稿|版本|数据|到|看板"
        r"|右[侧边]|面板|状态|的|一下|下|和){0,8})"
    ),
    "confirm": r"\b(?:confirm(?:ed)?|comfirm|confrim|approved?|accept(?:ed)?|finali[sz]e|lock|save|sync|submit|commit"
    r"|sign off(?: on)?)\b|确认|同步|保存|锁定|提交|敲定|定稿|定下来?|存档|存下来?",
    "produce": (
        r"\b(?:(?:re)?generate|export|download|produce|create|write(?: up| out)?|draft|build|make|compile|prepare"
        r"|assemble|output|print|put together|give me|send me|get me)\b|生成|导出|下载|输出|撰写|起草|整理[成出]"
        r"|汇总成|打印|写|出具?|做[成一]"
    ),
    "document": (
        r"(?<!per[- ])\b(?:protocol(?! (?:deviation|violation|amendment))|document|docx?|word(?: file| version)?|pdf"
        r"|proposal|(?:full|first|final|complete) draft|study plan|write-?up)\b"
        r"|(?<!随机|随机化|治疗|给药|化疗|分配|用药|干预|分组|手术|随访|符合)方案(?!偏离|违背)|文档|计划书|标书|初稿"
        r"|全文|文稿|开题报告"
    ),
    "change": r"改(?![善良变进革])|换(?![药算气血])|调整|更新|更正|纠正|修正|替换",
    # Facts, by the stage that they belong to
    "question_fact": r"\b(?:research|scientific|study|my|our|the) question(?: is|:)|(?:科学|研究)问题[是为:]",
    "pico_fact": (
        r"\b(?:population|comparator|comparison|intervention|exposure)(?: is|:| will| would| =)|\bp ?[:=]"
        r"|\b(?:patients|adults|children|women|men|people|infants|neonates|pts|kids|those) (?:with|who|aged|over"
        r"|under|undergoing|after|on|admitted|receiving|having|older)\b"
        r"|\b(?:versus|vs|placebo(?!-controlled)|usual care|standard (?:of )?care|elderly"
        r"|compar(?:ing|ed? (?:with|to|against)))\b|\b(?:in|of|among|enrol+|recruit"
        r"|on) (?:[a-z0-9-]{1,25} ){0,3}(?<!\d |the |all |of |many )(?:patients|adults|children|women|men|infants"
        r"|neonates|survivors|smokers|diabetics|nurses)\b|研究对象|(?<!分析|意向|方案)人群"
        r"|(?<![\d例名个的对]|所有|每[位组]|全部)(?:患者|病人|患儿)(?!和|及|按|将|被|随机|都|均|不知|设盲|报告|满意)"
        r"|的(?:患者|病人|患儿)|老年|儿童|孕妇|产妇|早产儿|新生儿|青少年|对照(?:组?[是为用给:])"
        r"|干预(?:措施|组)?[是为用:]|暴露(?:因素)?[是为:]|安慰剂(?!对照)|常规(?:治疗|护理)|对比"
        r"|(?<!间)比较(?![好多少大小高低难合容])"
    ),
    "evaluation_fact": (
        r"\b(?:feasib(?:le|ility)|novel(?:ty)?|nobody has|no one has)\b|可行性|创新[性点]|没人做过|(?:临床|研究)意义"
    ),
    "design_fact": (
        r"\b(?:rcts?|randomi[sz]ed|cohort|case[- ]control|cross[- ]?sectional|cross-?over|(?:double|single)[- ]blind"
        r"|open[- ]label|single[- ]arm|(?:pro|retro)spective|multi-?cent(?:re|er)|stepped[- ]wedge"
        r"|parallel[- ](?:group|trial|design|arm)|observational|diagnostic accuracy"
        r"|(?:non-?inferiority|pragmatic|cluster) trial)|随机(?:对照|分)|队列|病例.?对照|横断面|交叉(?:设计|试验)"
        r"|[双单]盲|开放标签|单臂|前瞻|回顾性|[多单]中心|观察性|真实世界|诊断(?:准确性|试验)|整群随机"
        r"|非劣效性?(?:试验|设计|研究)"
    ),
    "endpoint_fact": r"\bend ?points?\b|\b(?:primary|secondary|main|safety) outcomes?\b|\bconfounders?\b"
    r"|终点|(?:主要|次要|安全性)(?:结局|观察|疗效|评价)?(?:指标|结局)|主要(?:看|观察)|混杂因素",
    "follow_up_fact": (
        r"\bfollow(?:ed)?[- ]?(?:up )?(?:for |of |is |at |them for )?\d|\b(?:years?|months?|weeks?) (?:of )?follow"
        r"|随访(?:时间|期)?[是为]?[\d一二两三四五六半]"
    ),
    "size_fact": (
        r"\bsample size\b|\bn ?= ?\d|\b(?:alpha|drop-?out|attrition)\b|\d ?% power|\bpower (?:of |is |= ?)?\d"
        r"|\d (?:[a-z]{1,12} )?(?:per|in each|each|an?) (?:arm|group)"
        r"|\d\d (?:patients|participants|subjects|people|cases|women|children|adults|pts|infants|in total"
        r"|total)\b(?! (?:a|per|each|every) (?:year|month|week))|样本量|每组[^,.;]{0,4}\d"
        r"|(?<!每年[^,.;]{0,12}|一年[^,.;]{0,12}|每月[^,.;]{0,12})\d\d多?(?:例|人|名|对|个(?:病人|患者))"
        r"|[百千][一二三四五六七八九十多]{0,3}[例人名]|把握度|检验效能|α|(?:脱落|失访)率"
    ),
}


def tidy(text: str) -> str:
    """Lower case, half-width and single-spaced. A line break, or a space between Chinese words, reads as a pause."""
    plain = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text)).lower().translate(_SAME_AS)
    if len(plain) > _HEAD + _TAIL:
        plain = f"{plain[:_HEAD]}\n{plain[-_TAIL:]}"
    joined = "; ".join(" ".join(line.split()) for line in plain.splitlines() if line.strip())
    return _PADDING.sub("", _PAUSE.sub(",", joined))


def spelt_out(pattern: str) -> str:
    """One alternative to a line, with each {name} replaced by its list. KeyError names an unknown list."""
    either = "|".join(f"(?:{line.strip()})" for line in pattern.splitlines() if line.strip())
    return LIST_NAME.sub(lambda name: spelt_out(WORD_LISTS[name[1]]).join(("(?:", ")")), either)


@lru_cache(maxsize=512)
def compiled(pattern: str) -> regex.Pattern[str]:
    # ASCII, so that \b falls between 确认 and pico.
    return regex.compile(spelt_out(pattern), regex.ASCII | regex.IGNORECASE)
