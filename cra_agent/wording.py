"""The words for a finding's codes, as pages, downloads and the audit trail show them."""

from html import unescape

from django.utils.html import strip_tags

from core.text import Text
from cra_agent.engine.design import Field
from cra_agent.engine.outcomes import RuleClass, Severity

SEVERITIES: dict[str, Text] = {
    Severity.CRITICAL: Text("Critical"),
    Severity.WARNING: Text("Warning"),
    Severity.INFO: Text("Information"),
}
RULE_CLASSES: dict[str, Text] = {
    RuleClass.VARIABLE: Text("Data entry"),
    RuleClass.INCLUSION_EXCLUSION: Text("Eligibility"),
    RuleClass.PROTOCOL_DEVIATION: Text("Protocol deviation"),
    RuleClass.ADVERSE_EVENT: Text("Adverse event"),
}


def plain(label: str) -> str:
    """REDCap labels may hold HTML. The result is ordinary text, which a template escapes."""
    return " ".join(unescape(strip_tags(label)).split())


def value_label(value: str, field: Field | None) -> str:
    """The label of each choice in the value. A code that is no choice has none, and nor has a masked value."""
    if field is None:
        return ""
    codes = value.split(",") if field.type == "checkbox" else [value]
    return "; ".join(plain(choice.label) for choice in field.choices if choice.code in codes)


def for_page(refusal: Text) -> Text:
    """Where a reader's refusal names a flag of the command, this names the upload page's input."""
    if "--encoding" in refusal.template:
        return Text(
            "This is not %(encoding)s text. Save the file as CSV UTF-8, or choose its “Text encoding” on the Data tab.",
            **refusal.values,
        )
    if "--date-order" in refusal.template:
        return Text(
            "The dates in the column %(column)s could be day/month or month/day. Use the file as REDCap exported it, "
            "or choose their order under “Dates that Excel rewrote”.",
            **refusal.values,
        )
    values = {name: for_page(value) if isinstance(value, Text) else value for name, value in refusal.values.items()}
    return Text(refusal.template, **values)
