from core.models import Study
from cra_agent.models import Connection, RedcapLimits


def connection_of(study: Study) -> Connection | None:
    return Connection.objects.filter(study=study).first()


def redcap_limits() -> RedcapLimits:
    return RedcapLimits.objects.first() or RedcapLimits(pk=1)
