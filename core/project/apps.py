from importlib import import_module

from django.apps import AppConfig


class ProjectConfig(AppConfig):
    name = "core.project"

    def ready(self) -> None:
        # Jobs are sent through the default Celery app, which has to be ours in every process.
        import_module("core.project.celery")
