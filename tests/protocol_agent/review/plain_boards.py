"""Boards that hold only each stage's own fields, worded as a clinician might word them. All are synthetic."""

from tests.protocol_agent.review.examples import Both, size


def board(question, pico, design, endpoints, sized, rationale):
    """Each text is English, ` | `, then Chinese. A list's items are joined by ` / `."""

    def text(both):
        return Both(*both.split(" | "))

    def items(both):
        return [Both(*pair) for pair in zip(*(side.split(" / ") for side in text(both)), strict=True)] if both else []

    (kind, features, details), (*lists, follow_up) = design, endpoints
    return {
        "scientific_question.content": text(question),
        **{f"pico.{name}": text(said) for name, said in zip(_PICO, pico, strict=True)},
        "topic_evaluation.summary": Both("Worth doing", "值得开展"),
        "study_design.study_type": text(kind),
        "study_design.design_features": items(features),
        "study_design.details": text(details),
        **{f"endpoints.{name}": items(said) for name, said in zip(_LISTS, lists, strict=True)},
        "endpoints.follow_up": text(follow_up),
        **sized,
        "sample_size.rationale": text(rationale),
    }


_PICO = ("population", "intervention", "comparison", "outcome")
_LISTS = ("primary", "secondary", "safety", "confounders")

