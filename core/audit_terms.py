"""The words for what the entries about accounts, members and settings hold. See `core.audit_wording`."""

from core.roles import Role
from core.text import LANGUAGES, Text

KEYS = {
    "active": Text("Account is on"),
    "administrator": Text("Administrator"),
    "command": Text("Command"),
    "file": Text("File"),
    "language": Text("Language"),
    "name": Text("Name"),
    "role": Text("Role"),
    "state": Text("State"),
    "time_zone": Text("Time zone"),
    "token": Text("API token"),
    "tokens": Text("API tokens"),
    "user": Text("Username"),
    "username": Text("Username"),
}
VALUES = {
    "language": {code: Text.verbatim(name) for code, name in LANGUAGES.items()},
    "role": {role.value: role.title_text for role in Role},
    "state": {
        "queued": Text("Waiting"),
        "pending": Text("Waiting"),
        "running": Text("Running"),
        "failed": Text("Failed"),
    },
}
