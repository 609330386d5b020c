from pydantic import TypeAdapter

from core.text import Text
from protocol_agent.document import todo
from protocol_agent.document.facts import Facts
from protocol_agent.draft.agenda import Task
from protocol_agent.draft.manuscript import Manuscript, Writing
from protocol_agent.draft.marking import flags_in, marked
from protocol_agent.models import Answer, Protocol
from protocol_agent.selectors.protocols import board

WRITING = TypeAdapter(Writing)


def facts(protocol: Protocol) -> Facts:
    now = board(protocol)
    answers = dict(protocol.answers.exclude(text="").values_list("key", "text"))
    in_review = [code for code, entry in now.entries.items() if entry.review_because]
    return Facts(protocol.name, protocol.language, now.confirmed, answers, in_review, protocol.is_demo)


def manuscript(protocol: Protocol) -> Manuscript:
    stored = protocol.prose.values_list("section", "writing")
    return Manuscript(facts(protocol), {code: WRITING.validate_python(writing) for code, writing in stored})


def tasks(protocol: Protocol, known: Facts) -> dict[str, Task]:
    rows = {row.key: row for row in protocol.answers.all()}
    return {item.key: _task(item, rows.get(item.key) or Answer(), known) for item in todo.items(known)}


def _task(item: todo.Item, row: Answer, known: Facts) -> Task:
    standard = [known.say(words) for words in (item.question, *item.options)] if row.proposals else []
    proposals = row.proposals and [marked(text, flags_in(text, known, standard), known) for text in row.proposals]
    failure = row.failure and Text.from_json(row.failure)
    return Task(item, row.is_skipped, proposals, row.job_id is not None, failure)
