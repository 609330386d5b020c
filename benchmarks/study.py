"""The shape of the synthetic study that the check benchmark runs on."""

from collections.abc import Iterator

EVENTS = [f"visit_{number}_arm_1" for number in range(10)]
FORMS = [f"f{number}" for number in range(10)]
# The first form is used at every visit and the others at three each, which fills about a third of the cells.
USED_AT = {form: [0, n, (n + 3) % 9 + 1] if n else list(range(10)) for n, form in enumerate(FORMS)}
GATES = ("g0", "g1", "g2")
MEASURES = tuple(f"m{number}" for number in range(14))  # even ones are integers
DETAILS = {f"d{number}": GATES[number % 3] for number in range(6)}  # each is shown when its gate is "yes"
DATES = ("start", "end")
LOWEST, HIGHEST = 10, 200


def rule_kinds() -> Iterator[tuple[str, str, str, str, str]]:
    """Id, kind, form, field and the other field: 120 range, 180 required, 90 cross-field, 80 cross-event, 30 sums."""
    pairs = {
        "range": [(name, "") for name in MEASURES[:12]],
        "required": [(name, gate) for name in MEASURES[6:12] for gate in GATES],
        "cross_field": [(MEASURES[n], MEASURES[n + 1]) for n in range(8)],
        "dates": [("end", "start")],
        "cross_event": [(name, "") for name in MEASURES[:8]],
        "sum": [(MEASURES[n], MEASURES[n + 3]) for n in range(3)],
    }
    for form in FORMS:
        for kind, fields in pairs.items():
            for number, (field, other) in enumerate(fields):
                yield f"{form}-{kind}-{number}", kind, form, f"{form}_{field}", f"{form}_{other}"
