from cra_agent.models.blinding import BlindedField
from cra_agent.models.data import Record, Source
from cra_agent.models.findings import Finding, QcRun
from cra_agent.models.rules import RuleVersion, StudyRule

__all__ = ["BlindedField", "Finding", "QcRun", "Record", "RuleVersion", "Source", "StudyRule"]
