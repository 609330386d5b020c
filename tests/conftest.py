import os
from pathlib import Path

import pytest


def unavailable(reason):
    """Skips a test that this machine cannot run. CI must run every test, so there it fails."""
    if os.environ.get("CI") and os.environ.get("TRIALWRIGHT_TEST_ALL"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def test_data():
    if not os.environ.get("TRIALWRIGHT_TEST_DATA"):
        unavailable("TRIALWRIGHT_TEST_DATA does not name the folder of reference data")
    return Path(os.environ["TRIALWRIGHT_TEST_DATA"])
