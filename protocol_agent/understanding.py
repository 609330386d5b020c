"""The two things that a model is asked about a message beside its reply: its intent, and what to file from it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from core.models import Workspace
from llm import gateway
from llm.errors import ModelError
from llm.messages import Message
from protocol_agent.domain import extraction
from protocol_agent.domain.board import Board
from protocol_agent.domain.filing import with_facts
from protocol_agent.domain.grounding import Fact, Said, grounded, spotted
from protocol_agent.domain.intent import intent_by_rules
from protocol_agent.domain.intent_rules import Intent
from protocol_agent.domain.playbook import Playbook
from protocol_agent.domain.sources import Origin

CLASSIFIED_CHARACTERS = 2000


class Classification(BaseModel):
    intent: Intent


@dataclass(frozen=True)
class Settled:
    intent: Intent
    by: Literal["rules", "model", "default"]
    error: ModelError | None = None


@dataclass(frozen=True)
class Extracted:
    facts: list[Fact]
    board: Board  # with them filed
    by_model: bool
    error: ModelError | None = None


def settle_intent(
    text: str, *, focus: str, language: str, playbook: Playbook, workspace: Workspace | None = None
) -> Settled:
    if intent := intent_by_rules(text, focus=focus, rules=playbook.intent_rules):
        return Settled(intent, "rules")
    if not gateway.is_configured():
        return Settled(Intent.PROVIDE_INFO, "default")
    request = json.dumps({"stage_being_discussed": focus, "message": text[:CLASSIFIED_CHARACTERS]}, ensure_ascii=False)
    messages = [Message("system", playbook.prompt("classifier", language)), Message("user", request)]
    try:
        answer = gateway.structured(
            messages, Classification, purpose="protocol.intent", workspace=workspace, temperature=0
        )
    except ModelError as error:
        return Settled(Intent.PROVIDE_INFO, "default", error)
    return Settled(answer.intent, "model")


def extract(
    turns: Sequence[Said],
    *,
    board: Board,
    playbook: Playbook,
    stage: str,
    revising: bool = False,
    workspace: Workspace | None = None,
) -> Extracted:
    """All six stages at once or, failing that, `stage` alone. Rules fill in what the model leaves out."""
    turns, facts, error, by_model = turns[-extraction.TURNS :], [], None, False
    for codes in (list(board.stages), [stage]) if gateway.is_configured() else ():
        messages = extraction.extraction_messages(turns, board=board, playbook=playbook, stage=stage, codes=codes)
        try:
            filing = gateway.structured(
                messages,
                extraction.Filing,
                purpose="protocol.extraction",
                workspace=workspace,
                temperature=extraction.TEMPERATURE,
            )
        except ModelError as failure:
            error = failure
        else:
            facts, error, by_model = grounded(filing.proposals(codes), turns, board), None, True
            break
    covered = {fact.path for fact in facts if fact.origin is not Origin.ASSISTANT}
    for said in reversed(turns):
        if said.role == "user":
            # Rules may replace a value only on a request for a change of which the model made nothing.
            spots = spotted(said, revising=revising and not covered)
            facts += [fact for fact in spots if fact.path not in covered]
    return Extracted(facts, with_facts(board, facts, revising=revising), by_model, error)
