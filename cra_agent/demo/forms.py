"""The forms, visits and rules of the synthetic trial: twelve weeks of an invented tablet for high blood pressure."""

from typing import NamedTuple


class Variable(NamedTuple):
    """A dictionary row. `options` holds the choices or the formula."""

    name: str
    type: str
    label: str
    options: str = ""
    validation: str = ""
    minimum: str = ""
    maximum: str = ""
    branching: str = ""
    required: bool = True
    identifier: bool = False


def _date(name: str, label: str, branching: str = "") -> Variable:
    return Variable(name, "text", label, validation="date_ymd", maximum="today", branching=branching)


def _number(
    name: str, label: str, low: float, high: float, validation: str = "integer", branching: str = ""
) -> Variable:
    return Variable(name, "text", label, "", validation, str(low), str(high), branching)


FORMS = {
    "consent": [
        Variable("subject_id", "text", "Subject number (synthetic data)", required=False),
        _date("consent_date", "Date of informed consent"),
        Variable("consent_version", "dropdown", "Consent form version", "1, Version 1.0 | 2, Version 2.0"),
        Variable("hospital_number", "text", "Hospital number", identifier=True),
    ],
    "demographics": [
        _number("age", "Age at consent (years)", 10, 110),
        Variable("sex", "radio", "Sex", "1, Female | 2, Male"),
        _number("height", "Height (cm)", 120, 220),
        _number("weight", "Weight (kg)", 30, 200, "number"),
        Variable(
            "bmi", "calc", "Body mass index", "round([weight] * 10000 / ([height] * [height]), 1)", required=False
        ),
        Variable("smoker", "yesno", "Current smoker"),
        _number("cigarettes", "Cigarettes a day", 1, 100, branching="[smoker] = '1'"),
        Variable("history", "checkbox", "Medical history", "0, None | 1, Diabetes | 2, Dyslipidaemia | 3, Gout"),
    ],
    "eligibility": [
        Variable("pregnancy_test", "radio", "Pregnancy test", "0, Negative | 1, Positive", branching="[sex] = '1'"),
        Variable("eligible", "yesno", "Meets all eligibility criteria"),
        Variable("randomised", "yesno", "Randomised"),
        _date("randomisation_date", "Date of randomisation", "[randomised] = '1'"),
    ],
    "vitals": [
        _date("visit_date", "Visit date"),
        _number("sbp", "Systolic blood pressure (mmHg)", 70, 250),
        _number("dbp", "Diastolic blood pressure (mmHg)", 40, 150),
        _number("pulse", "Pulse (beats a minute)", 35, 180),
    ],
    "labs": [
        _number("alt", "ALT (U/L)", 1, 2000),
        _number("creatinine", "Creatinine (µmol/L)", 20, 1000),
        _number("potassium", "Potassium (mmol/L)", 2, 7.5, "number"),
        _number("egfr", "eGFR (mL/min/1.73 m²)", 3, 180),
    ],
    "study_drug": [_number("adherence", "Tablets taken since the last visit (%)", 0, 150)],
    "adverse_events": [
        Variable("ae_term", "text", "Adverse event"),
        _date("ae_onset", "Onset date"),
        Variable("ae_severity", "radio", "Severity", "1, Mild | 2, Moderate | 3, Severe"),
        Variable("ae_admitted", "yesno", "Led to a hospital admission"),
        Variable("ae_serious", "yesno", "Serious"),
        Variable("ae_outcome", "dropdown", "Outcome", "1, Resolved | 2, Ongoing | 3, Fatal"),
        _date("ae_end", "End date", "[ae_outcome] = '1'"),
    ],
}
SCREENING, BASELINE, WEEK_4, WEEK_8, WEEK_12, SAFETY = (
    f"{name}_arm_1" for name in ("screening", "baseline", "week_4", "week_8", "week_12", "safety_log")
)


class Visit(NamedTuple):
    label: str
    day: int
    forms: tuple[str, ...]


VISITS = {
    SCREENING: Visit("Screening", -7, ("consent", "demographics", "eligibility", "vitals", "labs")),
    BASELINE: Visit("Baseline", 0, ("vitals",)),
    WEEK_4: Visit("Week 4", 28, ("vitals", "labs", "study_drug")),
    WEEK_8: Visit("Week 8", 56, ("vitals", "study_drug")),
    WEEK_12: Visit("Week 12", 84, ("vitals", "labs", "study_drug")),
    SAFETY: Visit("Safety log", 85, ("adverse_events",)),
}

RULES = """\
# Rules of the synthetic demonstration trial.
- id: adult
  class: inclusion_exclusion
  severity: critical
  field: age
  when: "[randomised] = '1'"
  require: "[age] >= 18"
  message: A randomised participant must be at least 18 years old.
- id: kidney-function
  class: inclusion_exclusion
  severity: critical
  field: egfr
  when: "[event-name] = 'screening_arm_1' and [screening_arm_1][randomised] = '1'"
  require: "[egfr] >= 45"
  message: A randomised participant must have a screening eGFR of at least 45.
- id: consent-first
  class: protocol_deviation
  severity: critical
  field: consent_date
  require: "datediff([consent_date], [visit_date], 'd', true) >= 0"
  message: Consent must be given on or before the day of the screening visit.
- id: week-4-window
  class: protocol_deviation
  severity: warning
  field: visit_date
  when: "[event-name] = 'week_4_arm_1'"
  require: "abs(datediff([baseline_arm_1][visit_date], [visit_date], 'd', true) - 28) <= 3"
  message: The week 4 visit is due 25 to 31 days after baseline.
- id: adherence
  class: protocol_deviation
  severity: info
  field: adherence
  require: "[adherence] >= 80 and [adherence] <= 120"
  message: Adherence should be between 80% and 120%.
- id: pressure-order
  class: variable
  severity: warning
  field: dbp
  require: "[dbp] < [sbp]"
  message: Diastolic pressure must be below systolic pressure.
- id: admission-is-serious
  class: adverse_event
  severity: critical
  field: ae_serious
  when: "[ae_admitted] = '1'"
  require: "[ae_serious] = '1'"
  message: An adverse event that led to an admission must be marked serious.
- id: ends-after-onset
  class: adverse_event
  severity: warning
  field: ae_end
  when: "[ae_outcome] = '1'"
  require: "datediff([ae_onset], [ae_end], 'd', true) >= 0"
  message: An adverse event cannot end before its onset.
"""
