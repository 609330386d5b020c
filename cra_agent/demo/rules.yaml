# Rules of the synthetic demonstration trial. Some of the protocol has no rule, so that there is something to suggest.

# Variables
- id: plausible-bmi
  template: value_range
  field: bmi
  inputs: {minimum: 14, maximum: 55}
- id: missed-tablets-explained
  template: required_value
  field: missed_reason
  when: "[adherence] < 85"
- id: hospital-number
  template: text_format
  field: hospital_number
  inputs: {pattern: "DEMO-######"}
  source:
    document: &protocol Demo trial protocol (synthetic)
    page: 6
    passage: The hospital number has the form DEMO- followed by six digits.
- id: pressure-order
  template: compare_numbers
  field: dbp
  inputs: {relation: below, other: sbp}
- id: diagnosed-first
  template: compare_dates
  field: diagnosis_date
  inputs: {relation: not_after, other: consent_date}
- id: medication-not-in-future
  template: future_date
  field: med_start
- id: visits-in-order
  template: visit_order
  field: visit_date
- id: pressure-change
  template: visit_change
  field: sbp
  inputs: {most: 50}
  source:
    document: *protocol
    page: 4
    passage: A change in systolic pressure of more than 50 mmHg from one visit to the next must be checked against the
      source record.
- id: unusual-pulse
  template: outlier
  field: pulse

# Eligibility
- id: adult
  class: inclusion_exclusion
  severity: critical
  field: age
  when: "[randomised] = '1'"
  require: "[age] >= 18"
  message: A randomised participant must be at least 18 years old.
  source: {document: *protocol, page: 2, passage: Aged 18 or over on the day of consent.}
- id: hypertension
  template: eligibility_range
  field: sbp
  inputs: {minimum: 140, maximum: 179, events: [screening_arm_1]}
  source:
    document: *protocol
    page: 2
    passage: "Mild to moderate hypertension: a seated systolic blood pressure of 140 to 179 mmHg at screening."
- id: kidney-function
  template: eligibility_range
  field: egfr
  inputs: {minimum: 45, events: [screening_arm_1]}
  source: &kidneys {document: *protocol, page: 2, passage: An eGFR of at least 45 mL/min/1.73 m² at screening.}
- id: kidney-function-known
  template: eligibility_recorded
  field: egfr
  inputs: {events: [screening_arm_1]}
  source: *kidneys
- id: not-pregnant
  template: eligibility_answer
  field: pregnancy_test
  when: "[sex] = '1'"
  inputs: {codes: [0]}
  source: {document: *protocol, page: 2, passage: Every woman must have a negative pregnancy test at screening.}

# Deviations
- id: consent-first
  template: before_consent
  source:
    document: *protocol
    page: 2
    passage: Written consent must be obtained before any study procedure, including the screening blood pressure and
      blood sample.
- id: visit-windows
  template: visit_window
  source: &visits
    document: *protocol
    page: 4
    passage: A missed visit, a visit outside its window and an omitted assessment are protocol deviations.
- id: missed-visits
  template: missed_visit
  source: *visits
- id: missing-forms
  template: missing_form
  source: *visits
- id: nothing-after-withdrawal
  template: after_withdrawal
  source:
    document: *protocol
    page: 2
    passage: The date and the reason are recorded on the end-of-study form, and no visit is due after that date.
- id: one-tablet
  template: dose
  field: daily_tablets
  inputs: {maximum: 1}
  source: {document: *protocol, page: 3, passage: The dose must not be raised above one tablet a day.}
- id: adherence
  class: protocol_deviation
  severity: info
  field: adherence
  require: "[adherence] >= 80 and [adherence] <= 120"
  message: Adherence should be between 80% and 120%.
  source:
    document: *protocol
    page: 3
    passage: Adherence below 80% or above 120% of the tablets prescribed since the last visit is a protocol deviation.
- id: prohibited-medication
  class: protocol_deviation
  severity: critical
  field: med_class
  require: "[med_class] <> '1' and [med_class] <> '2'"
  message: The protocol does not allow this class of medicine during the trial.
  source:
    document: *protocol
    page: 3
    passage: Potassium supplements and potassium-sparing diuretics are prohibited during the trial.

# Adverse events
- id: sae-reported-in-time
  template: sae_deadline
  source:
    document: *protocol
    page: 5
    passage: Every serious adverse event must be reported to the sponsor within 24 hours of the site becoming aware of
      it, weekends included.
- id: admission-is-serious
  template: ae_seriousness
  inputs: {yes_no: [ae_admitted], answer: {field: ae_outcome, codes: [3]}}
  source:
    document: *protocol
    page: 5
    passage: An adverse event is serious if it results in death, is life-threatening, leads to or prolongs a hospital
      admission, causes lasting disability or a birth defect, or is another important medical event.
- id: event-dates
  template: ae_dates
  inputs: {after_consent: true}
- id: event-outcome
  template: ae_outcome
  field: ae_outcome
  inputs: {ended: [1], ongoing: [2]}
  source:
    document: *protocol
    page: 5
    passage: A resolved event must have an end date, and an ongoing event has none.
- id: causality
  template: ae_causality
  source:
    document: *protocol
    page: 5
    passage: The investigator must assess whether each adverse event is related to the study treatment.
- id: liver-signal
  template: lab_without_ae
  field: alt
  inputs: {date: visit_date, above: 120}
  source:
    document: *protocol
    page: 5
    passage: An ALT above 120 U/L, which is three times the upper limit of normal, must be recorded as an adverse event.
- id: potassium-signal
  template: lab_without_ae
  field: potassium
  inputs: {date: visit_date, above: 5.5, below: 3}
  source:
    document: *protocol
    page: 5
    passage: A serum potassium above 5.5 mmol/L or below 3.0 mmol/L must be recorded as an adverse event.
- id: new-medication
  template: medication_without_ae
  field: med_start
  inputs: {except: {field: med_reason, codes: [1, 2]}}
  source:
    document: *protocol
    page: 3
    passage: A medicine started after randomisation must have a matching adverse event, unless it is for a condition in
      the medical history or for prevention.
- id: withdrawal-signal
  template: withdrawal_without_ae
  field: withdrawal_reason
  inputs: {codes: [1, 4]}
  source:
    document: *protocol
    page: 2
    passage: When a participant leaves because of an adverse event, that event must be recorded in the adverse event log.
