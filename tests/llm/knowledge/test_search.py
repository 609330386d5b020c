"""Search by keyword, which needs no server."""

import json
from pathlib import Path

import pytest

from core.text import LANGUAGES
from cra_agent.actions.studies import create_study
from llm.knowledge import methodology
from llm.knowledge.search import search
from tests.llm.knowledge.conftest import Shelf
from tests.llm.knowledge.made_files import pdf, typeset, word

QUESTIONS = Path(__file__).parents[3] / "benchmarks/suites/knowledge-development.jsonl"


def test_an_answer_has_its_document_page_and_passage(study):
    pages = typeset("Visits are monthly."), typeset("6.1 Storage", "Keep colchicine cold.")
    pk = study.add("Manual.pdf", pdf(*pages))["id"]
    assert study.search("How is colchicine stored?")["hits"] == [
        {
            "document": "Manual",
            "page": 2,
            "place": "page 2 · 6.1 Storage",
            "passage": "Keep colchicine cold.",
            "url": f"{study.page}{pk}/?page=1#passage-2",
        }
    ]


@pytest.mark.parametrize(
    ("query", "place"),
    [
        ("哺乳期能参加吗", "排除标准"),
        ("ｅＧＦＲ", "排除标准"),
        ("randomization", "Design"),
        ("exclusion criteria", "排除标准"),
    ],
)
def test_wording_width_spelling_and_language_need_not_match(study, query, place):
    study.add("a.docx", word("排除标准", "妊娠期或哺乳期妇女；eGFR低于30。"))
    study.add("b.md", "# Design\nPatients are randomised centrally.")
    assert [hit["place"] for hit in study.search(query)["hits"]] == [place]


def test_a_link_opens_the_page_that_holds_the_passage(protocol, library, browser_as, pi):
    text = "".join(f"# Part {n}\nNothing here.\n" for n in range(120)) + "# Last\nColchicine."
    for shelf in (protocol, library):
        shelf.add("a.md", text)
    hits = [*protocol.search("colchicine", library=True)["hits"], library.search("washout")["hits"][0]]
    assert len(hits) == 3
    for hit in hits:
        address, anchor = hit["url"].split("#")
        assert hit["passage"][:10] in browser_as(pi).get(address).text.split(f'id="{anchor}"')[1].split("</section>")[0]


def test_search_never_crosses_studies_even_for_a_member_of_both(study, protocol, library, pi, browser_as, embedder):
    second = create_study(by=pi, name="Second")
    other = Shelf(study.api, f"studies/{second.pk}", study.run_jobs, second)
    shelves = {"study": study, "other": other, "protocol": protocol, "library": library}
    ids = {name: shelf.add(f"{name}.txt", "Colchicine.")["id"] for name, shelf in shelves.items()}
    for name, shelf in shelves.items():
        assert shelf.titles("Colchicine.") == [name]
        assert set(shelf.titles("Colchicine.", library=True)) == {name, "library"}
        for foreign in set(ids.values()) - {ids[name]}:
            route, page = f"{shelf.route}documents/{foreign}/", f"{shelf.page}{foreign}/"
            browser = browser_as(pi)
            answers = [shelf.api.get(route), shelf.api.get(f"{route}original/"), shelf.api.delete(route)]
            answers += [browser.get(page), browser.get(f"{page}original/"), browser.post(f"{page}remove/")]
            assert {answer.status_code for answer in answers} == {404}


def test_a_type_narrows_the_search(study):
    for doc_type in ("protocol", "crf", "icf", "other"):
        study.add(f"{doc_type}.txt", f"Colchicine {doc_type}.", doc_type=doc_type)
    assert len(study.titles("colchicine")) == 4
    assert study.titles("colchicine", doc_type="icf") == ["icf"]


@pytest.mark.parametrize("query", ["the of", "？！", "'\" OR 1=1 --", "(?P<", "Who won the chess match?"])
def test_a_query_about_nothing_here_finds_nothing(study, query):
    study.add("a.txt", "Keep colchicine cold.")
    assert study.search(query) == {"hits": [], "note": ""}


@pytest.mark.parametrize("options", [{}, {"q": "x" * 501}, {"q": "a\0"}, {"q": "a", "limit": 0}])
def test_an_unusable_query_is_refused(study, options):
    assert study.api.get(f"{study.route}search/", options).status_code == 400


def test_the_editions_of_the_articles_have_the_same_sections():
    numbers = [[f"{article.slug}/{part.number}" for article, part in methodology.sections(one)] for one in LANGUAGES]
    assert numbers[0] == numbers[1] == list(methodology.index_terms())


@pytest.mark.parametrize("language", LANGUAGES)
def test_keywords_alone_answer_the_development_questions(db, language):
    headings = {f"{article.slug}/{part.number}": part.heading for article, part in methodology.sections(language)}
    questions = map(json.loads, QUESTIONS.read_text(encoding="utf-8").splitlines())
    recalled = [
        headings[question["answer"]] in [hit.place for hit in search(question["text"], language=language).hits]
        for question in questions
        if question["answer"] and question["language"] == language
    ]
    assert sum(recalled) / len(recalled) >= 0.9
