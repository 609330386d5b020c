from cra_agent.selectors.plans import plan_of
from tests.cra_agent.web.conftest import ADULT, DICTIONARY


def test_a_plan_is_kept_until_a_rule_or_the_dictionary_changes(api, study):
    api.check("1,30,,")
    first = plan_of(study)
    api.check("1,31,,", "2,40,,")
    assert plan_of(study) is first

    api.post("rules/", ADULT)
    assert "adult" in {check.name for check in plan_of(study).checks}
    api.upload(dictionary=DICTIONARY.replace("0,110", "0,120"))
    assert plan_of(study).design.by_name["age"].maximum == "120"
