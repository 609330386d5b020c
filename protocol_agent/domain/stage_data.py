"""From what a person sent to what a stage stores: the same, except that a sample size is computed here."""

from contextlib import suppress
from typing import Any

from core.errors import InputError
from protocol_agent.domain.checking import check_stage_data
from protocol_agent.domain.fields import Data
from protocol_agent.domain.sample_size.compute import compute
from protocol_agent.domain.sample_size.result import RESULT_KEYS, Result
from protocol_agent.domain.stages import EXTERNAL, SAMPLE_SIZE, STAGES

# `inputs` stays as it was sent; `inputs_used` has every default filled in.
COMPUTED = RESULT_KEYS | {"inputs_used"}


def for_confirmation(code: str, sent: Any) -> Data:
    data = _authored(code, sent)
    return _with_result(data) if _is_to_compute(code, data) else data


def for_draft(code: str, sent: Any) -> Data:
    """A draft may hold assumptions that give no sample size yet."""
    data = _authored(code, sent)
    if _is_to_compute(code, data):
        with suppress(InputError):
            return _with_result(data)
    return data


def stored_result(data: Data) -> Result | None:
    """The sample size that a stage holds, if it was computed here."""
    is_computed = data.get("design") != EXTERNAL and "inputs_used" in data
    return Result.from_json(with_defaults(data)) if is_computed else None


def with_defaults(data: Data) -> Data:
    return {**data, "inputs": data["inputs_used"]} if "inputs_used" in data else data


def extras(code: str, data: Data) -> Data:
    """What an integration added beside the stage's own fields."""
    known = set(STAGES[code].all_fields) | (COMPUTED if code == SAMPLE_SIZE else set())
    return {name: value for name, value in data.items() if name not in known}


def _authored(code: str, sent: Any) -> Data:
    if code == SAMPLE_SIZE and isinstance(sent, dict):
        ignored = {"groups", "inputs_used"} if sent.get("design") == EXTERNAL else COMPUTED
        sent = {name: value for name, value in sent.items() if name not in ignored}
    return check_stage_data(STAGES[code], sent)


def _is_to_compute(code: str, data: Data) -> bool:
    return code == SAMPLE_SIZE and data.get("design") != EXTERNAL


def _with_result(data: Data) -> Data:
    result = compute(data.get("design", ""), data.get("inputs", {})).to_json()
    return {**data, **result, "inputs": data.get("inputs", {}), "inputs_used": result["inputs"]}
