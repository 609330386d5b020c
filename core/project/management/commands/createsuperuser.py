from django.contrib.auth.management.commands import createsuperuser

from core.project.management.support import AuditedAccountCommand


class Command(AuditedAccountCommand, createsuperuser.Command):
    pass
