"""What the product adds to a model's time to first token, early in a conversation and at its 500th turn."""

import json
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from websockets.sync.client import connect

from tests.installation import Installation
from tests.scripted_model import Pause, ScriptedModel, Stream

SHORT, LONG, SAMPLES = 5, 500, 60  # a message and its reply are two turns
GOAL_MILLISECONDS, TOLERANCE = 100, 1.1
MESSAGES = (  # rules settle the intent of each
    "The population is adults over 65 with heart failure",
    "What is the difference between a cohort and a trial?",
    "对照组用安慰剂",
    "下一步做什么？",
)
REST_OF_REPLY = " That is a reasonable choice, and here is what it means for the study." * 10


class Conversation(ExitStack):
    def __init__(self, address: str, api: Any, model: ScriptedModel) -> None:
        super().__init__()
        self._api, self._model, self._sent = api, model, 0
        self._route = f"protocols/{api('protocols/', {'title': 'Benchmark'})['id']}/"
        headers = {"Authorization": f"Token {api.token}"}
        self._socket = self.enter_context(
            connect(f"{address}/ws/{self._route}", additional_headers=headers, proxy=None)
        )

    def say(self, times: int = 1) -> float:
        """Milliseconds from sending the last message to its first word on the socket. The model takes none."""
        for _ in range(times):
            self._model.queue(Stream("Noted.", pause := Pause(), REST_OF_REPLY, piece=200))
            began = time.perf_counter()
            reply = self._api(f"{self._route}messages/", {"text": MESSAGES[self._sent % len(MESSAGES)]})["reply"]
            self._wait_for(lambda frame: frame["type"] == "reply" and frame["id"] == reply["id"])  # noqa: B023
            taken = time.perf_counter() - began
            self._sent += 1
            pause.release()
            self._wait_for(lambda frame: frame["type"] == "turn" and self._is_filed())
        return 1000 * taken

    def _wait_for(self, is_wanted: Callable[[dict[str, Any]], bool]) -> None:
        while not is_wanted(json.loads(self._socket.recv(timeout=60))):
            pass

    def _is_filed(self) -> bool:
        return bool(self._api(f"{self._route}messages/?page=last&page_size=2")["results"][-1]["filing"] == "done")


def _measure(start: Callable[[], Conversation]) -> dict[int, list[float]]:
    """The two lengths take turns, so that other load on the machine falls on both alike."""
    times: dict[int, list[float]] = {SHORT: [], LONG: []}
    with start() as long:
        long.say(LONG // 2)
        while len(times[LONG]) < SAMPLES:
            with start() as short:
                short.say(SHORT // 2)
                for _ in MESSAGES:
                    times[SHORT].append(short.say())
                    times[LONG].append(long.say())
    return times


def main() -> int:
    with tempfile.TemporaryDirectory() as folder, ScriptedModel() as model, Installation(Path(folder)) as product:
        model.respond = lambda request: {"entries": []}
        product.env |= {**model.environment, "REDIS_URL": ""}
        product.serve()
        api = product.api()
        times = _measure(lambda: Conversation(f"ws://127.0.0.1:{product.port}", api, model))
    medians = {length: statistics.median(taken) for length, taken in times.items()}
    slowest = {length: statistics.quantiles(taken, n=20)[-1] for length, taken in times.items()}
    for length in times:
        print(f"From turn {length}: median {medians[length]:.1f} ms, 95th percentile {slowest[length]:.1f} ms")
    return int(max(slowest.values()) >= GOAL_MILLISECONDS or medians[LONG] > TOLERANCE * medians[SHORT])


if __name__ == "__main__":
    sys.exit(main())
