"""The forms and visits of the synthetic trial: twelve weeks of an invented tablet for high blood pressure."""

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


def _partial_date(name: str, label: str) -> Variable:
    """REDCap's date validation refuses a date with no day."""
    return Variable(name, "text", f"{label} (YYYY-MM-DD, YYYY-MM or YYYY)")


def _if_serious(name: str, label: str) -> Variable:
    return Variable(name, "text", label, validation="datetime_ymd", branching="[ae_serious] = '1'", required=False)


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
        _partial_date("diagnosis_date", "Hypertension first diagnosed"),
    ],
    "eligibility": [
        Variable("pregnancy_test", "radio", "Pregnancy test", "0, Negative | 1, Positive", branching="[sex] = '1'"),
        Variable("secondary_hypertension", "yesno", "Known secondary hypertension"),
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
    "study_drug": [
        _number("daily_tablets", "Tablets a day since the last visit", 0, 6),
        _number("adherence", "Tablets taken since the last visit (%)", 0, 150),
        Variable("missed_reason", "text", "Why tablets were missed", required=False),
    ],
    "end_of_study": [
        Variable("end_status", "radio", "Status at the end of the study", "1, Completed | 2, Withdrawn"),
        _date("withdrawal_date", "Date of withdrawal", "[end_status] = '2'"),
        Variable(
            "withdrawal_reason",
            "dropdown",
            "Reason for withdrawal",
            "1, Adverse event | 2, Participant's choice | 3, Lost to follow-up | 4, Death",
            branching="[end_status] = '2'",
        ),
    ],
    "adverse_events": [
        Variable("ae_term", "text", "Adverse event"),
        _date("ae_onset", "Onset date"),
        Variable("ae_severity", "radio", "Severity", "1, Mild | 2, Moderate | 3, Severe"),
        Variable("ae_admitted", "yesno", "Led to a hospital admission"),
        Variable("ae_serious", "yesno", "Serious"),
        _if_serious("ae_aware", "When the site became aware of the serious event"),
        _if_serious("ae_reported", "When it was reported to the sponsor"),
        Variable(
            "ae_causality",
            "radio",
            "Relation to the study treatment",
            "0, Not related | 1, Possibly related | 2, Probably related",
            required=False,
        ),
        Variable("ae_outcome", "dropdown", "Outcome", "1, Resolved | 2, Ongoing | 3, Fatal"),
        _date("ae_end", "End date")._replace(required=False),
        Variable("ae_description", "notes", "Description and treatment given", required=False),
    ],
    "medications": [
        Variable("med_name", "text", "Medicine"),
        Variable(
            "med_class",
            "dropdown",
            "Class of medicine",
            "1, Potassium supplement | 2, Potassium-sparing diuretic | 9, Other",
        ),
        Variable("med_reason", "radio", "Taken for", "1, Medical history | 2, Prevention | 3, A new complaint"),
        _partial_date("med_start", "Start date"),
    ],
}
SCREENING, BASELINE, WEEK_4, WEEK_8, WEEK_12, END, SAFETY = (
    f"{name}_arm_1" for name in ("screening", "baseline", "week_4", "week_8", "week_12", "end_of_study", "safety_log")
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
    END: Visit("End of study", 85, ("end_of_study",)),
    SAFETY: Visit("Safety log", 86, ("adverse_events", "medications")),
}
