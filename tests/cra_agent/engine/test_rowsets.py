import polars as pl

from cra_agent.engine.rowsets import truths


def test_every_chunk_of_a_lone_column_is_read():
    column = pl.Series([True]).append(pl.Series([None, True, False]))
    assert column.n_chunks() == 2
    assert truths([column], 4, 4) == [(0b0101, 0b1000)]
