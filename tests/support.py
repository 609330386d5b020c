import os

import pytest


def unavailable(reason):
    """Skips a test that this machine cannot run. With TRIALWRIGHT_TEST_NO_SKIPS, as in CI, it fails instead."""
    if os.environ.get("TRIALWRIGHT_TEST_NO_SKIPS"):
        pytest.fail(reason)
    pytest.skip(reason)
