"""The participant information and consent form: the protocol's facts, addressed to the person who is asked."""

import re
from collections.abc import Callable, Iterator
from datetime import date

from core.documents.blocks import Block, Cover, Document, Heading, Items, Paragraph, Table
from core.text import Text
from protocol_agent.document import conditions as when
from protocol_agent.document import front
from protocol_agent.document.facts import Facts
from protocol_agent.document.marks import blanks_in, highlighted
from protocol_agent.document.pen import Pen
from protocol_agent.document.sections import terms
from protocol_agent.document.topics.conduct import ADULTS_ONLY, WAIVER
from protocol_agent.domain.stages import STAGES

Blocks = Iterator[Block]


def consent_document(facts: Facts, *, version: int | str, today: date) -> Document:
    """A draft while it has a blank or a stage awaits review. Write it with `to_docx`, as the protocol."""
    pen = Pen(facts)
    body: list[Block] = []
    for question, write in _PARTS:
        if blocks := list(write(pen)):
            body += [Heading(facts.say(question), new_page=not body), *blocks]
    body += _declaration(pen)
    rows = [
        *(
            (facts.say(label), pen.answer(key))
            for label, key in (
                (Text("Principal investigator"), "investigator"),
                (Text("Institution"), "institution"),
                (Text("Protocol number"), "protocol_number"),
            )
        ),
        (facts.say(Text("Version of this form")), str(version)),
        (facts.say(Text("Version date")), today.isoformat()),
    ]
    kind = facts.say(Text("Participant information and consent form"))
    has_blanks = any(blanks_in(highlighted(block)) for block in (Cover(kind, facts.title, rows), *body))
    is_draft = has_blanks or any(facts.is_in_review(code) for code in STAGES)
    notices = front.notices(facts, is_draft=is_draft)
    if _chose(pen, "consent", WAIVER):
        notices.append(
            facts.say(
                Text(
                    "The protocol asks for a waiver of consent. This form is for use if the committee does not grant "
                    "one."
                )
            )
        )
    blocks = [highlighted(block) for block in (Cover(kind, facts.title, rows, notices), *body)]
    return Document(
        facts.title, facts.language, today, front.status(facts, version, today, is_draft=is_draft), blocks, is_draft
    )


def _chose(pen: Pen, key: str, wording: Text) -> bool:
    option = pen.chosen(key)
    return option is not None and option.wording == wording


def _plain(pen: Pen, key: str) -> str:
    """Empty for an answer in the investigator's own words."""
    option = pen.chosen(key)
    return pen.say(option.plain) if option and option.plain else ""


def _says(pen: Pen, text: Text) -> Paragraph:
    return Paragraph(pen.say(text))


def _answers(pen: Pen, *keys: str) -> Blocks:
    for key in keys:
        yield from pen.labelled(None, _plain(pen, key) or pen.answer(key))


def _purpose(pen: Pen) -> Blocks:
    yield _says(
        pen,
        Text(
            "We invite you to take part in a research study. Please read this sheet, ask about anything that is "
            "unclear, and take time to talk it over with people you trust."
        ),
    )
    if pen.holds(when.includes_children):
        yield _says(
            pen,
            Text(
                "If you are the parent or legal guardian of a child who is invited, “you” in this sheet means your "
                "child. We need your permission. We will also explain the study to your child as far as they can "
                "understand it, and ask whether they agree."
            ),
        )
    yield from pen.labelled(Text("We want to find out"), pen.text("scientific_question.content"))


def _who(pen: Pen) -> Blocks:
    yield from pen.labelled(Text("The study is for"), pen.text("pico.population"))
    total = pen.get("sample_size.total") or pen.blank(Text("Total sample size"))
    if pen.holds(when.retrospective):
        yield _says(pen, Text("We will use the records of about %(total)s people.", total=total))
        return
    yield _says(
        pen,
        Text(
            "About %(total)s people will take part. A study doctor will check whether the study is right for you.",
            total=total,
        ),
    )


def _choice(pen: Pen) -> Blocks:
    yield _says(
        pen,
        Text(
            "No. It is your choice. You may say no, or leave later without giving a reason. Your care and your rights "
            "will be the same."
        ),
    )
    yield from pen.labelled(Text("If you do not take part"), pen.answer("alternatives"))
    yield from pen.labelled(Text("If you leave"), _plain(pen, "withdrawal") or pen.answer("withdrawal"))
    yield from pen.labelled(None, _plain(pen, "consent"))


