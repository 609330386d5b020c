from cra_agent.models.data import Record, Source
from cra_agent.models.findings import Finding, QcRun
from cra_agent.models.rules import RuleVersion, StudyRule

__all__ = ["Finding", "QcRun", "Record", "RuleVersion", "Source", "StudyRule"]
