from datetime import date, datetime

import polars as pl

from cra_agent.demo.trial import MISSING_CODES, demo_files
from cra_agent.engine import evaluate as evaluating
from cra_agent.engine.packing import is_packed, packed
from cra_agent.engine.plan import Plan
from cra_agent.engine.rules import Rule
from cra_agent.redcap.formats.export import read_export


def test_packed_rows_give_the_same_results(monkeypatch):
    files = demo_files(date(2026, 1, 31))
    kinds = ("dictionary", "records", "events", "designations")
    export = read_export(**{kind: files[kind] for kind in kinds}, missing_codes=MISSING_CODES)
    numbers = [field.name for field in export.design.fields if field.validation in ("integer", "number")]
    plan = Plan(export.design, [Rule(id=name, template="outlier", field=name) for name in numbers[:3]])
    small = pl.concat(packed(export.rows.iter_slices(100), export.design.record_id.name))
    monkeypatch.setattr(evaluating, "PACKED_SLICE_CELLS", small.width * small.height // 5)

    plain, sliced = (evaluating.evaluate(plan, rows, now=datetime(2026, 1, 31)) for rows in (export.rows, small))
    assert is_packed(small)
    assert plain.failures
    assert any(plain.statistics.values())
    assert (sliced.failures, sliced.counts, sliced.statistics) == (plain.failures, plain.counts, plain.statistics)
    assert set(sliced.unevaluated) == set(plain.unevaluated)