def _what_happens(pen: Pen) -> Blocks:
    if pen.holds(when.interventional):
        yield from _treatment(pen)
    elif pen.holds(when.diagnostic):
        yield _says(
            pen,
            Text(
                "We are checking how accurate a test is, by comparing its result with the established way of making "
                "the diagnosis."
            ),
        )
        yield from pen.labelled(Text("The test being studied"), pen.text("pico.intervention"))
        yield from pen.labelled(Text("It is compared with"), pen.text("pico.comparison"))
        yield from _answers(pen, "index_test", "reference_standard")
    elif pen.holds(when.observational):
        yield _says(pen, Text("This study only collects information. It does not decide which treatment you receive."))
        if pen.holds(when.case_control):
            yield _says(
                pen,
                Text(
                    "We compare the past of people who have a condition with that of people who do not. Being invited "
                    "does not mean that you have it."
                ),
            )
        if pen.holds(when.has_exposure):
            yield from pen.labelled(Text("We are looking at"), pen.text("pico.intervention"))
    else:
        yield Paragraph(pen.blank(Text("What taking part involves")))
    yield from pen.labelled(Text("We will measure"), pen.text("pico.outcome"))
    yield from pen.labelled(Text("The information comes from"), pen.answer("data_source"))
    if pen.holds(when.retrospective):
        yield _says(pen, Text("We use records that already exist. You do not need to come to any visit."))
    else:
        yield from pen.labelled(Text("How long it lasts"), terms.follow_up(pen))
        yield from _visits(pen)


def _treatment(pen: Pen) -> Blocks:
    if pen.holds(when.clustered):
        yield _says(
            pen,
            Text(
                "Whole groups of people, such as clinics or wards, are assigned to a treatment together. You receive "
                "the one that your group was given."
            ),
        )
    elif pen.holds(when.randomised):
        yield _says(
            pen,
            Text(
                "You will be put into a group by chance, like drawing lots. Neither you nor your doctor can choose "
                "the group."
            ),
        )
    if pen.holds(when.crossover):
        yield _says(pen, Text("You will receive the treatments one after another."))
    if arms := pen.get("study_design.arms"):
        yield Items(
            [
                (pen.lead(Text.verbatim(arm["name"])), arm["description"]) if "description" in arm else arm["name"]
                for arm in arms
            ]
        )
    if not arms or not all("description" in arm for arm in arms):
        yield from pen.labelled(Text("The treatment being studied"), pen.text("pico.intervention"))
        if pen.holds(when.controlled):
            yield from pen.labelled(Text("It is compared with"), pen.text("pico.comparison"))
    yield from _answers(pen, "intervention_detail", "washout")
    if pen.holds(when.randomised):
        yield from pen.labelled(Text("People are shared between the groups in the ratio"), terms.ratio(pen))
    given = " ".join(
        [pen.text("pico.comparison"), *(f"{arm['name']} {arm.get('description', '')}" for arm in arms or ())]
    )
    if _PLACEBO.search(given):
        yield _says(pen, Text("A placebo looks like the real treatment but has no active ingredient."))
    if pen.holds(when.controlled):
        blinding = _BLINDING.get(pen.get("study_design.blinding"))
        yield _says(pen, blinding) if blinding else Paragraph(pen.text("study_design.blinding"))


def _visits(pen: Pen) -> Blocks:
    if visits := terms.visits(pen):
        headings = [pen.say(label) for label in (Text("Visit"), Text("When it takes place"), Text("What is done"))]
        rows = [
            [visit["name"], _when(pen, visit.get("day")), terms.joined(pen, visit.get("assessments", [])) or "—"]
            for visit in visits
        ]
        yield Table("", [headings, *rows], (3, 3, 6))
    else:
        yield from pen.labelled(None, pen.text("endpoints.visits"))


def _when(pen: Pen, day: float | None) -> str:
    if not day:
        return "—" if day is None else pen.say(Text("The day you start"))
    days = f"{abs(day):g}"
    return pen.say(
        Text("Day %(days)s after you start", days=days) if day > 0 else Text("Day %(days)s before you start", days=days)
    )


