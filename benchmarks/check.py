"""Times `trialwright check` against csv.reader and pandas. Run `python -m benchmarks.check` in the checkout."""

import argparse
import csv
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from datetime import datetime
from multiprocessing import get_context
from pathlib import Path

SUBJECTS_TIMED = 50


def timed_process(command: list[str], output: Path) -> tuple[float, float]:
    """Seconds from start to exit, and peak memory in GB."""
    with output.open("wb") as file:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=file)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if status:
        raise SystemExit(f"Failed: {' '.join(command)}")
    return seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def check_command(folder: Path) -> list[str]:
    check = [str(Path(sys.executable).with_name("trialwright")), "check"]
    check += [str(folder / f"{name}.csv") for name in ("dictionary", "records")]
    check += [f"--{name}={folder / name}.csv" for name in ("events", "designations")]
    return [*check, f"--rules={folder / 'rules.json'}", "--format=json"]


def reading_time(records: Path) -> float:
    start = time.perf_counter()
    with records.open(newline="", encoding="utf-8") as file:
        for _ in csv.reader(file):
            pass
    return time.perf_counter() - start


def generate(folder: Path, subjects: int) -> None:
    from benchmarks.synthetic_export import write_export

    write_export(folder, subjects)


def one_subject_times(folder: Path) -> list[float]:
    """Milliseconds for each of the first subjects, with the plan compiled beforehand."""
    from cra_agent.engine.evaluate import evaluate
    from cra_agent.engine.plan import Plan
    from cra_agent.redcap.formats.export import read_export
    from cra_agent.redcap.formats.files import File
    from cra_agent.redcap.formats.rules import read_rules

    files = {path.stem: File(path.name, path.read_bytes()) for path in folder.glob("*.csv")}
    export = read_export(
        dictionary=files["dictionary"],
        records=files["records"],
        events=files["events"],
        designations=files["designations"],
    )
    assert export.rows is not None  # noqa: S101
    plan = Plan(export.design, read_rules(File("rules.json", (folder / "rules.json").read_bytes()), export.design))
    times = []
    for rows in export.rows.head(10 * SUBJECTS_TIMED).partition_by("record_id"):
        start = time.perf_counter()
        evaluate(plan, rows, now=datetime.fromisoformat("2026-01-31"))
        times.append((time.perf_counter() - start) * 1000)
    return times


def findings(output: Path) -> list[tuple[str, ...]]:
    listed = json.loads(output.read_bytes())["findings"]
    return sorted(tuple(finding[key] for key in ("subject", "event", "field", "check")) for finding in listed)


def measure(folder: Path, subjects: int, rounds: int) -> bool:
    # In a process of its own, because a child's peak memory starts from its parent's.
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        pool.submit(generate, folder, subjects).result()
    records = folder / "records.csv"
    check = check_command(folder)
    rival = [sys.executable, "-m", "benchmarks.pandas_check", str(records)]
    # Both run from compiled bytecode, as installed packages do, whatever this environment's settings.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = str(folder / "bytecode")
    timed_process(check, folder / "ours")
    timed_process([sys.executable, "-c", "import benchmarks.pandas_check"], folder / "theirs")
    runs = [
        (reading_time(records), *timed_process(check, folder / "ours"), *timed_process(rival, folder / "theirs"))
        for _ in range(rounds)
    ]
    reading, ours, _, theirs, _ = (statistics.median(column) for column in zip(*runs, strict=True))
    memory = max(run[2] for run in runs)
    found, subject = findings(folder / "ours"), one_subject_times(folder)
    typical = statistics.median(subject)
    print(f"{subjects:,} subjects, {records.stat().st_size / 1e6:.0f} MB, medians of {rounds} rounds")
    print(f"csv.reader {reading:.2f} s, trialwright check {ours:.2f} s, pandas {theirs:.2f} s")
    goals = {
        f"{len(found):,} findings, the same as pandas": found == findings(folder / "theirs"),
        f"{ours / reading:.2f} times csv.reader (at most 4)": ours <= 4 * reading,
        f"{theirs / ours:.2f} times faster than pandas (at least 3)": theirs >= 3 * ours,
        f"{memory:.2f} GB at the peak (under 1.5)": memory < 1.5,
        f"one subject: median {typical:.1f} ms, slowest {max(subject):.1f} ms (median under 30)": typical < 30,
    }
    for goal, met in goals.items():
        print("met   " if met else "MISSED", goal)
    return all(goals.values())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--subjects", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the generated files here, for profiling")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        return 0 if measure(folder, options.subjects, options.rounds) else 1


if __name__ == "__main__":
    sys.exit(main())
