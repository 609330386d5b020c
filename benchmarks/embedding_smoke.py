"""Tries search by meaning against a real embedding server, whose model should know both Chinese and English.

LLM_EMBEDDING_BASE_URL=http://127.0.0.1:8081/v1 LLM_EMBEDDING_MODEL=any python -m benchmarks.embedding_smoke
"""

import sys

from benchmarks.empty_home import empty_home, study_with

DOCUMENT = f"""
# Storage
Keep the tablets in a refrigerator, away from light.
# Travel
Taxi and bus fares to the clinic are paid back.
# Readings
{"1,2;" * 190}
"""
# No question shares a keyword with its answer, so only the model can find it.
ANSWERS = {"药片要放在冰箱里避光吗": "Storage", "来医院的出租车费能报销吗": "Travel", "Who won the chess match?": None}


def run_checks() -> bool:
    from llm.knowledge.search import search
    from llm.models import ModelCall

    study = study_with("Smoke", {"manual.md": DOCUMENT})
    passed = True
    for question, expected in ANSWERS.items():
        found = search(question, workspace=study, library=False, language="en")
        first = found.hits[0].place if found.hits else None
        right = first == expected and not found.note
        print(f"{question}: {first or 'nothing'} {'' if right else 'FAILED'} {found.note}")
        passed = passed and right
    for call in ModelCall.objects.order_by("pk"):
        print(f"{call}: {call.duration_ms} ms, {call.prompt_tokens} tokens")
    return passed


if __name__ == "__main__":
    with empty_home():
        sys.exit(0 if run_checks() else 1)
