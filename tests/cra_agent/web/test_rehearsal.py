from core.models import AuditEvent, Job
from cra_agent.engine.rules import parse_rule
from cra_agent.selectors import rehearsal
from cra_agent.selectors.rehearsal import rehearse
from tests.cra_agent.web.conftest import ADULT


def test_a_rehearsal_counts_every_outcome_and_stores_nothing(api, study, monkeypatch):
    monkeypatch.setattr(rehearsal, "SUBJECTS_AT_ONCE", 2)
    api.check("1,17,555,70", "2,18,,70", "3,,,70", "4,12,,40", "5,50,,70")
    stored = AuditEvent.objects.count(), Job.objects.count(), study.findings.count()
    result = rehearse(study, parse_rule(ADULT | {"when": "[pulse] > 50 or [phone] = 1 and false"}))
    assert result.counts == {"fail": 1, "pass": 2, "unknown": 1, "not_applicable": 1}
    [failing] = result.examples["fail"]
    assert {read.field: read.value for read in failing.read} == {"age": "17", "pulse": "70", "phone": "***"}
    assert [("age" in str(reason), rows) for reason, rows in result.reasons.items()] == [(True, 1)]
    assert stored == (AuditEvent.objects.count(), Job.objects.count(), study.findings.count())
