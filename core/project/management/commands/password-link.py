from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, call_command

from core.actions import accounts
from core.audit import SYSTEM
from core.project.management.support import active_user


class Command(BaseCommand):
    help = "Prints a one-time link with which USER sets a new password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", metavar="USER")

    def handle(self, *, username: str, **options: Any) -> None:
        call_command("migrate", interactive=False, verbosity=0)
        path = accounts.make_password_link(by=SYSTEM, user=active_user(username))
        self.stdout.write((settings.PUBLIC_URL or "http://127.0.0.1:8000") + path)
