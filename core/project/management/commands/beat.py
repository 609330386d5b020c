from typing import Any

from django.core.management import BaseCommand

from core.project.celery import app
from core.project.management.support import require_redis


class Command(BaseCommand):
    help = "Runs the scheduler."

    def handle(self, **options: Any) -> None:
        require_redis()
        app.start(["beat"])
