import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, call_command

from core.project.management.support import refusals_exit
from llm import selectors
from protocol_agent.evaluation import suites
from protocol_agent.selectors.playbook import current_playbook


class Command(BaseCommand):
    help = "Scores the configured model, or the rules alone when there is none, on a file of labelled cases."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("suite", metavar="SUITE", help="intents or extraction")
        parser.add_argument("file", metavar="FILE", type=Path, help="JSON Lines, one case to a line")
        parser.add_argument("--json", action="store_true", dest="as_json", help="print the result as JSON")

    def handle(self, *, suite: str, file: Path, as_json: bool, **options: Any) -> None:
        call_command("migrate", interactive=False, verbosity=0)
        known = {each.name: each for each in suites(current_playbook())}
        if suite not in known:
            raise CommandError(f"there is no suite {suite!r}; use one of {', '.join(known)}", returncode=2)
        with refusals_exit():
            report = known[suite].run(file, model=_model_name())
        self.stdout.write(json.dumps(report.to_json(), ensure_ascii=False) if as_json else "\n".join(report.lines()))
        if not report.is_complete:
            error = next(outcome.error for outcome in report.outcomes.values() if outcome.is_unanswered)
            raise CommandError(f"no score, because the model did not answer every case. {error}", returncode=1)


def _model_name() -> str | None:
    """Settings that name a model but cannot be used are refused, so that the rules are not scored in its place."""
    if selectors.set_by_environment() or selectors.saved_settings():
        return selectors.current_endpoint().model
    return None
