from urllib.parse import urlsplit

from tests.cra_agent.runs.conftest import project_files
from tests.installation import eventually


def test_a_save_is_found_at_once_and_an_import_by_the_schedule(installation, redcap):
    sandbox = redcap(project_files("1,30,,70", "2,40,,70"))
    installation.start()
    api = installation.api()
    created = api("studies/", {"name": "Pulse study", "redcap_url": sandbox.url, "redcap_token": sandbox.token})
    study, trigger = f"studies/{created['id']}/", urlsplit(created["trigger_url"]).path
    api(study + "schedule/", {"enabled": False}, method="PATCH")
    api(study + "runs/", {})
    eventually(lambda: api(study)["health"] == 100, "the first run")

    def found():
        return [finding["subject"] for finding in api(study + "findings/")["results"]]

    sandbox.project.save("1", age=300)
    sandbox.project.save("2", age=400)  # as an import would, with no trigger
    assert installation.request(trigger, b"record=1&instrument=intake")[0] == 200
    assert eventually(found, "the trigger's finding") == ["1"]

    api(study + "schedule/", {"enabled": True, "cron": "* * * * *", "time_zone": "Asia/Shanghai"}, method="PATCH")
    eventually(lambda: found() == ["1", "2"], "the schedule", seconds=150)
    assert [run["cause"] for run in api(study + "runs/")["results"]][-3:] == ["schedule", "trigger", "request"]
    assert trigger.split("/")[-2] not in installation.log.read_text()
