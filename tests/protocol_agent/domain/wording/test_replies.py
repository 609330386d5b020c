import pytest

from protocol_agent.domain.wording.replies import claims_saved, fields_asked, sample_sizes_stated, stages_announced


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("Good. What is your **study population**?", "pico.population"),
        ("Could you tell me the primary endpoint of this study?", "endpoints.primary"),
        ("What type of study are you planning?", "study_design.study_type"),
        ("At what time point will you measure the outcome?", "endpoints.follow_up"),
        ("What will the control group receive? How long will you follow them?", "pico.comparison endpoints.follow_up"),
        ("What is the expected standard deviation?", "sample_size.inputs.sd"),
        ("随访多久？", "endpoints.follow_up"),
        ("请问您的研究人群是什么？", "pico.population"),
        ("主要结局指标是什么？", "endpoints.primary"),
        ("您打算采用哪种研究设计？", "study_design.study_type"),
        ("Will you exclude patients with renal failure?", ""),
        ("What is the intervention dose? What is the population's age range?", ""),
        ("Your population is adults. How will the primary endpoint be adjudicated?", ""),
        ("是否排除肾衰竭患者？干预的剂量是多少？", ""),
        ("无论随访多久，都要记录失访。", ""),
        ("The sample size depends on how long you will follow them.", ""),
    ],
)
def test_fields_asked(text, paths):
    assert fields_asked(text) == set(paths.split())


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("Let’s start with PICO.", "pico"),
        ("Good. Now let's move on to the sample size.", "sample_size"),
        ("现在我们开始研究设计。", "study_design"),
        ("我们先从科学问题开始。", "scientific_question"),
        ("PICO is confirmed. Once you agree, we can move on to the endpoints.", ""),
        ("确认PICO后，我们进入研究设计。", ""),
    ],
)
def test_stages_announced(text, codes):
    assert stages_announced(text) == set(codes.split())


@pytest.mark.parametrize(
    ("text", "sizes"),
    [
        ("You will need **64 patients per group**, 128 in total.", [64, 128]),
        ("The sample size is about 1,200.", [1200]),
        ("每组需要 64 例，共 128 例。", [64, 128]),
        ("样本量约为300。", [300]),
        ("A previous trial had 200 per arm, but you need 90 participants.", [90]),
        ("既往研究纳入了500例，每组250例。", []),
        ("You can recruit 20 patients a month. 每月需要入组20例。", []),
        ("You need 80% power and 12 months in total.", []),
    ],
)
def test_sample_sizes_stated(text, sizes):
    assert sample_sizes_stated(text) == sizes


@pytest.mark.parametrize(
    ("text", "claims"),
    [
        ("I have confirmed it.", True),
        ("I've saved your PICO.", True),
        ("The design has been saved.", True),
        ("已为您确认。", True),
        ("PICO 已保存到看板。", True),
        ("I have not saved anything. Once it has been confirmed, we go on.", False),
        ("You have confirmed PICO.", False),
        ("It has been saved as a draft.", False),
        ("您已确认的 PICO 不变，尚未保存。", False),
    ],
)
def test_claims_saved(text, claims):
    assert claims_saved(text) is claims
