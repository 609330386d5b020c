"""A whole study's rows in a quarter of the memory: a cell of text takes 16 bytes even when blank, and a code takes 4.

`evaluate` takes packed rows too, and unpacks a slice at a time.
"""

from collections.abc import Iterable

import polars as pl

from cra_agent.engine.rows import EVENT, INSTANCE, INSTRUMENT, SITE


def packed(parts: Iterable[pl.DataFrame], record_id: str) -> list[pl.DataFrame]:
    codes = pl.Categorical(pl.Categories.random())  # its own, so that the texts are freed with the rows
    return [part.with_columns(pl.exclude(record_id, EVENT, INSTRUMENT, INSTANCE, SITE).cast(codes)) for part in parts]


def is_packed(rows: pl.DataFrame) -> bool:
    return any(isinstance(kind, pl.Categorical) for kind in rows.dtypes)


def unpacked(rows: pl.DataFrame, columns: Iterable[str]) -> pl.DataFrame:
    schema = rows.schema
    coded = [name for name in columns if isinstance(schema.get(name), pl.Categorical)]
    return rows.with_columns(pl.col(coded).cast(pl.String)) if coded else rows
