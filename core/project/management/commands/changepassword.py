from django.contrib.auth.management.commands import changepassword

from core.project.management.support import AuditedAccountCommand


class Command(AuditedAccountCommand, changepassword.Command):
    pass
