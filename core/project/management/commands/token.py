from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, call_command

from core.actions import accounts
from core.audit import SYSTEM
from core.models import User
from core.project.management.support import active_user, refusals_exit


class Command(BaseCommand):
    help = "Prints a new API token for USER. Earlier tokens keep working."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", metavar="USER")
        parser.add_argument("--create", action="store_true", help="first make USER, as an administrator")

    def handle(self, *, username: str, create: bool, **options: Any) -> None:
        call_command("migrate", interactive=False, verbosity=0)
        with refusals_exit():
            if create and not User.objects.filter(username__iexact=username).exists():
                accounts.create_account(by=SYSTEM, username=username, administrator=True)
            self.stdout.write(accounts.create_token(by=SYSTEM, user=active_user(username)))
