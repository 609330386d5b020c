"""A small longitudinal trial for the builder's and the set-up's tests, and a reader of the pages' forms."""

from html.parser import HTMLParser

from tests.cra_agent.web.conftest import HEADER

FILES = {
    "dictionary": HEADER
    + "record_id,intake,,text,Study number,,,,,,,,,,,,,\n"
    + "consent_date,intake,,text,Date of consent,,,date_ymd,,,,,,,,,,\n"
    + "age,intake,,text,<b>Age</b>,,,integer,0,110,,,,,,,,\n"
    + 'smoker,intake,,radio,Smoker,"0, Never | 1, Former | 2, Current",,,,,,,,,,,,\n'
    + "enrolment_date,intake,,text,Date of enrolment,,,date_ymd,,,,,,,,,,\n"
    + "visit_date,visit,,text,Visit date,,,date_ymd,,,,,,,,,,\n"
    + "pulse,visit,,text,Pulse,,,integer,,,,,,,,,,\n",
    "events": "event_name,arm_num,day_offset,offset_min,offset_max,unique_event_name\n"
    "Baseline,1,0,0,0,baseline_arm_1\nWeek 4,1,28,3,3,week_4_arm_1\n",
    "designations": "arm_num,unique_event_name,form\n"
    "1,baseline_arm_1,intake\n1,baseline_arm_1,visit\n1,week_4_arm_1,visit\n",
    "records": "record_id,redcap_event_name,consent_date,age,smoker,enrolment_date,visit_date,pulse\n"
    "001,baseline_arm_1,2024-01-01,17,0,2024-01-02,2024-01-02,70\n"
    "001,week_4_arm_1,,,,,2024-02-20,250\n"
    "002,baseline_arm_1,2024-01-05,40,2,2024-01-06,2024-01-03,80\n"
    "003,baseline_arm_1,2024-01-05,12,0,,2024-01-05,\n"
    "004,baseline_arm_1,2024-01-05,,1,2024-01-06,2024-01-06,60\n",
}
SETUP = {
    "consent_date": "consent_date",
    "enrolment_date": "enrolment_date",
    "visits": [{"event": "week_4_arm_1", "date": "visit_date", "day": 28, "before": 3, "after": 3}],
    "enrolment_target": 40,
}
AGE = {"id": "adult", "template": "eligibility_range", "field": "age", "inputs": {"minimum": 18}}


class _Controls(HTMLParser):
    def __init__(self):
        super().__init__()
        self.values, self._open = {}, None

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        name, kind = given.get("name"), given.get("type")
        if tag in ("select", "textarea"):
            self._open = self.values[name] = [""]
            self._is_text = tag == "textarea"
        elif tag == "option" and "selected" in given:
            self._open[0] = given["value"]
        elif tag == "input" and name and kind != "file" and (kind != "checkbox" or "checked" in given):
            self.values.setdefault(name, []).append(given.get("value", "on" if kind == "checkbox" else ""))

    def handle_data(self, data):
        if self._open and self._is_text:
            self._open[0] += data

    def handle_endtag(self, tag):
        if tag in ("select", "textarea"):
            self._open = None


def form_of(response):
    """What a browser would send from the page as it stands."""
    controls = _Controls()
    controls.feed(response.text)
    return controls.values
