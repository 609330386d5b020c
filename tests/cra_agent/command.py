"""Runs `trialwright check` in this process."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout

from cra_agent.cli import main


def check(*arguments):
    """The exit status, standard output and standard error."""
    out, err = io.TextIOWrapper(io.BytesIO()), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        status = main([str(argument) for argument in arguments])
    return status, out.buffer.getvalue().decode(), err.getvalue()


def report(*arguments):
    status, out, err = check(*arguments, "--format", "json")
    assert status == 0, err
    return json.loads(out)