def _risks(pen: Pen) -> Blocks:
    yield from _answers(pen, "risks", "risk_control")
    if pen.holds(when.interventional):
        yield _says(
            pen,
            Text(
                "The treatment may not help you, and there may be risks that nobody knows of yet. Tell the study team "
                "at once if you feel unwell."
            ),
        )


def _contacts(pen: Pen) -> Blocks:
    # Asked of everyone who signs, though a study of records alone needs no contacts in its protocol.
    yield from pen.labelled(
        Text("About the study, or if you feel unwell"), pen.answer("contact") or pen.blank(Text("Study team's contact"))
    )
    yield from pen.labelled(
        Text("About your rights, or to complain"),
        pen.answer("ethics_contact") or pen.blank(Text("Ethics committee's contact")),
    )


def _organisers(pen: Pen) -> Blocks:
    return pen.answers("funding", "conflicts", "ethics_approval")


def _participant_and_guardian(pen: Pen) -> list[Text]:
    if pen.holds(when.includes_children):
        return [
            Text("Person taking part (a child signs to show agreement, if able)"),
            Text("Parent or legal guardian, and relation to the child (needed for every child)"),
        ]
    guardian = Text("Legal guardian, and relation to the participant (if needed)")
    return [Text("Person taking part"), *([] if _chose(pen, "guardian_consent", ADULTS_ONLY) else [guardian])]


def _declaration(pen: Pen) -> Blocks:
    yield Heading(pen.say(Text("Your consent")), numbered=False, new_page=True)
    statements = (
        Text("I have read this sheet, or had it read to me, and my questions have been answered."),
        Text("I understand what taking part involves, and its risks and possible benefits."),
        Text("I know that I am free to leave at any time, and that my care will not be affected."),
        Text("I agree that my health information may be collected and used as this sheet describes."),
        Text("I choose to take part, and I will be given a signed copy of this form."),
    )
    yield Items([pen.say(statement) for statement in statements], numbered=True)
    explained = Text(
        "For the investigator: by signing, I confirm that I have explained the study and its risks, and answered "
        "every question."
    )
    yield Paragraph(pen.say(explained), leads_in=True)
    signers = [
        *_participant_and_guardian(pen),
        Text("Impartial witness (if the participant cannot read)"),
        Text("Investigator who explained the study"),
    ]
    labels = (Text("Signed by"), Text("Name in print"), Text("Signature"), Text("Telephone"), Text("Date signed"))
    rows = [[pen.say(signer), "\n\n", "", "", ""] for signer in signers]
    yield Table("", [[pen.say(label) for label in labels], *rows], (4, 3, 3, 3, 3))


_PLACEBO = re.compile("placebo|安慰剂", re.IGNORECASE)
_BLINDING = {
    "open": Text("You and your doctor will know which group you are in."),
    "assessor": Text("You will know your group, but the person who assesses your results will not."),
    "single": Text("To keep the comparison fair, you will not be told which group you are in during the study."),
    "double": Text(
        "To keep the comparison fair, neither you nor your study doctor will know which group you are in during the "
        "study."
    ),
}
_PARTS: tuple[tuple[Text, Callable[[Pen], Blocks]], ...] = (
    (Text("Why is this study being done?"), _purpose),
    (Text("Why am I being asked?"), _who),
    (Text("Do I have to take part?"), _choice),
    (Text("What will happen if I take part?"), _what_happens),
    (Text("What are the risks and discomforts?"), _risks),
    (Text("Will it help me?"), lambda pen: _answers(pen, "benefits")),
    (Text("Will I pay, or be paid?"), lambda pen: _answers(pen, "costs")),
    (Text("What if I am harmed?"), lambda pen: _answers(pen, "compensation")),
    (Text("What happens when the study ends?"), lambda pen: _answers(pen, "aftercare", "early_end")),
    (
        Text("What happens to my information?"),
        lambda pen: _answers(pen, "confidentiality", "future_use", "data_sharing", "data_transfer"),
    ),
    (Text("Who pays for the study, and who reviews it?"), _organisers),
    (Text("Whom can I ask?"), _contacts),
)
