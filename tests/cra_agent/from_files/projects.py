"""Parts of small projects, for the `checked` fixture."""

import json

EVENTS = "event_name,arm_num,unique_event_name\nBaseline,1,base_arm_1\nWeek 4,1,week_arm_1\nOther,2,other_arm_2\n"
ID = ("id", "main", "text", "Subject")


def field(name, kind="text", choices="", *, form="main", validation="", branching="", required=False, **columns):
    columns |= {"branching_logic": branching, "required_field": "y" if required else ""}
    return name, form, kind, name.title(), choices, validation, columns


def rule(on, require, when=""):
    keys = {"id": "R", "class": "variable", "severity": "info", "message": "Please check."}
    return json.dumps([keys | {"field": on, "when": when, "require": require}])


def data_quality(logic):
    return f'rule_name,rule_logic\nR,"{logic}"\n'


def designations(**forms):
    return "unique_event_name,form\n" + "".join(f"{event},{form}\n" for event in forms for form in forms[event].split())


class Result:
    def __init__(self, printed):
        self.study, self.notes, self.findings = printed["study"], " ".join(printed["notes"]), printed["findings"]
        self.found = sorted((finding["subject"], finding["field"], finding["check"]) for finding in self.findings)
        self._unevaluated = printed["unevaluated"]

    def unevaluated(self, check):
        return {entry["reason"]: entry["rows"] for entry in self._unevaluated if entry["check"] == check}

    def unknown_rows(self, check, words):
        return sum(rows for reason, rows in self.unevaluated(check).items() if words in reason)
