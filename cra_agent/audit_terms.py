"""The words for what a study's audit entries and downloads hold. See `core.audit_wording`."""

from core.text import Text
from cra_agent.domain import gaps, lifecycle
from cra_agent.engine.builtin import BUILTIN_CHECKS
from cra_agent.wording import RULE_CLASSES, SEVERITIES

KEYS = {
    "subject": Text("Subject"),
    "site": Text("Site"),
    "event": Text("Event"),
    "form": Text("Form"),
    "instance": Text("Instance"),
    "field": Text("Variable"),
    "variable": Text("Variable"),
    "check": Text("Check"),
    "class": Text("Class"),
    "severity": Text("Severity"),
    "value": Text("Value found"),
    "message": Text("Message"),
    "state": Text("State"),
    "resolution": Text("How it was resolved"),
    "gap": Text("Not rechecked"),
    "id": Text("Rule"),
    "rule": Text("Rule"),
    "when": Text("When"),
    "require": Text("Require"),
    "fields": Text("Variables"),
    "forms": Text("Forms"),
    "subjects": Text("Subjects"),
    "rows": Text("Rows"),
    "rows_added": Text("Rows added"),
    "rows_changed": Text("Rows changed"),
    "rows_removed": Text("Rows removed"),
    "lost": Text("Lost by this upload"),
    "files": Text("Files"),
    "dictionary": Text("Data dictionary"),
    "records": Text("Records"),
    "events": Text("Events"),
    "designations": Text("Instrument designations"),
    "project": Text("Project XML"),
    "rules": Text("Rules"),
    "bytes": Text("Bytes"),
    "sha256": Text.verbatim("SHA-256"),
    "open": Text("Open findings"),
    "critical": Text("Critical"),
    "unchecked": Text("Not rechecked"),
    "resolved": Text("Resolved"),
    "findings_opened": Text("Ids of the findings opened"),
    "findings_updated": Text("Ids of the findings updated"),
    "findings_cleared": Text("Ids of the findings corrected"),
    "findings_not_rechecked": Text("Ids of the findings not rechecked"),
    "findings_withdrawn": Text("Ids of the findings withdrawn"),
    "error": Text("Error"),
    "redcap_url": Text("API address"),
    "server_time_zone": Text("Time zone of the REDCap server"),
    "token_replaced": Text("New token"),
    "problem": Text("Cause"),
    "allowed_hosts": Text("Allowed hosts"),
    "requests_per_minute": Text("Requests a minute to one host"),
}
SENTENCES = ("lost", "problem")
VALUES = {
    "check": BUILTIN_CHECKS,
    "class": RULE_CLASSES,
    "severity": SEVERITIES,
    "gap": gaps.WORDING,
    "resolution": lifecycle.TITLES,
    "state": lifecycle.TITLES
    | lifecycle.SELECTIONS
    | {"draft": Text("Draft, not yet run"), "approved": Text("In force"), "retired": Text("No longer in force")},
}
