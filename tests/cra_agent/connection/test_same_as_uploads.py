"""A pulled project gives the findings of the same files uploaded."""

from datetime import datetime

import pytest

from cra_agent.actions.data import store_upload
from cra_agent.actions.studies import create_study
from cra_agent.demo.trial import MISSING_CODES, demo_files, demo_setup
from cra_agent.engine.evaluate import evaluate
from cra_agent.engine.plan import Plan
from cra_agent.pulling import pull
from cra_agent.redcap.formats.setup import read_setup
from cra_agent.selectors.data import rows_of, source_of, stored_rows
from cra_agent.selectors.rules import approved_rules
from cra_agent.uploads import read_upload
from tests.cra_agent.test_corpus import EXPORTS
from tests.redcap_sandbox import files_in

NOW = datetime(2026, 6, 1)


def findings(source, rules, setup):
    design = source.design.changed(form_labels={})  # messages use them, and CSV files have none
    evaluation = evaluate(Plan(design, rules, setup and read_setup(setup, design)), rows_of(source), now=NOW)
    return {(*failure.target, failure.value, failure.site, str(failure.message)) for failure in evaluation.failures}


@pytest.fixture
def compare(pi, redcap):
    def both(files, missing_codes=(), setup=None):
        uploaded, pulled = (create_study(by=pi, name=name) for name in ("Uploaded", "Pulled"))
        store_upload(uploaded, by=pi, upload=read_upload(uploaded, by=pi, files=files, missing_codes=missing_codes))
        redcap(files, missing_codes).connect(pulled)
        pull(pulled)
        assert source_of(pulled).counts == source_of(uploaded).counts
        assert stored_rows(pulled)[1] == stored_rows(uploaded)[1]
        rules = [version.definition for version in approved_rules(uploaded)]
        expected, found = (findings(source_of(study), rules, setup) for study in (uploaded, pulled))
        assert found == expected
        return found

    return both


@pytest.mark.parametrize(("name", "extension"), EXPORTS)
def test_corpus(compare, test_data, name, extension):
    compare(files_in(test_data / "corpus" / name, extension))


def test_demo_trial(compare):
    found = compare(demo_files(NOW.date()), MISSING_CODES, demo_setup())
    assert len({check for check, *_ in found}) >= 25
