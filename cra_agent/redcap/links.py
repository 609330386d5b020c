"""Addresses of REDCap's own pages. They hold its version, which changes at each upgrade, so none is stored."""

from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote, urlencode

from cra_agent.engine.outcomes import Target


class Pages(NamedTuple):
    base_url: str
    version: str
    project_id: int
    event_ids: Mapping[str, int]

    def form(self, target: Target) -> str | None:
        """None when the event's number is not known: REDCap would then open the form at another event."""
        if target.event and target.event not in self.event_ids:
            return None
        query = {
            "pid": self.project_id,
            "page": target.form,
            "id": target.subject,
            "event_id": self.event_ids.get(target.event),
            "instance": target.instance,
        }
        filled = urlencode({name: value for name, value in query.items() if value}, quote_via=quote)
        return f"{self.base_url}/redcap_v{quote(self.version, safe='')}/DataEntry/index.php?{filled}"
