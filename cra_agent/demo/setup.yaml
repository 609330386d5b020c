# Set-up of the synthetic demonstration trial.
consent_date: consent_date
enrolled: {field: randomised, codes: [1]}
enrolment_date: randomisation_date
screen_failure: {field: eligible, codes: [0]}
withdrawn: {field: end_status, codes: [2]}
withdrawal_date: withdrawal_date
withdrawal_reason: withdrawal_reason
enrolment_target: 84
visits:
  - {event: screening_arm_1, label: Screening, date: visit_date, day: -7, before: 7, after: 6, screening: true}
  - {event: baseline_arm_1, label: Baseline, date: visit_date, day: 0}
  - {event: week_4_arm_1, label: Week 4, date: visit_date, day: 28, before: 3, after: 3}
  - {event: week_8_arm_1, label: Week 8, date: visit_date, day: 56, before: 3, after: 3}
  - {event: week_12_arm_1, label: Week 12, date: visit_date, day: 84, before: 3, after: 3}
always_due: [medications]
adverse_events:
  term: ae_term
  onset: ae_onset
  end: ae_end
  severity: ae_severity
  serious: {field: ae_serious, codes: [1]}
  causality: ae_causality
  outcome: ae_outcome
  aware_at: ae_aware
  reported_at: ae_reported