DIABETES = board(
    "Does adding drug A to metformin lower HbA1c more than placebo at 24 weeks in type 2 diabetes?"
    " | 在二甲双胍控制不佳的2型糖尿病患者中，加用A药24周后糖化血红蛋白的降幅是否优于安慰剂？",
    (
        "Adults 18-75 with type 2 diabetes for over 1 year and HbA1c 7-10%"
        " | 18-75岁、病程1年以上、HbA1c 7%-10%的2型糖尿病患者",
        "Drug A 10 mg daily plus metformin | A药10 mg每日一次联合二甲双胍",
        "Placebo plus metformin | 安慰剂联合二甲双胍",
        "HbA1c | 糖化血红蛋白",
    ),
    (
        "RCT | 随机、双盲、安慰剂对照试验",
        "multicentre / double-blind / 2:1 randomisation | 多中心 / 双盲 / 按2:1随机",
        "After a 2-week single-blind run-in, patients are randomised 2:1, stratified by site."
        " | 经2周单盲导入期后，按中心分层，以2:1的比例随机分配至试验组和对照组。",
    ),
    (
        "Change in HbA1c from baseline to week 24 | 24周时HbA1c较基线的变化",
        "Proportion with HbA1c <7% at week 24 / Change in HbA1c at week 12 / 2-hour glucose"
        " | 24周时HbA1c<7%的比例 / 12周时HbA1c较基线的变化 / 餐后2小时血糖",
        "Hypoglycaemia / Adverse events up to 30 days after the last dose | 低血糖 / 末次给药后30天内的不良事件",
        "",
        "6 months | 6个月",
    ),
    size("two-means", difference=0.5, sd=1.1, ratio=2, dropout=0.15),
    "A 0.5% difference is clinically meaningful; SD 1.1 from earlier trials."
    " | 0.5%的差值具有临床意义，标准差1.1参考既往研究。",
)
DELIRIUM = board(
    "Does drug B given during surgery prevent delirium in older patients after hip fracture repair?"
    " | 对于接受髋部骨折手术的老年患者，术中输注B药能否降低术后谵妄的发生率并缩短住院时间？",
    (
        "Patients aged 65 or older having hip surgery | 65岁及以上择期髋部手术患者",
        "Drug B infusion | 术中泵注B药",
        "The same volume of normal saline | 等量生理盐水",
        "Postoperative delirium | 术后谵妄",
    ),
    (
        "Prospective randomised controlled trial | 前瞻性随机对照研究",
        "single centre / double-blind | 单中心 / 双盲",
        "A random number table assigns patients to two groups. | 按入院顺序编号，采用随机数字表法分为两组。",
    ),
    (
        "Incidence of delirium within 7 days after surgery | 术后7天内谵妄发生率",
        "Length of stay / 30-day mortality | 住院时间 / 术后30天死亡率",
        "Bradycardia / Hypotension | 心动过缓 / 低血压",
        "Age | 年龄",
        "Daily for 7 days, and by telephone at 1 month | 术后7天每日评估，术后1个月电话随访",
    ),
    size("two-proportions", p1=0.12, p0=0.25, dropout=0.1),
    "25% in our department last year, expected to fall to 12%. | 本科室去年发生率为25%，预计降至12%。",
)
ERADICATION = board(
    "Is 14-day dual therapy non-inferior to quadruple therapy for eradicating Helicobacter pylori?"
    " | 对于幽门螺杆菌感染的初治患者，14天二联方案的根除率是否不劣于铋剂四联方案，且不良反应更少？",
    (
        "Untreated adults with H. pylori infection | 初治的幽门螺杆菌感染成人",
        "Dual therapy for 14 days | 二联方案14天",
        "Quadruple therapy for 14 days | 铋剂四联方案14天",
        "Eradication rate | 根除率",
    ),
    (
        "Randomised non-inferiority trial | 随机对照非劣效性试验",
        "open-label / 1:1 / blinded outcome assessment | 开放标签 / 1:1 / 结局评价者设盲",
        "The non-inferiority margin is 10%, with one-sided alpha 0.025. | 非劣效界值为10%，单侧α=0.025。",
    ),
    (
        "Eradication rate 4-6 weeks after treatment | 治疗结束后4-6周的根除率",
        "Adherence | 依从性",
        "Adverse events | 不良事件",
        "",
        "8 weeks | 8周",
    ),
    size("noninferiority-proportions", p1=0.9, p0=0.9, margin=0.1, dropout=0.1),
    "Published eradication is about 90% with both; the margin is -10%. | 文献报道两组根除率均约90%，界值取-10%。",
)
LUNG = board(
    "Does adding drug C to chemotherapy prolong progression-free survival in advanced lung cancer?"
    " | 在晚期非小细胞肺癌患者中，C药联合化疗与单纯化疗相比，能否延长患者的无进展生存期？",
    (
        "Stage IV lung cancer, ECOG 0-1 | Ⅳ期非小细胞肺癌，ECOG 0-1分",
        "Drug C with chemotherapy | C药联合化疗",
        "Chemotherapy | 单纯化疗",
        "PFS | 无进展生存期",
    ),
    (
        "Phase III randomised trial | Ⅲ期随机对照临床试验",
        "open-label / parallel groups | 开放 / 平行对照",
        "Controls may cross over to drug C at progression. No interim analysis."
        " | 对照组进展后可交叉接受C药。不设期中分析。",
    ),
    (
        "Progression-free survival | 无进展生存期（PFS）",
        "Overall survival / 2-year survival rate / Objective response rate | 总生存期 / 2年生存率 / 客观缓解率",
        "Grade 3 or worse adverse events | 3级及以上不良事件",
        "",
        "18 months of accrual and 12 months of follow-up | 入组18个月，随访12个月",
    ),
    size("logrank-accrual", hr=0.65, median0=6, accrual=18, follow_up=12, dropout=0.05),
    "Median of 6 months from the literature; HR 0.65 from phase II."
    " | 对照组中位PFS 6个月来自文献，HR 0.65来自Ⅱ期研究。",
)
DOSES = board(
    "Which of two doses of drug D relieves pain after knee replacement better than placebo does?"
    " | 对于全膝关节置换术后的患者，高、低两种剂量的D药与安慰剂相比，镇痛效果有无差异？",
    (
        "Adults after knee replacement | 全膝关节置换术后成人",
        "Low-dose or high-dose drug D | 低剂量或高剂量D药",
        "Placebo | 安慰剂",
        "Pain score | 疼痛评分",
    ),
    (
        "Three-arm randomised trial | 三臂随机对照试验",
        "double-blind / 1:1:1 | 双盲 / 1:1:1",
        "An overall ANOVA is followed by Dunnett's test. | 先行方差分析，再以Dunnett法两两比较。",
    ),
    (
        "Pain score at 24 hours | 术后24小时疼痛评分",
        "Opioid use over 48 hours | 48小时内阿片类药物用量",
        "Nausea | 恶心",
        "",
        "2 days | 术后2天",
    ),
    size("anova", arms=3, effect_f=0.3, dropout=0.05),
    "From our pilot study. | 依据预试验结果。",
)
PHASE_TWO = board(
    "What is the objective response rate to drug E in patients with relapsed lymphoma after two lines?"
    " | 对于既往接受过至少二线治疗的复发难治性淋巴瘤患者，E药单药治疗的客观缓解率是多少？",
    (
        "Adults with relapsed lymphoma | 复发难治性淋巴瘤成人患者",
        "Drug E | E药",
        "None (historical control) | 无（历史对照）",
        "Objective response rate | 客观缓解率",
    ),
    (
        "Single-arm phase II study | 单臂Ⅱ期研究",
        "open-label / Simon two-stage | 开放 / Simon两阶段",
        "The first stage will enrol 13 patients, then an interim analysis. | 第一阶段计划入组13例，随后进行期中分析。",
    ),
    (
        "Objective response rate | 客观缓解率（ORR）",
        "Duration of response | 缓解持续时间",
        "Toxicity | 毒性反应",
        "",
        "Every 6 weeks until progression | 每6周评估一次，直至疾病进展",
    ),
    size("simon", p0=0.2, p1=0.4, dropout=0.1),
    "Historical response is 20%; 40% would be worthwhile. | 历史缓解率为20%，期望提高至40%。",
)
SCHOOLS = board(
    "Does an extra 40 minutes outdoors each school day reduce new myopia in children over two years?"
    " | 在小学低年级学生中，每个上学日增加40分钟户外活动，能否降低两年内的近视发生率？",
    (
        "Children aged 6-8 years | 6-8岁儿童",
        "Outdoor class | 增加户外活动课",
        "Usual timetable | 常规课程",
        "Incident myopia | 近视发生率",
    ),
    (
        "Cluster randomised trial | 整群随机对照试验",
        "schools are randomised / assessor-blind | 以学校为单位随机 / 评价者盲",
        "Each school will enrol 50 children. | 每所学校计划纳入50名学生。",
    ),
    (
        "2-year cumulative incidence of myopia | 2年累积近视发生率",
        "Axial length at 12 and 24 months | 12和24个月时的眼轴长度",
        "Injuries | 意外伤害",
        "",
        "2 years | 2年",
    ),
    size("cluster-proportions", p1=0.2, p0=0.3, cluster_size=50, icc=0.02, dropout=0.1),
    "Rates and the ICC are from the city's survey. | 发生率及ICC来自本市的调查。",
)
KIDNEY = board(
    "Is long-term proton pump inhibitor use associated with chronic kidney disease in our outpatients?"
    " | 在本院门诊长期随访的成年患者中，长期使用质子泵抑制剂是否与慢性肾脏病的发生有关？",
    (
        "Adult outpatients, 2015-2020 | 2015至2020年的成年门诊患者",
        "Proton pump inhibitor use | 使用质子泵抑制剂",
        "Non-users | 未使用者",
        "Chronic kidney disease | 慢性肾脏病",
    ),
    (
        "Retrospective cohort | 回顾性队列研究",
        "observational / non-randomised / propensity score matching 1:1 | 观察性 / 非随机 / 1:1倾向性评分匹配",
        "Treatment was chosen by the doctor, not randomly assigned. | 用药由医生决定，不进行随机分组，不施加干预。",
    ),
    (
        "New chronic kidney disease within 5 years | 5年内新发慢性肾脏病",
        "Acute kidney injury | 急性肾损伤",
        "",
        "Age / Baseline eGFR / Family history of chronic kidney disease | 年龄 / 基线eGFR / 慢性肾脏病家族史",
        "Up to 5 years | 最长5年",
    ),
    size("cohort", rr=1.5, p0=0.08),
    "Both figures are from a published cohort. | 参数来自已发表的队列研究。",
)
GASTRIC = board(
    "Is a diet high in salt associated with gastric cancer among adults who are treated in our region?"
    " | 在本地区的成年居民中，长期高盐饮食是否与胃癌的发病风险升高有关，关联强度有多大？",
    (
        "Adults with and without gastric cancer | 胃癌患者及同期体检者",
        "High salt intake | 高盐饮食",
        "Low salt intake | 非高盐饮食",
        "Gastric cancer | 胃癌",
    ),
    (
        "Case-control study | 病例对照研究",
        "hospital-based / frequency matched by age and sex | 以医院为基础 / 按年龄、性别频数匹配",
        "Two controls per case are randomly selected. | 每例病例随机抽取2名对照。",
    ),
    (
        "Odds ratio for gastric cancer | 胃癌的比值比",
        "",
        "",
        "Smoking / H. pylori infection | 吸烟 / 幽门螺杆菌感染",
        "None | 无",
    ),
    size("case-control", odds_ratio=2, p0=0.3, controls_per_case=2),
    "Exposure of 30% and OR 2 from a meta-analysis. | 暴露率30%及OR=2来自荟萃分析。",
)
SURVEY = board(
    "How common is sarcopenia among people over 60 who live at home in our district, and in whom?"
    " | 本区60岁以上的社区老年人中，肌少症的患病率是多少，与之相关的因素主要有哪些？",
    (
        "Residents over 60 | 60岁以上社区居民",
        "Not applicable | 不适用",
        "Not applicable | 不适用",
        "Sarcopenia | 肌少症",
    ),
    (
        "Cross-sectional survey | 横断面调查",
        "multistage cluster random sampling | 多阶段整群随机抽样",
        "Communities are chosen at random. | 随机抽取4个社区。",
    ),
    ("Prevalence of sarcopenia | 肌少症患病率", "Grip strength | 握力", "", "", "No follow-up | 不随访"),
    size("prevalence", prevalence=0.15, precision=0.03, dropout=0.1),
    "An earlier survey found 15%. | 既往调查的患病率为15%。",
)
NODULES = board(
    "How accurate is contrast ultrasound for telling malignant from benign thyroid nodules before surgery?"
    " | 以手术病理为金标准，超声造影在术前鉴别甲状腺结节良恶性的诊断准确性究竟如何？",
    (
        "Adults with thyroid nodules | 甲状腺结节成人患者",
        "Contrast ultrasound | 超声造影",
        "Surgical pathology (gold standard) | 手术病理（金标准）",
        "Diagnostic accuracy | 诊断准确性",
    ),
    (
        "Prospective diagnostic accuracy study | 前瞻性诊断试验",
        "consecutive patients / blinded reading | 连续入组 / 盲法判读",
        "Images are read in random order. | 图像按随机顺序判读。",
    ),
    ("Sensitivity / Specificity | 灵敏度 / 特异度", "AUC | 曲线下面积", "", "", "Until pathology | 至取得病理结果"),
    size("diagnostic", sensitivity=0.85, specificity=0.8, prevalence=0.4, precision=0.07),
    "From the literature. | 参考文献。",
)
NURSING = board(
    "Does a nurse-led programme improve quality of life after discharge in people with heart failure?"
    " | 与常规护理相比，由护士主导的延续性护理能否改善心力衰竭患者出院后的生活质量？",
    (
        "Inpatients with heart failure | 心力衰竭住院患者",
        "Transitional care | 延续性护理",
        "Usual care | 常规护理",
        "Quality of life | 生活质量",
    ),
    (
        "Non-randomised controlled trial | 非随机同期对照试验",
        "two groups / not blinded | 两组 / 不设盲",
        "Wards decide the group. | 按病区分组。",
    ),
    (
        "Quality of life score at 3 months | 3个月时的生活质量评分",
        "Readmission within 90 days | 90天内再入院",
        "Adverse events | 不良事件",
        "Age | 年龄",
        "3 months | 3个月",
    ),
    size("two-means", difference=8, sd=15, dropout=0.2),
    "Based on a similar study. | 参考同类研究。",
)
INSOMNIA = board(
    "Does eight weeks of acupuncture improve sleep quality in people who have chronic insomnia?"
    " | 对于慢性失眠的门诊患者，为期八周的针刺治疗前后，匹兹堡睡眠质量指数有无改善？",
    (
        "Adults with insomnia | 慢性失眠成人",
        "Acupuncture | 针刺",
        "Before treatment | 治疗前",
        "Sleep quality | 睡眠质量",
    ),
    (
        "Before-and-after study | 自身前后对照研究",
        "single centre | 单中心",
        "There is no control group. | 不设对照组。",
    ),
    (
        "Change in PSQI at week 8 | 第8周PSQI的变化",
        "Relapse at 6 months | 6个月时的复发率",
        "Fainting | 晕针",
        "",
        "8 weeks of treatment, with follow-up to 6 months | 治疗8周，随访至6个月",
    ),
    size("paired-means", difference=3, sd=5, dropout=0.1),
    "Pilot data. | 预试验数据。",
)
VAGUE = KIDNEY | {
    "study_design.study_type": Both("Real-world study", "真实世界研究"),
    "study_design.design_features": [],
    "study_design.details": Both("It involves no random allocation or placebo.", "不涉及随机分组或安慰剂。"),
}
PLAIN = [
    *(DIABETES, DELIRIUM, ERADICATION, LUNG, DOSES, PHASE_TWO, SCHOOLS, NURSING, INSOMNIA),
    *(KIDNEY, GASTRIC, SURVEY, NODULES, VAGUE),
]


