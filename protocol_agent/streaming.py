"""Passes a growing reply on to open pages, and keeps it for those that open later."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import DatabaseError, connection

from core import jobs, live, markdown
from core.models import Job
from protocol_agent.models import Turn

SECONDS_BETWEEN_FRAMES = 0.08
logger = logging.getLogger(__name__)


def frame(reply: Turn, progress: dict[str, Any]) -> dict[str, Any]:
    """Holds the whole text so far, so a lost frame is harmless. `sequence` starts again with each `run`."""
    html = markdown.to_html(progress["text"])
    return {"type": "reply", "id": reply.pk, "number": reply.number, **progress, "html": html}


class Relay:
    """Sends from a thread of its own, so that the last words before a stall are not held back by the throttle."""

    def __init__(self, job: Job, reply: Turn) -> None:
        self.text = ""
        self._job, self._reply = job, reply
        self._grown, self._ended = threading.Event(), threading.Event()
        self._is_stopped = False

    @contextmanager
    def running(self) -> Iterator[Callable[[str], None]]:
        thread = threading.Thread(target=self._run, daemon=True)
        thread.start()
        try:
            yield self._hear
        finally:
            self._ended.set()
            self._grown.set()
            thread.join()

    def _hear(self, text: str) -> None:
        if self._is_stopped:
            raise jobs.LeaseLostError  # which hangs up on the model
        self.text = text
        self._grown.set()

    def _run(self) -> None:
        sequence = 0
        try:
            connection.ensure_connection()  # while the model is still thinking
            while self._grown.wait():
                self._grown.clear()
                if self._ended.is_set():
                    return
                sequence += 1
                progress = {"run": f"{self._job.pk}.{self._job.attempts}", "sequence": sequence, "text": self.text}
                jobs.report_progress(self._job, **progress)
                live.publish(self._reply.protocol_id, frame(self._reply, progress))
                self._ended.wait(SECONDS_BETWEEN_FRAMES)
        except jobs.LeaseLostError:
            self._is_stopped = True
        except DatabaseError as error:
            logger.warning("%s no longer streams its reply: %s", self._job, type(error).__name__)
        finally:
            connection.close()
