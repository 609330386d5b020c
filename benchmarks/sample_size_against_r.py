"""Compares sample sizes on random inputs with R's. Exits 1 if any differs.

python benchmarks/sample_size_against_r.py [RSCRIPT ...]

The R packages are named in sample_size_against_r.R. Each case goes to the first Rscript that has its package.
"""

import json
import random
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from core.errors import InputError
from protocol_agent.domain.sample_size.cautions import Caution
from protocol_agent.domain.sample_size.compute import compute
from protocol_agent.domain.sample_size.design import Design
from protocol_agent.domain.sample_size.designs import DESIGNS
from protocol_agent.domain.sample_size.result import Result

CASES_PER_DESIGN = 50
CHOICES: dict[str, list[Any]] = {
    "alpha": [0.01, 0.025, 0.05, 0.1],
    "power": [0.7, 0.8, 0.85, 0.9, 0.95],
    "confidence": [0.9, 0.95, 0.99],
    "ratio": [0.25, 0.5, 1, 1.5, 2, 3],
    "controls-per-case": [0.5, 1, 1.7, 2, 4],
    "dropout": [0],  # R's functions give the size before dropout
    "arms": list(range(2, 8)),
    "cluster-size": list(range(2, 80)),
    "population": [None, None, 150, 900, 12_000],
}
RANGES = {
    **dict.fromkeys(["p1", "p0", "prevalence", "p-event", "effect-f"], (0.03, 0.97)),
    **dict.fromkeys(["sensitivity", "specificity", "auc"], (0.55, 0.97)),
    **dict.fromkeys(["hr", "rr", "odds-ratio"], (0.3, 3)),
    **dict.fromkeys(["median0", "accrual", "follow-up"], (1, 40)),
    **dict.fromkeys(["precision", "icc"], (0.01, 0.12)),
    "difference": (-9, 9),
    "sd": (4, 15),
    "margin": (2, 9),
    "r": (-0.85, 0.85),
}


def results(design: Design, chance: random.Random) -> Iterator[Result]:
    """Leaves out what is refused, or raised to the smallest size, where R has no such rule."""
    ranges = RANGES | ({"margin": (0.03, 0.2)} if design.name.endswith("proportions") else {})
    while True:
        inputs = {
            item.name: round(chance.uniform(*ranges[item.name]), 2)
            if item.name in ranges
            else chance.choice(CHOICES.get(item.name) or list(item.choices))
            for item in design.inputs
        }
        with suppress(InputError):
            result = compute(design.name, inputs)
            if Caution.SMALLEST_SIZE not in result.warnings:
                yield result


def numbers(result: Result) -> list[int]:
    stages = vars(result.stages).values() if result.stages else ()
    return [*result.groups, *filter(None, [result.events]), *stages]


def main() -> int:
    chance = random.Random(1)
    waiting = [result for design in DESIGNS.values() for result in islice(results(design, chance), CASES_PER_DESIGN)]
    total, differing = len(waiting), 0
    for rscript in sys.argv[1:] or ["Rscript"]:
        cases = json.dumps([{"design": result.design, "inputs": result.inputs} for result in waiting])
        command = [rscript, str(Path(__file__).with_suffix(".R"))]
        printed = subprocess.run(command, input=cases, stdout=subprocess.PIPE, text=True, check=True).stdout
        answers = list(zip(waiting, json.loads(printed), strict=True))
        waiting = [result for result, theirs in answers if not theirs]
        for result, theirs in answers:
            if theirs and theirs != numbers(result):
                differing += 1
                print(result.design, result.inputs, "gives", numbers(result), "and R", theirs)
    print(f"{total - len(waiting) - differing} agree, {differing} differ, {len(waiting)} lack their R package")
    return int(bool(differing or waiting))


if __name__ == "__main__":
    sys.exit(main())