def said(path, en, zh):
    return {path: Both(en, zh)}


def listing(path, *items):
    return {path: [Both(*item.split(" | ")) for item in items]}


MEANS = size("two-means", difference=1, sd=2, dropout=0.1)
SHARES = size("two-proportions", p1=0.2, p0=0.4, dropout=0.1)
FEATURES = "study_design.design_features"
PLAIN_FLAWS = [
    ("endpoint-method-type", DELIRIUM | MEANS),
    ("endpoint-method-type", LUNG | SHARES),
    ("endpoint-method-type", NURSING | SHARES),
    ("endpoint-method-type", DELIRIUM | listing("endpoints.primary", "Blood loss (mL) | 术中出血量（mL）")),
    ("endpoint-method-type", DELIRIUM | MEANS | listing("endpoints.primary", "Death within 7 days | 7天内死亡")),
    ("design-method-design", DELIRIUM | size("prevalence", prevalence=0.2, precision=0.05, dropout=0.1)),
    ("design-method-design", GASTRIC | size("cohort", rr=2, p0=0.1)),
    ("framework-differs", ERADICATION | size("two-proportions", p1=0.9, p0=0.8, dropout=0.1)),
    ("framework-differs", DELIRIUM | listing(FEATURES, "non-inferiority | 非劣效设计")),
    ("margin-amount", ERADICATION | size("noninferiority-proportions", p1=0.9, p0=0.9, margin=0.15, dropout=0.1)),
    ("arms-groups", DOSES | MEANS | said("study_design.details", "Tested in a fixed sequence.", "按固定顺序检验。")),
    ("arms-control", PHASE_TWO | said("pico.comparison", "Placebo", "安慰剂")),
    ("ratio-differs", DIABETES | MEANS),
    ("clustering-method", SCHOOLS | SHARES),
    ("clustering-method", DELIRIUM | said("study_design.details", "Wards are randomised.", "以病区为单位随机分组。")),
    ("clustering-paired", GASTRIC | listing(FEATURES, "1:2 matched | 1:2配对")),
    ("size-result-stated", DELIRIUM | said("study_design.details", "We plan to enrol 100 patients.", "拟纳入100例。")),
    ("sources-none", DELIRIUM | {"sample_size.rationale": ""}),
    ("effect-reversed", LUNG | size("logrank", hr=1.5, p_event=0.7, dropout=0.1)),
    (
        "effect-reversed",
        ERADICATION
        | SHARES
        | {
            "scientific_question.content": DELIRIUM["scientific_question.content"],
            "study_design.study_type": DELIRIUM["study_design.study_type"],
            "study_design.details": "",
        },
    ),
    ("effect-reversed", DELIRIUM | size("two-proportions", p1=0.25, p0=0.12, dropout=0.1)),
    ("multiplicity-rule", DELIRIUM | listing("endpoints.primary", "Delirium | 谵妄", "Stroke | 卒中")),
    ("objective-pico", LUNG | said("pico.outcome", "Overall survival", "总生存期")),
    ("primary-twice", LUNG | {"endpoints.secondary": LUNG["endpoints.primary"]}),
    ("timing-late", DIABETES | said("endpoints.follow_up", "12 weeks", "12周")),
    ("timing-late", SCHOOLS | said("endpoints.follow_up", "One year", "1年")),
    (
        "timing-periods",
        LUNG | said("endpoints.follow_up", "Accrual 24 months, follow-up 6 months", "入组24个月，随访6个月"),
    ),
    (
        "analysis-type",
        LUNG | said("study_design.details", "The primary endpoint is compared by t test.", "主要终点采用t检验。"),
    ),
    ("observational-assigned", KIDNEY | said("study_design.details", "Patients are randomised.", "患者随机分为两组。")),
    ("allocation-sequence", DELIRIUM | said("study_design.details", "Allocated alternately.", "按就诊顺序交替分组。")),
    ("allocation-open", DELIRIUM | listing(FEATURES, "double-blind | 双盲", "open-label | 开放标签")),
    ("allocation-placebo", DELIRIUM | said("pico.comparison", "Usual care", "常规治疗")),
    ("safety-endpoint", DELIRIUM | {"endpoints.safety": []}),
    ("confounders-none", KIDNEY | {"endpoints.confounders": []}),
    ("confounders-same", GASTRIC | listing("endpoints.confounders", "High salt intake | 高盐饮食")),
    ("reference-unnamed", NODULES | said("pico.comparison", "None", "无")),
    (
        "reference-incorporated",
        NODULES
        | said("pico.comparison", "Diagnosis based on contrast ultrasound and follow-up", "结合超声造影和随访综合诊断"),
    ),
    ("consent-order", DELIRIUM | said("pico.population", "Patients aged 85 to 65", "85～65岁的患者")),
    ("consent-waiver", DELIRIUM | said("study_design.details", "Consent will be waived.", "申请豁免知情同意。")),
    ("recruitment-dropout", DELIRIUM | size("two-proportions", p1=0.12, p0=0.25)),
]
