from hypothesis import given, settings
from hypothesis import strategies as st

from protocol_agent.domain.stages import STAGES
from protocol_agent.domain.wording import replies
from protocol_agent.domain.wording.corrections import affirmed
from protocol_agent.domain.wording.designs import design_kinds
from protocol_agent.domain.wording.numbers import durations_in, fractions_in, numbers_in
from protocol_agent.domain.wording.spotting import spot

PIECES = (
    "not |but |instead of |change |from |to |the primary endpoint is |follow-up |in adults with "
    "|pain | vs |RCT|cohort |SD "
    "|power |6|１２|.5|1,200|%|twenty-|one |hundred | months|P: |人群：|次要终点是"
    "|主要看|不是|是|把|改成|随访|患者|做|对比|队列"
    "|十|两|零|万|点|半|成|个月|百分之|标准差|，|。|, |. |?|(|)|\n| |İ|ß|²|٣|\u200b|- "
)
texts = st.lists(st.sampled_from(PIECES.split("|")) | st.text(max_size=2), max_size=20).map("".join)
seeded = settings(derandomize=True, max_examples=300, deadline=None)
PATHS = {f"{code}.{field.name}" for code, stage in STAGES.items() for field in stage.fields}


@seeded
@given(texts)
def test_affirmed_only_blanks(text):
    assert all(after in (before, " ") for before, after in zip(text, affirmed(text), strict=True))


@seeded
@given(texts)
def test_a_spot_is_quoted_from_what_is_affirmed(text):
    for one in spot(text):
        assert one.quote
        assert one.quote in text
        assert one.quote in affirmed(text)
        if isinstance(one.value, str):
            assert one.path in PATHS
            assert one.value in one.quote
        else:
            lone = numbers_in(
                "，".join(f"为{letter}" for letter in one.quote if not letter.isascii())
            )  # as in 标准差十
            assert abs(one.value) in map(float, numbers_in(one.quote) | fractions_in(one.quote) | lone)


@seeded
@given(texts)
def test_any_text_can_be_read(text):
    assert all(number >= 0 for number in numbers_in(text) | fractions_in(text))
    assert all(length.words in text for length in durations_in(text))
    assert all(size >= 0 for size in replies.sample_sizes_stated(text))
    assert replies.stages_announced(text) <= set(STAGES)
    assert all(path.partition(".")[0] in STAGES for path in replies.fields_asked(text))
    assert replies.claims_saved(text) == replies.claims_saved(f"{text}\n")
    assert design_kinds(text) == design_kinds(f"{text}\n")
