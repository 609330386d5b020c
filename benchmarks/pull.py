"""Pulls a synthetic project from the tests' REDCap sandbox: the time and memory of a full pull, and one subject's cost.

The sandbox runs in a process of its own, so the memory and the processor time are Trialwright's alone.
"""

import argparse
import multiprocessing
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from benchmarks.empty_home import empty_home

SMALL, ROUNDS = 100, 60
MAX_RATIO, MAX_GIGABYTES = 1.5, 1


def serve(subjects: int, pipe: Connection) -> None:
    """Saves a new value for each subject that is named on the pipe."""
    from benchmarks.study import EVENTS
    from benchmarks.synthetic_export import write_export
    from tests.redcap_project import Project
    from tests.redcap_sandbox import Sandbox, files_in

    with tempfile.TemporaryDirectory() as folder:
        write_export(Path(folder), subjects)
        project = Project(files_in(Path(folder)))
    with Sandbox(project) as sandbox:
        pipe.send((sandbox.url, sandbox.token))
        for subject in iter(pipe.recv, None):
            project.save(subject, EVENTS[0], f0_note=time.time_ns())
            pipe.send(None)


def connected_study(subjects: int) -> tuple[Any, Connection]:
    from cra_agent.actions.connection import connect
    from cra_agent.actions.studies import create_study

    ours, theirs = multiprocessing.Pipe()
    multiprocessing.get_context("spawn").Process(target=serve, args=(subjects, theirs), daemon=True).start()
    url, token = ours.recv()
    study = create_study(by=None, name=f"{subjects} subjects")
    connect(study, by=None, url=url, token=token)
    return study, ours


def timed(work: Callable[[], object]) -> tuple[float, float]:
    """Seconds on the clock, and of this process's processor time."""
    clock, processor = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - clock, time.process_time() - processor


def measure(subjects: int) -> bool:
    from cra_agent.pulling import pull

    studies = {size: connected_study(size) for size in (SMALL, subjects)}
    pull(studies[SMALL][0])
    for name, full in (("First pull", True), ("Full pass, nothing changed", True), ("Incremental pull", False)):
        clock, processor = timed(partial(pull, studies[subjects][0], full=full))
        print(f"{name}: {clock:.1f} s ({processor:.1f} s of processor time)")
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"Peak memory: {gigabytes:.2f} GB")
    times: dict[int, list[float]] = {size: [] for size in studies}
    for number in range(1, ROUNDS + 1):
        for size, (study, pipe) in studies.items():
            subject = f"{number * size // ROUNDS:05}"
            pipe.send(subject)
            pipe.recv()
            time.sleep(0.2)  # the rate limit's own spacing, which would otherwise be what is measured
            times[size].append(timed(partial(pull, study, subjects=[subject]))[0])
    for _, pipe in studies.values():
        pipe.send(None)
    small, large = map(statistics.median, times.values())
    print(f"One changed subject, median: {large * 1000:.0f} ms among {subjects}, {small * 1000:.0f} ms among {SMALL}")
    return gigabytes < MAX_GIGABYTES and large / small < MAX_RATIO


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--subjects", type=int, default=10_000)
    parser.add_argument("--database", default="", help="the URL of an empty PostgreSQL database; otherwise SQLite")
    options = parser.parse_args()
    with empty_home(options.database):
        sys.exit(not measure(options.subjects))


if __name__ == "__main__":
    main()
