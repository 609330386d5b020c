from core.models import Study
from cra_agent.redcap.links import Pages
from cra_agent.selectors.connection import connection_of


def redcap_pages(study: Study) -> Pages | None:
    """None for uploaded data, and until REDCap has first answered."""
    connection = connection_of(study)
    if connection is None or not (connection.project_id and connection.redcap_version):
        return None
    return Pages(connection.base_url, connection.redcap_version, connection.project_id, connection.event_ids)
