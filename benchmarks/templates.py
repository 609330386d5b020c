"""Time of the demo's rules on 10,000 subjects, copied from its sixty, and on one of them."""

import argparse
from collections.abc import Callable
from datetime import date, datetime, time
from functools import partial
from statistics import median
from time import process_time

import polars as pl

from cra_agent.demo.trial import MISSING_CODES, demo_files, demo_setup
from cra_agent.engine.evaluate import evaluate
from cra_agent.engine.plan import Plan
from cra_agent.redcap.formats.export import read_export
from cra_agent.redcap.formats.rules import read_rules
from cra_agent.redcap.formats.setup import read_setup

TODAY = date(2026, 1, 31)


def cpu_seconds(work: Callable[[], object], times: int) -> float:
    taken = []
    for _ in range(times):
        start = process_time()
        work()
        taken.append(process_time() - start)
    return median(taken)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--each", action="store_true", help="also time each rule alone")
    options, files, now = parser.parse_args(), demo_files(TODAY), datetime.combine(TODAY, time(8))
    rules_file = files.pop("rules")
    export = read_export(**files, missing_codes=MISSING_CODES)
    design, own = export.design, pl.DataFrame(export.rows)
    rules, setup = read_rules(rules_file, design), read_setup(demo_setup(), design)
    copies = [own.with_columns(pl.col("subject_id") + f"-{number}") for number in range(167)]
    rows, one = pl.concat(copies).rechunk(), own.filter(subject_id="03-009")
    print(f"{rows['subject_id'].n_unique()} subjects, {rows.height} rows")
    chosen = {"built-in checks": [], f"and {len(rules)} rules": rules}
    for name, some in (chosen | {rule.id: [rule] for rule in rules if options.each}).items():
        plan = Plan(design, some, setup, builtin=name in chosen)
        whole = evaluate(plan, rows, now=now)
        study = cpu_seconds(partial(evaluate, plan, rows, now=now), 3)
        subject = cpu_seconds(partial(evaluate, plan, one, now=now, statistics=whole.statistics), 15)
        print(f"{name:28} {len(whole.failures):6} findings {study:6.2f} s; one subject {subject * 1000:4.0f} ms")


if __name__ == "__main__":
    main()
