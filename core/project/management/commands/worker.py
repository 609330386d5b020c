from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from core.project.celery import app
from core.project.management.support import require_redis


class Command(BaseCommand):
    help = "Runs a Celery worker."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--queues", default="default,chat", help="default (data checks), chat, or both")
        parser.add_argument("--concurrency", type=int, default=16, help="jobs at a time")

    def handle(self, *, queues: str, concurrency: int, **options: Any) -> None:
        require_redis()
        flags = [f"--queues={queues}", f"--concurrency={concurrency}", "--without-mingle", "--without-gossip"]
        app.worker_main(["worker", "--pool=threads", *flags])
