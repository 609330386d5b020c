"""A study in which other sites' data carries the word CANARY, and blinded data the word BETRAYS or the number 7391."""

import json

from cra_agent.actions.sight import limit_member, set_blinded_fields
from tests.cra_agent.web.conftest import ADULT, HEADER

DICTIONARY = (
    HEADER
    + "record_id,intake,,text,Study number,,,,,,,,,,,,,\n"
    + "full_name,intake,,text,Name,,,,,,y,,,,,,,\n"
    + "age,intake,,text,Age,,,integer,0,110,,,,,,,,\n"
    + "dose,intake,,text,Dose,,,integer,,,,,,,,,,\n"
    + "note,intake,,notes,Note,,,,,,,,,,,,,\n"
    + 'arm,allocation,,radio,Arm,"1, Active | 2, Placebo",,,,,,,,,,,,\n'
    + "kit,allocation,,text,Kit,,,integer,,,,,,,,,,\n"
    + "level,intake,,text,Drug level,,,integer,0,50,,[arm] = '1',,,,,,\n"
    + "doubled,intake,,calc,Twice the level,[level] * 2,,,,,,,,,,,,\n"
)
COLUMNS = "record_id,redcap_data_access_group,full_name,age,dose,note,arm,kit,level,doubled"
DOSE = ADULT | {"id": "BETRAYS-rule", "field": "dose", "when": "[arm] = '1'", "require": "[dose] = 10"}
RULES = [ADULT, DOSE | {"message": "BETRAYS: the dose does not fit the arm."}]
NORTH = ["N-01,north,Ann Lee,17,20,Ann Lee felt well,1,BETRAYS1,7391,1", "N-02,north,张三丰,,10,,2,5,,"]
SOUTH = ["CANARY-S1,canary_south,Bo Canary,12,20,CANARY note,1,5,7391,1", "CANARY-S2,canary_south,,CANARY2,,,,,,"]
UNASSIGNED = ["CANARY-U1,,,15,,,,,,"]


def records(*rows):
    return "\n".join([COLUMNS, *rows]) + "\n"


def fill(api, *rows):
    assert api.upload(dictionary=DICTIONARY, records=records(*rows), rules=json.dumps(RULES)).status_code == 201
    return api.check()


def limit(study, pi, user, *, blinded=False, sites=()):
    set_blinded_fields(study, by=pi, fields=["arm", "kit"])
    limit_member(study, by=pi, member=study.memberships.get(user=user), blinded=blinded, sites=sites)
