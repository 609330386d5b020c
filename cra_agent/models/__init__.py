from cra_agent.models.blinding import BlindedField
from cra_agent.models.connection import Connection, HostPace, RedcapLimits
from cra_agent.models.data import Record, Source
from cra_agent.models.findings import Finding
from cra_agent.models.history import DataChange, RowChange
from cra_agent.models.rules import RuleVersion, StudyRule
from cra_agent.models.runs import QcRun, Recheck, Share, TriggerSalt
from cra_agent.models.schedule import Schedule
from cra_agent.models.setup import StudySetup

__all__ = [
    "BlindedField",
    "Connection",
    "DataChange",
    "Finding",
    "HostPace",
    "QcRun",
    "Recheck",
    "Record",
    "RedcapLimits",
    "RowChange",
    "RuleVersion",
    "Schedule",
    "Share",
    "Source",
    "StudyRule",
    "StudySetup",
    "TriggerSalt",
]
