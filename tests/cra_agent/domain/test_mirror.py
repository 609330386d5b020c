import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from cra_agent.domain import mirror
from cra_agent.engine.rows import PLACE_COLUMNS

COLUMNS = ["study_no", *PLACE_COLUMNS, "note", "dose"]
cell = st.none() | st.sampled_from(["NA", "null", "007", "{}", '"}', "\\"]) | st.text(min_size=1, max_size=8)
row = st.tuples(
    st.sampled_from(["7", "007"]),
    st.sampled_from([None, "week_1_arm_1"]),
    st.sampled_from([None, "events"]),
    st.sampled_from([None, "1", "12"]),
    cell,
    cell,
    cell,
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(row, min_size=1, max_size=6))
def test_rows_come_back_as_they_were_stored(rows):
    frame = pl.DataFrame(rows, schema=dict.fromkeys(COLUMNS, pl.String), orient="row")
    stored = mirror.to_stored(frame, "study_no")
    assert len({row.key for row in stored}) == len(rows)
    columns = mirror.value_columns(frame, "study_no")
    loaded = mirror.from_stored([(*row.key[:4], row.cells) for row in stored], record_id="study_no", columns=columns)
    assert_frame_equal(loaded, frame, check_column_order=False)
