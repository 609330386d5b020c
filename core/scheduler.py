from django_celery_beat.models import PeriodicTask
from django_celery_beat.schedulers import DatabaseScheduler


class CatchingUp(DatabaseScheduler):  # type: ignore[misc]
    """Makes up for a run that was due while the product was off. Its parent loads only tasks due within two hours."""

    def enabled_models(self) -> list[PeriodicTask]:
        return list(PeriodicTask.objects.enabled())
