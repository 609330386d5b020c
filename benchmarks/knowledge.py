"""Measures search on model-labelled questions: by keyword alone, or with the embedding server in the environment.

python -m benchmarks.knowledge held-out [--misses]
python -m benchmarks.knowledge speed
"""

import argparse
import json
import random
import statistics
import time
from pathlib import Path
from typing import Any

from benchmarks.empty_home import empty_home, run_jobs, study_with
from core.text import LANGUAGES
from llm.knowledge import methodology

SUITES = Path(__file__).with_name("suites")


def questions(half: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in (SUITES / f"knowledge-{half}.jsonl").read_text(encoding="utf-8").splitlines()]


def recall(half: str, *, misses: bool) -> None:
    from llm.knowledge import indexing

    indexing.embed_everything()
    run_jobs()
    uploaded = {
        language: study_with(
            language,
            {path.name: path.read_text(encoding="utf-8") for path in (methodology.FOLDER / language).iterdir()},
        )
        for language in LANGUAGES
    }
    for asked_in, other in (("en", "zh-hans"), ("zh-hans", "en")):
        asked = [question for question in questions(half) if question["language"] == asked_in]
        score(f"{asked_in}, library", asked, asked_in, None, misses=misses)
        score(f"{asked_in}, uploaded in {asked_in}", asked, asked_in, uploaded[asked_in])
        score(f"{asked_in}, uploaded in {other}", asked, other, uploaded[other])


def score(title: str, asked: list[dict[str, Any]], language: str, study: Any, *, misses: bool = False) -> None:
    from llm.knowledge.search import search

    headings = {f"{article.slug}/{part.number}": part.heading for article, part in methodology.sections(language)}
    ranks, silent = [], []
    for question in asked:
        found = search(question["text"], workspace=study, library=study is None, language=language, limit=5)
        if found.note:
            raise SystemExit(found.note)
        places = [hit.place.rpartition(" › ")[2] for hit in found.hits]
        heading = headings.get(question["answer"])
        if heading:
            ranks.append(places.index(heading) + 1 if heading in places else None)
        else:
            silent.append(not places)
        if misses and (heading not in places if heading else places):
            print(f"  {question['text']} ({heading}): {places}")
    recalled = len(ranks) - ranks.count(None)
    print(
        f"{title}: recall@5 {recalled / len(ranks):.2f} ({recalled}/{len(ranks)}), first {ranks.count(1)}, "
        f"nothing for {sum(silent)}/{len(silent)} unrelated"
    )


def speed() -> None:
    from llm.knowledge.search import search
    from llm.models import StoredPassage

    draw = random.Random(1)
    paragraphs = [part.text for language in LANGUAGES for _, part in methodology.sections(language)]
    started = time.perf_counter()
    study = study_with("Speed", {f"{n}.txt": "\n".join(draw.choices(paragraphs, k=500)) for n in range(10)})
    print(f"{StoredPassage.objects.count()} passages indexed in {time.perf_counter() - started:.1f} s")
    times = []
    for question in questions("development"):
        started = time.perf_counter()
        search(question["text"], workspace=study)
        times.append((time.perf_counter() - started) * 1000)
    first, *warm = times
    print(f"first search {first:.0f} ms; then median {statistics.median(warm):.0f} ms, longest {max(warm):.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["development", "held-out", "speed"])
    parser.add_argument("--misses", action="store_true", help="list the questions that the library search got wrong")
    options = parser.parse_args()
    with empty_home():
        if options.what == "speed":
            speed()
        else:
            recall(options.what, misses=options.misses)


if __name__ == "__main__":
    main()
