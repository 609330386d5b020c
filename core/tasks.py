from celery import shared_task

from core import jobs

perform = shared_task(name="core.perform")(jobs.perform)
sweep = shared_task(name="core.sweep")(jobs.sweep)
