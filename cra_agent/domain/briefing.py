"""What a model is told before it proposes rules. It gets the dictionary and the protocol, and no record."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from cra_agent.domain.prompts import instructions, section
from cra_agent.domain.protocol_text import Excerpt, as_sent
from cra_agent.domain.sight import strings_in
from cra_agent.engine.design import Design, Field
from cra_agent.engine.inputs import EMPTY, Holds, Input
from cra_agent.engine.rules import Rule
from cra_agent.engine.setup import PARTS, Setup
from cra_agent.engine.templates.base import Template
from cra_agent.engine.templates.catalogue import TEMPLATES
from llm.knowledge.ranking import KeywordIndex
from llm.knowledge.words import query_terms
from llm.messages import Message
from llm.values import map_strings

DESCRIBED = 120  # variables
MOST_CHOICES, LONGEST_LABEL = 15, 100
LIST_BYTES = 8_000  # for each list that grows with the study
_NEEDED_BY_NONE = ("anchor_date", "anchor_events", "visit_not_done", "always_due", "enrolment_target")

Json = dict[str, Any]


def briefing(
    passages: Sequence[Excerpt],
    design: Design,
    setup: Setup,
    *,
    hidden: Collection[str],
    rules: Sequence[Rule],
    earlier: Sequence[Json],
    language: str,
) -> list[Message]:
    """`hidden` names the fields to leave out. Of `rules` and `earlier`, the first are kept if not all fit."""
    fields = [field for field in design.fields if field.name not in hidden and field.type != "descriptive"]
    described = _most_relevant(fields, passages, strings_in(setup.model_dump()))
    others = [field for field in fields if field.name not in described]
    forms = dict.fromkeys(field.form for field in fields)
    facts = [
        section("Set-up, which templates read", _setup(setup, hidden)),
        section("Events", *_fitting([_given(name=event.name, label=event.label) for event in design.events])),
        section("Forms", *_fitting([_form(form, design) for form in forms])),
        section("Variables", *(_variable(field) for field in fields if field.name in described)),
        section("Existing rules", *_fitting([outline(rule) for rule in rules])),
        section("Proposed before", *_fitting(earlier)),
        section("Protocol", *as_sent(passages)),
    ]
    if others:
        title = "Other variables, by name only. Use one only if its name leaves no doubt and you need no code of it"
        names = [{form: " ".join(field.name for field in others if field.form == form)} for form in forms]
        facts.insert(4, section(title, *_fitting([line for line in names if any(line.values())])))
    templates = section("Templates", *map(_template, TEMPLATES.values()))
    return [instructions("suggestions", language, templates), Message("user", "\n\n".join(facts))]


def outline(rule: Rule) -> Json:
    return _given(
        id=rule.id, template=rule.template, field=rule.field, inputs=rule.inputs, when=rule.when, require=rule.require
    )


def _given(**parts: Any) -> Json:
    return {key: value for key, value in parts.items() if value not in EMPTY and value is not False}


def _fitting(lines: Sequence[Json]) -> Iterator[Json]:
    room = LIST_BYTES
    for line in lines:
        if (size := len(str(line).encode())) <= room:
            room -= size
            yield line


def _most_relevant(fields: list[Field], passages: Sequence[Excerpt], wanted: Collection[str]) -> set[str]:
    """Each passage's best match, then each one's second best, and so on, so that no topic crowds out the others."""
    chosen = dict.fromkeys(field.name for field in fields if field.name in wanted)
    if len(fields) > DESCRIBED:
        index = KeywordIndex([f"{field.name} {field.label} {field.form}".replace("_", " ") for field in fields])
        scores = (index.scores(list(query_terms(f"{each.heading} {each.text}"))) for each in passages)
        places = [
            (rank, -own[at], at)
            for own in scores
            for rank, at in enumerate((-own).argsort(kind="stable")[:DESCRIBED])
            if own[at] > 0
        ]
        chosen |= dict.fromkeys(fields[at].name for *_, at in sorted(places))
    return set(list(chosen | dict.fromkeys(field.name for field in fields))[:DESCRIBED])


def _variable(field: Field) -> Json:
    choices = {choice.code: choice.label[:LONGEST_LABEL] for choice in field.choices[:MOST_CHOICES]}
    return _given(
        name=field.name,
        form=field.form,
        label=field.label[:LONGEST_LABEL],
        note=field.note[:LONGEST_LABEL],
        type=field.validation or field.type,
        choices=choices,
        more_choices=len(field.choices) > MOST_CHOICES,
        min=field.minimum,
        max=field.maximum,
        required=field.required,
        shown_if=field.branching if len(field.branching) <= 2 * LONGEST_LABEL else "",
    )


def _form(form: str, design: Design) -> Json:
    events = [event for event, forms in (design.designations or {}).items() if form in forms]
    repeats = any(each == form or (not each and event in events) for event, each in design.known_repeats)
    return _given(name=form, events=events, repeats=repeats)


def _setup(setup: Setup, hidden: Collection[str]) -> Json:
    given = setup.model_dump(mode="json", exclude_defaults=True)
    given["visits"] = list(_fitting(given.get("visits", [])))
    given["not_given"] = [path for path in PARTS if setup.part(path) in EMPTY and path not in _NEEDED_BY_NONE]
    return dict(map_strings(given, lambda name: "(given, but withheld from you)" if name in hidden else name))


def _template(template: Template) -> Json:
    return _given(
        template=template.name,
        checks=str(template.description),
        **{"class": template.rule_class},
        severity=template.severity,
        field=template.field and _input(template.field),
        require=template.require and str(template.require),
        inputs={each.name: _input(each) for each in template.inputs},
    )


def _input(wanted: Input) -> Json:
    return _given(
        kind=wanted.kind,
        label=str(wanted.label),
        help=wanted.help and str(wanted.help),
        holds="" if wanted.holds is Holds.ANY else wanted.holds,
        options={option: str(meaning) for option, meaning in wanted.options.items()},
        default=wanted.default,
        needed=wanted.required and wanted.default is None,
    )
