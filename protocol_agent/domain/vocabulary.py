"""How a message is tidied before patterns meet it, and the named word lists that patterns share.

A pattern writes a list as {name}. Gaps are bounded, so that matching takes linear time.
"""

# ruff: noqa: E501 (a list is broken between its kinds of word, not at a column)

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
_LIST_NAME = regex.compile(r"(?<!\\[pPN]?)\{([a-z_]{3,})\}")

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
        r"|hm+|let me|(?:i|we)(?:'d| would) (?:rather|prefer to)|do|please|pls|plz|kindly|let'?s|let us|go ahead(?: and)?|go on and|(?:i|we)(?:'d| would) like (?:you )?to"
        r"|help me|(?:i|we) (?:want|need) (?:you )?to|(?:i am|i'm|we are|we're) (?:ready|happy) to|ready to"
        r"|(?:it'?s )?time to|(?:happy|ready|ok|fine|over to you) to|feel free to|(?:you|we) (?:can|may)|i think|(?:looks?|sounds?|all) (?:good|fine|right"
        r"|great)(?: to me)?|that'?s (?:it|fine|right)|i'll|we'll|i|we)\b ?|好的?|行了?|嗯|对的?|是的|那么?|就|请你?"
        r"|麻烦你?|帮(?:我们?|忙)|给我们?|替我|现在|直接|可以了?|先|再|来|(?:我|咱)们?(?:想要?|要|需要)?|你"
        r"|劳驾|烦请|拜托|您|予以|进行|快点?|一键|先行|也|没问题了?|没错|就这样吧?|差不多了|都|赶紧|马上|立即|开始|然后|接下来|下面|了|吧|{can_you}){0,8}"
    ),
    "can_you": (
        r"(?:(?:can|could|would|will) (?:you|u)(?: please| mind| be (?:so kind as|kind enough|able) to)? "
        r"|(?:(?:is there )?any (?:chance|way)|(?:i )?(?:was )?wonder(?:ing)? if|(?:i|we)(?:'d| would) (?:appreciate it|be grateful) if"
        r"|it(?:'d| would) be (?:great|good|helpful) if) you (?:can|could) |would it be (?:too much(?: trouble)?|possible for you) to "
        r"|(?:能不能|能否|可否|可不可以|能|可以)(?=帮|给|替|麻烦|请|劳|直接|现在|先|把|.{1,16}给我)|(?=(?:帮我|麻烦|请(?![问教]))[^.;?]{1,30}[好行]吗))"
    ),
    "command": (  # what may stand before the verb of a command
        r"(?:{start}|\b(?:and|then|so|just|but) |(?=并|然后|直接|赶紧|赶快|帮我|麻烦|请))(?:actually |no |wait |sorry )?"
        r"{please}"
    ),
    "asking": (
        r"\?|[吗么嘛]{end}|(?<!还没|着)呢{end}|{start}(?:(?:and|so|but|ok|also|then|hi|sorry"
        r"|btw) ){0,2}(?:what(?:'?s)?(?! (?:makes it|(?:i|we) (?:want|need|plan|care|hope))\b[^?]*\bis\b)|why(?! not,)|how|which|who|where|when (?:is|are|do|does|should|can|would|will)"
        r"|(?:is|isn'?t) (?:it|there|an?|this|that|the|my)|(?:has|have|did|does|would) any(?:one|body)?|(?:are|do|does|did|can|could|should|shall|would|will|must|am"
        r"|have) (?:i|we|you|it|there|they|an?|the|this|that|my|our))\b|^(?:is|are|does|should)\b"
        r"|{start}(?:is|was|are|does) (?:she|he|that)\b|真的假的|啥意思"
        r"|(?<!没|没有|不|无论|不管)(?:什么|啥|怎么|怎样|如何|咋|哪)(?!都|也)|为何|请问|请教|{start}是否(?:可以|需要|应该|能|要|必须)|[是找问]谁|谁[能来可]|多长时间|[一-鿿]不$|多少(?![写算是]多少)(?<!有多少[写算]多少)|多大|多久"
        r"|几[个例组次]{end}|有没有必要"
        r"|(?P<verb>[一-鿿])不(?P=verb)(?![都也])(?<!(?:不管|无论|不论).{3})"
        r"|还是(?<=(?:[是算用选做要看按]|应该)[^,.;]{1,12}还是)[^,.;]{1,12}(?<![吧了])$"
    ),
    "inquiring": (  # makes the verb after it a subject of talk, however politely it is asked
        r"\b(?:explain|how|why(?! not| don)|whether|when|what(?! (?:we|you|i)(?: have|'ve| got| can)))\b"
        r"|\b(?:tell me|know|sure|ask(?:ing)?|check) if\b|\b(?:is it (?:possible|ok|safe)|(?:a|any) way|able)(?<!you be able) to\b"
        r"|解释|讲讲|介绍|说明一?下|怎[么样]|如何|为什么|为啥|是否|要不要|该不该|用不用|需不需要|何时|什么时候"
    ),
    "not_now": (
        r"(?:\b(?:(?:do|did|was|is|have|wo|ca|should|would)n'?t|not|never|no need to|no rush|too (?:early|soon)|cannot"
        r"|hold off(?: on)?|wait to|stop"
        r"|cancel|before|rather than|without|nothing to|avoid|refrain from|no point|under no circumstances"
        r"|(?:no|skip|hold|postpone|delay|forget)(?: the| about)?(?= (?:confirm|export|generat|sav|sync|download)))\b ?"
        r"|勿|甭|不可以?(?<!可不可以?)|不许|不准|不该|不应|没必要|禁止|不要|不用|不必|不想|不能|不急|不着急|不需要|无需|暂不|先不"
        r"|(?<![分类性级区特个识鉴差组])别|没法|暂缓|取消|还没|没[让说叫要打想]|不是[让叫要]|不打算|"
        r"[不没未](?=生成|导出|确认|保存))"
    ),
    "can_wait": (  # a negation that follows its verb
        r"\b(?:can wait|(?:is|would be) premature|too (?:early|soon))\b"
        r"|(?:先|就|还|暂时?)(?:不用|不要|不必|不急|不着急|算了|免了)(?:了|{end})|不急|不着急|放一?放|缓一?缓|[太还尚]早|再说{end}(?<!了再说.?)"
    ),
    "later": r"\bif\b(?<!even if)(?! you (?:can|could|would))|\b(?:later|tomorrow|not yet|not now|afterwards|next week|once|until|unless)\b"
    r"(?<!\b(?:is|by|due|for|at|meets?|meeting|deadline|committee|so|before)\b[^,.;]{0,30})"
    r"|(?:等|稍后|晚点|回头|明天|以后|之后|待会|一会|改天)[^,.;]{0,14}再|如果",
    # What commands act on
    "stage": "|".join(STAGE_NAMES.values()),
    "this": (
        r"(?:(?: ?(?:the|this|that|these|those|my|our|all|current|it|them|everything|above|what we have|as is"
        r"|as it is|as (?:it stands|written|shown|drafted)|stage|step|section|part|draft|version|one|card|content"
        r"|data|progress|changes|numbers|figures|wording|bit|lot|board|in|to|and|primary|secondary|of)\b| ?{stage}|当前|目前|现在|以上|上面|上述|刚才|这些"
        r"|这一?[个版步块]?|本|该|此|它|我们?|全部|所有|主要|阶段|部分|环节|内容|信息|结果|草稿|版本|数据|进度|到|看板"
        r"|右[侧边]|面板|状态|的|一下|下|和){0,8})"
    ),
    "confirm": r"\b(?:confirm(?:ed)?|(?:confirm){e<=1}(?<!s)|confrim|cofnirm|approved?|accept(?:ed)?|finali[sz]e|lock|save?|synch?|store|submit|commit"
    r"|(?<=mind )(?:sav|confirm|sync|lock)ing"
    r"|sign off(?: on)?)\b|确[认人任]|同步|保存|锁定|提交|敲定|定稿|定下来?|存档|存[下起]来?|存[上好了]|锁[上住了]|采纳",
    "produce": (
        r"\b(?:(?:re-?)?generate|g(?:enerate){e<=1}(?<![ds])|export|exprot|expot|download|produce|create|write(?: up| out)?|draft|build|make|compile|prepare"
        r"|assemble|output|print|render|rebuild|redraft|put together|give me|send me|get me)\b|生[成城程]|[导倒]出|下载|输出|撰写|起草|整理[成出]|[排合串拼汇]成"
        r"|汇总成|形成|拟[一定写份]|草拟|编写|排版|打印|写|出具?|做[成一]"
    ),
    "document": (
        r"(?<!per[- ])\b(?:(?:protocol|protocal|protcol|protocl|portocol)(?! (?:deviation|violation|amendment))|document|docx?|word(?: file| version)?|pdf"
        r"|proposal|(?:full|first|final|complete|rough) (?:draft|text)|a (?:downloadable |printed )?(?:draft|copy)|study plan|write[- ]?up|(?:the|a|as) file|downloadable|printable|print-?out|attachment|manuscript|hard copy|paperwork"
        r"|(?:whole|full|final|finished) (?:thing|version|product|article))\b"
        r"|(?<!随机|随机化|治疗|给药|化疗|分配|用药|干预|分组|手术|随访|符合)方[案按](?!偏离|违背)|文档|计划书|标书|初稿"
        r"|全文|文稿|开题报告|文件|申报书|成稿|终稿|正文|草稿|草案|word版|完整版|最终版|正式版|电子版|[能可]打印"
    ),
    "change": r"改(?![善良变进革建道期]|写指南)(?<![医房整]改)|换(?![药算气血瓣管液句])(?<![置转交轮更兑]换)|调整|更新|更正|纠正|修正|替换",
    # Facts, by the stage that they belong to
    "question_fact": r"\b(?<!\ba )(?:research|scientific|study|my|our|the) question(?: is|:)|(?:科学|研究)问题[是为:]",
    "pico_fact": (
        r"\b(?:population|comparator|comparison|intervention|exposure)(?: is|:| will| would| =)|\bp ?[:=](?! ?0?\.)"
        r"|\b(?:participants|subjects|patients|cases) (?:are|will be|would be)\b(?! rand|blind|allocated|follow)"
        r"|\b(?:inpatients|outpatients|kids|preterm)\b|\bpts\b(?<=[a-z] pts)|\bagainst (?:saline|sham|usual|standard|no )|(?:入组|纳入|入选)(?![\d约共]|时|期|顺序)"
        r"|\bcompare\b|受试者[是为:]|对象[是为选:]|病例[是为]|成人|妇女|孩子"
        r"|\b(?:patients|adults|children|women|men|people|infants|neonates|pts|kids|those) (?:with|who|aged|over"
        r"|under|undergoing|after|on|admitted|receiving|having|older)\b"
        r"|\b(?:versus|vs?|placebo(?!-controlled)|usual care|standard (?:of )?care|elderly"
        r"|compar(?:ing|ed? (?:with|to|against)))\b|\b(?:in|of|among|enrol+|recruit"
        r"|on) (?:[a-z0-9-]{1,25} ){0,3}(?<!\d |the |all |of |many )(?:patients|adults|children|women|men|infants"
        r"|neonates|survivors|smokers|diabetics|nurses)\b|研究对象|(?<!分析|意向|方案)人群"
        r"|(?:患者|病人|患儿)(?<!(?:[\d例名个的对]|所有|每[位组]|全部)..)(?!和|及|按|将|被|随机|都|均|不知|设盲|报告|满意)"
        r"|的(?:患者|病人|患儿)|老年|儿童|孕妇|产妇|早产儿|新生儿|青少年|对照(?:组?[是为用给:])"
        r"|干预(?:措施|组)?[是为用:]|暴露(?:因素)?[是为:]|安慰剂(?!对照)|常规(?:治疗|护理)|对比"
        r"|(?<!间)比较(?![好多少大小高低难合容])"
    ),
    "evaluation_fact": (
        r"\b(?:feasib(?:le|ility)|novel(?:ty)?|nobody has|no one has|fund(?:ing|ed)|grant|never been (?:done|studied))\b"
        r"|\bno (?:trials|studies|data)\b|\brecruitment is\b|\d[^,.;]{0,25} (?:a|per) (?:year|month)\b|change practice"
        r"|可行性|创新[性点]|没人做|(?:临床|研究)意义|人手|可行|经费|基金|病源|空白|(?:未见|没有)[^,.;]{0,4}报道"
        r"|(?:每年|一年|每月)[^,.;]{0,8}[\d百千十][^,.;]{0,3}[例台]"
    ),
    "design_fact": (
        r"\b(?:rcts?|randomi[sz]ed|cohort|case[- ]control|cross[- ]?sectional(?:ly)?|look(?:ing)? back (?:at|over|through)|cross-?over|(?:double|single)[- ]blind"
        r"|open[- ]label|single[- ]arm|(?:pro|retro)spective(?:ly)?|multi-?cent(?:re|er)|stepped[- ]wedge"
        r"|parallel[- ](?:group|trial|design|arm)|observational|diagnostic accuracy"
        r"|factorial|non-?inferiority (?:trial|design|study)|(?:pragmatic|cluster|controlled|pilot|adaptive) trial"
        r"|(?<!by )design(?! (?:an?|my|effect))|study type|(?:chart|records?|notes) review|n-of-1|two-stage|randomi[sz]ation"
        r"|wait-?list|quasi-experiment[a-z]{0,2}|(?:a|an|online|postal|national|prevalence) (?:survey|audit)|(?<=[a-z] )blinded"
        r"|(?:two|three|[23])[- ]arm|trial emulation|phase (?:i{1,3}|[123])|case series|before[- ](?:and[- ])?after"
        r"|interrupted time|(?:assessor|observer)[- ]blind(?:ed)?|(?:sham|placebo)-controlled|(?:registry|survey) study)"
        r"|设计(?!效应|一?[个项])|研究类型|登记研究|注册研究|(?:问卷|率|抽样)调查|分[为成]?[两三]组|现况|病例系列|历史对照|盲法"
        r"|随机(?!数|序列|血糖|尿|抽)|析因|阶梯|自身(?:前后)?对照|前后对照|平行(?:对照|设计|组)|[二三]期(?:临床|试验)|队列|病例.?对照|横断面|交叉(?:设计|试验)"
        r"|[双单]盲|开放标签|单臂|前瞻|回顾|[多单]中心|观察性|真实世界|诊断(?:准确性|试验)|整群随机"
        r"|非劣效性?(?:试验|设计|研究)"
    ),
    "endpoint_fact": (
        r"\bend ?points?\b|\b(?:primary|secondary|main|safety) (?:outcome|measure)s?\b|\bconfounders?\b"
        r"|\b(?:co-?primary|primary|secondary|secondaries)(?: is| are|:| will| would| ?[,.;]|$)|\bas (?:the |our )?primary\b"
        r"|终点|(?:[主首次]要|安全性)(?:结局|观察|疗效|评价|研究)?(?:指标|结局)|主要(?:看|观察)|(?:观察|结局|评价)指标|混杂因素"
    ),
    # Weaker signs, which say that a clause is about the patients or the outcome and not about the design
    "condition": (
        r"\b[a-z]{2,20}(?:itis|osis|a?emia|pathy|oma|ectomy|plasty|algia|pnoea|pnea)\b(?<!diagnosis|prognosis)"
        r"|\b(?:cancer|disease|syndrome|failure|stroke|diabet[a-z]{2,3}|sep(?:sis|tic)|asthma|copd|fractures?|infections?"
        r"|pneumonia|hypertension|depression|dementia|obes[a-z]{1,3}|pregnan[a-z]{1,2}|migraine|injury|disorder|acute"
        r"|chronic|severe|advanced|relapsed|metastatic)\b"
        r"|[癌瘤炎症衰]|病(?![例人区房历案理源])|梗|卒中|骨折|感染|障碍|高血压|哮喘|抑郁|失眠|透析|结节|晚期|[中重]度|[急慢]性|产妇"
    ),
    "measure": (
        r"\boutcomes?\b(?! asses| adjud)|\b(?:mortality|survival|death|recurrence|relapse|remission|readmissions?"
        r"|incidence|scores?|length of stay|pfs|orr|hba1c|sensitivity and)\b|\bat (?:day |week |month )?\d+ ?(?:d|h|w|mo|y)"
        r"|结局(?!评[估价]者)|死亡|生存|复发|(?<!脱落|失访|概|比|频|功|效)率|评分(?!匹配)|住院(?:时间|天数)|[敏灵][感敏]度"
        r"|{start}(?:看|观察(?!性))"
    ),
    "method": (  # what people ask about, as opposed to what they tell
        r"\b(?:stat(?:s|istics?|istician)|reviewers?|journals?|bias|p[- ]?values?|methodolog[a-z]{1,4}|jargon|maths?"
        r"|research|this (?:tool|app|stuff)|all this)\b|统计|审稿|科研|方法学|偏倚|术语|概念|公式|这些东西|这[个款](?:工具|软件|系统)"
    ),
    "process": (  # the work on the board, as opposed to the study
        r"\b(?:board|stages?(?! (?:\d|i{1,3}|iv)\b)|sections?|steps?|boxes|fields|gaps|checklist|process|workflow"
        r"|left|remain(?:s|ing)?|finish(?:ed)?|done|next|so far|from here|everything|more of this|priority"
        r"|(?:that|this|it|said|told you|got|have|complete|detailed) enough|enough (?:info|detail|for you)|anything|complete"
        r"|weak spots?|i've (?:entered|given|told)|how long (?:until|till|before)|(?:need|supposed|meant|have) to (?:add|do|give|tell|say|fill|provide)|from me|ready)\b"
        r"|看板|模块|板块|阶段|环节|步骤?|流程|部分|完成|搞定|[填做弄走写]完|没填|空着|剩|接下来|往下|然后呢"
        r"|补充|提供|[信息内容]{2}够|还有哪些|还[需要得]|怎么[弄用搞]|咋[弄用搞整]|后面|后续|待办|差不多"
        r"|顺序|整体|还[欠想]|要我|我要[给说]"
    ),
    "follow_up_fact": (
        r"\bfollow(?:ed)?[- ]?(?:up )?(?:for |of |is |at |them for )?\d|\b(?:years?|months?|weeks?) (?:of )?follow"
        r"|随访(?:时间|期)?[是为]?[\d一二两三四五六半]"
    ),
    "size_fact": (
        r"\bsample size\b|\bn ?= ?\d|\b(?:alpha|drop-?out|attrition)\b|\d ?% power|\bpower (?:of |is |= ?)?\d"
        r"|\d (?:[a-z]{1,12} )?(?:per|in each|each|an?) (?:arm|group|side)"
        r"|\d\d (?:patients|participants|subjects|people|cases|women|children|adults|pts|infants|in total"
        r"|total|men|kids|controls|eyes|pairs|records|charts|scans|babies|residents|volunteers|mothers|samples|dyads|responses|respondents)\b(?! (?:a|per|each|every) (?:year|month|week))"
        r"|\b(?:enrol+|recruit|need|total of|n of|aim(?:ing)? for|target(?:ing)?) (?:about |around |roughly |~)?\d\d+\b(?!.{0,20} (?:a|per) (?:year|month))"
        r"|\bpower(?:ed)? (?:for|to|it|on|\.\d)|\b(?:sd|icc|mcid) (?:of |is |= ?)?[\d.]|标准差|脱落|效应量"
        r"|\beffect size|\bmargin (?:of )?\d|样本量|每组[^,.;]{0,4}[\d十百]|效能\d|界值"
        r"|\d\d(?<!(?:每年|一年|每月)[^,.;]{0,14})多?(?:例|人|名|对|个(?:病人|患者|人)|只?眼)"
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


def expressions_in(pattern: str) -> list[str]:
    """The lines of a rule's pattern, less blank ones and comments."""
    return [line for line in map(str.strip, pattern.splitlines()) if line and not line.startswith("#")]


def spelt_out(expression: str) -> str:
    """With each {name} replaced by its list. KeyError names an unknown list."""
    return _LIST_NAME.sub(lambda name: f"(?:{spelt_out(WORD_LISTS[name[1]])})", expression)


@lru_cache(maxsize=1024)
def compiled(pattern: str) -> regex.Pattern[str]:
    # ASCII, so that \b falls between 确认 and pico.
    # Messages are in lower case, so only a pattern with capitals pays for ignoring case.
    return regex.compile(spelt_out(pattern), regex.ASCII | (regex.IGNORECASE if pattern != pattern.lower() else 0))
