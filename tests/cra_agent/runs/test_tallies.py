"""After runs on single subjects, the study's results are those that a whole run gives."""

import random
from datetime import timedelta

import pytest
from django.utils import timezone

from cra_agent.demo.trial import MISSING_CODES, demo_files
from cra_agent.engine.rows import EVENT, INSTANCE, INSTRUMENT, SITE
from tests.cra_agent.web.conftest import ADULT
from tests.redcap_sandbox import files_in


def results(api):
    run = api.get("runs/").json()["results"][0]
    unevaluated = sorted(tuple(entry.values()) for entry in run["unevaluated"])
    return run["counts"], unevaluated, api.get().json()["health"], api.get("findings/export.csv").content


def edit_at_random(project, chance):
    subject = chance.choice(sorted(project.records))
    row = chance.choice(project.records[subject])
    place = row.get(EVENT, ""), row.get(INSTRUMENT, ""), row.get(INSTANCE, 0)
    names = sorted(row.keys() - {project.record_id, EVENT, INSTRUMENT, INSTANCE, SITE})
    values = {name: chance.choice(["", "1", "9999", "x"]) for name in chance.sample(names, min(len(names), 6))}
    match chance.randrange(6):
        case 0 | 1 if len(project.records[subject]) > 1:
            project.delete(subject, *place)
        case 2:
            project.save(subject := f"{subject}-new", *place, **values)
        case _:
            project.save(subject, *place, **values)
    return subject


@pytest.mark.parametrize("source", ["demo", "corpus/covican"])
def test_random_saves(source, request, redcap, study, api, trigger, run_jobs, pauses):
    if source == "demo":
        files = demo_files(timezone.localdate())
    else:
        files = files_in(request.getfixturevalue("test_data") / source)
    sandbox, chance = redcap(files, MISSING_CODES), random.Random(5)
    sandbox.connect(study)
    api.check()
    if source == "demo":
        assert api.upload(rules=files["rules"].content).status_code == 201
        api.check()
    first = results(api)
    for _ in range(6):
        for _ in range(chance.randint(1, 4)):
            trigger(edit_at_random(sandbox.project, chance))
        run_jobs()
    assert all(run["subjects"] for run in api.get("runs/").json()["results"][:6])
    kept = results(api)
    assert kept[0] != first[0]
    assert api.check()["changes"] == {"opened": 0, "cleared": 0}
    assert results(api) == kept


def test_a_subject_is_taken_out_of_the_counts_as_it_was_judged_then(sandbox, api, trigger, run_jobs, monkeypatch):
    today = timezone.now()
    api.post("rules/", ADULT | {"require": f"datediff('{today:%Y-%m-%d}', 'today', 'd') < 2"})
    first = api.check()["counts"]
    monkeypatch.setattr(timezone, "now", lambda: today + timedelta(days=3))
    for _ in range(2):
        trigger("1")
        run_jobs()
        assert results(api)[0] == {"pass": first["pass"] - 1, "fail": first["fail"] + 1}
    assert [run["unevaluated"] for run in api.get("runs/").json()["results"][:3]] == [[], None, []]
