"""What each subject owes, by the study's set-up."""

from core.text import Text
from cra_agent.engine.design import Design, Field
from cra_agent.engine.inputs import Answer
from cra_agent.engine.setup import Setup, about_part, setup_mistakes
from cra_agent.engine.sheet import Sheet
from cra_agent.engine.spans import Truth
from cra_agent.engine.verdicts import Verdict


class Schedule:
    def __init__(self, design: Design, setup: Setup | None) -> None:
        self.setup = setup or Setup()
        self._mistakes = setup_mistakes(design, setup) if setup else {}

    def mistake_in(self, *parts: str) -> Text | None:
        wrong = (path for path in self._mistakes if path in parts or path.partition(".")[0] in parts)
        return next((about_part(path, self._mistakes[path]) for path in wrong), None)

    def enrolled(self, table: Sheet) -> Truth:
        return table.has_answered(self.setup.enrolled or Answer(field=self.setup.enrolment_date))

    def excuse(self, table: Sheet, field: Field, verdict: Verdict) -> Verdict:
        return verdict
