import pytest
from django.template.loader import render_to_string
from django.utils.html import strip_tags

from protocol_agent.domain.sample_size.designs import DESIGNS
from protocol_agent.views.sample_size import result_context
from tests.protocol_agent.domain.sample_size.examples import USUAL, size

ROUTE = "/api/v1/sample-size/"


def test_the_designs_are_listed_with_their_inputs(api):
    page = api.get(ROUTE).json()
    designs = {design["name"]: design for design in page["results"]}
    assert (page["count"], list(designs)) == (len(DESIGNS), list(DESIGNS))
    assert (designs["prevalence"]["framework"], designs["prevalence"]["outcomes"]) == ("estimation", ["binary"])
    assert [(item["name"], item["required"], item["default"]) for item in designs["prevalence"]["inputs"]] == [
        ("prevalence", True, None),
        ("precision", True, None),
        ("confidence", False, 0.95),
        ("population", False, None),
        ("dropout", False, 0),
    ]


def test_a_calculation_comes_with_its_justification(api):
    asked = {"design": "logrank", "inputs": USUAL["logrank"]}
    assert api.post(ROUTE, asked).json().items() > size("logrank").to_json().items()
    paragraph = api.post(ROUTE, asked | {"language": "zh-hans", "outcome": "总生存期", "source": "预试验"}).json()
    assert all(words in paragraph["justification"] for words in ("380 个终点事件", "总生存期", "预试验"))


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ('{"inputs": {}}', "design"),
        ('{"design": "crossover"}', "no method"),
        ('{"design": "two-means"}', "difference"),
        ('{"design": "two-means", "inputs": [5, 10]}', "inputs"),
        ('{"design": "two-means", "inputs": {"difference": 5, "sd": 10, "margin": 1}}', "does not take"),
        ('{"design": "two-proportions", "inputs": {"p1": 80, "p0": 0.5}}', "enter 0.8"),
        ('{"design": "correlation", "inputs": {"r": 0.3}, "language": "fr"}', "language"),
    ],
)
def test_a_refusal_names_its_cause(api, body, named):
    response = api.post(ROUTE, body, content_type="application/json")
    assert response.status_code == 400
    assert named in response.content.decode()


def test_the_calculator_needs_credentials(client, db):
    assert {client.get(ROUTE).status_code, client.post(ROUTE).status_code} <= {401, 403}


@pytest.mark.parametrize(
    ("design", "shown"),
    [
        (
            "two-means",
            "144 subjects to enrol Treatment group 72 Control group 72 Before dropout, the analysis needs 128",
        ),
        ("paired-means", "38 pairs to enrol Before dropout"),
        ("anova", "177 subjects to enrol Each arm 59 Before dropout"),
        ("logrank", "Control group 423 Events needed 380"),
        ("cluster-means", "Control group 315 Clusters in each group 21"),
        ("simon", "19 subjects to enrol, at most Before dropout, the analysis needs 17 subjects. The trial stops"),
    ],
)
def test_the_stage_shows_what_the_design_has(design, shown):
    page = render_to_string("protocol_agent/_result.html", {"result": result_context(size(design, dropout=0.1))})
    assert shown in " ".join(strip_tags(page.replace("</div>", " </div>")).split())
    assert 'alt="Power curve"' in page
