"""Embedded mode: the Celery worker and scheduler as threads of the web process, joined by an in-memory broker."""

from threading import Thread

from celery import Celery
from celery.beat import Service

from core import jobs

# A streamed reply holds a thread from its first word to its last.
THREADS = 32


def start(app: Celery) -> None:
    app.loader.import_default_modules()
    worker = app.WorkController(
        concurrency=THREADS, prefetch_multiplier=0, without_heartbeat=True, without_mingle=True, without_gossip=True
    )
    Thread(target=worker.start, name="worker", daemon=True).start()
    scheduler = Service(app, max_interval=5, scheduler_cls=app.conf.beat_scheduler)
    Thread(target=scheduler.start, name="scheduler", daemon=True).start()
    jobs.resume()
