from core.models.audit import AuditEvent
from core.models.jobs import Job
from core.models.people import Membership, Study, User, Workspace

__all__ = ["AuditEvent", "Job", "Membership", "Study", "User", "Workspace"]
