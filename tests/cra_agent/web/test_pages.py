import csv
import io

import openpyxl
import pytest

from tests.cra_agent.web.conftest import ADULT, DICTIONARY, as_files, records

SEX = 'sex,intake,,radio,Sex,"1, Male | 2, <b>Female</b>",,,,,,[age] > 1,,,,,,\n'
SIGNS = 'signs,intake,,checkbox,Signs,"1, Fever | 2, Cough | 3, Rash",,,,,,[age] > 1,,,,,,\n'


def test_the_receipt_and_notes_outlast_a_reload(browser_as, pi, study, run_jobs):
    browser = browser_as(pi)
    files = as_files(dictionary=DICTIONARY, records="record_id,age,phone,pulse,stray\n1,40,,,x\n")
    address = browser.post(f"/studies/{study.pk}/data/", files).url
    for _ in range(2):
        shown = browser.get(address).text
        assert "Stored. Fields: 4" in shown
        assert "stray" in shown
        run_jobs()
    assert "Stored. Fields" not in browser.get(f"/studies/{study.pk}/findings/").text


def test_the_way_back_from_a_finding_keeps_the_filter(api, browser_as, pi, study, page):
    api.check("1,212,,")
    finding, query = f"/studies/{study.pk}/findings/{api.findings()[0]['id']}/", "?check=range"
    assert f'href="{finding}{query}"' in page(f"findings/{query}")
    shown = browser_as(pi).get(finding + query).text
    assert f'href="/studies/{study.pk}/findings/{query}"' in shown
    assert f'action="{finding}confirm/{query}"' in shown
    assert browser_as(pi).post(f"{finding}confirm/{query}").url == finding + query
    assert browser_as(pi).post(finding + query, {"decision": "waive", "reason": "Seen"}).url == finding + query


@pytest.mark.parametrize("files", [{}, {"records": records()}], ids=["no file", "header only"])
def test_a_study_without_records_does_not_look_clean(api, page, files):
    api.upload(dictionary=DICTIONARY, **files)
    api.check()
    assert api.get().json()["health"] is None
    for shown in (page("findings/"), page("unevaluated/")):
        assert "no data was checked" in shown
        assert not any(words in shown for words in ("Every check had an answer", "No open findings", "Checks passed"))


@pytest.mark.parametrize(
    ("content", "words"),
    [(b"record_id,age\n1,\xff\n", "“Text encoding”"), ("record_id,seen\n1,3/4/2024\n", "“Dates that Excel rewrote”")],
)
def test_a_refusal_names_the_pages_input_and_no_flag(browser_as, pi, study, content, words):
    files = as_files(dictionary=DICTIONARY + "seen,vitals,,text,Seen,,,date_ymd,,,,,,,,,,\n", records=content)
    shown = browser_as(pi).post(f"/studies/{study.pk}/data/", files, headers={"HX-Request": "true"}).text
    assert "records.csv" in shown
    assert words in shown
    assert "--" not in shown


def test_a_choices_label_stands_beside_its_code(api, page):
    dictionary = DICTIONARY.replace("pulse,vitals", SEX + SIGNS + "pulse,vitals")
    api.upload(dictionary=dictionary, records="record_id,age,sex,signs___1,signs___2,signs___3\n1,1,2,1,0,1\n")
    api.check()
    assert api.findings("value", "value_label") == [("2", "Female"), ("1,3", "Fever; Rash")]
    assert "1,3 (Fever; Rash)" in page("findings/")
    assert "2 (Female)" in page(f"findings/{api.findings()[0]['id']}/")


def test_a_chinese_reader_downloads_chinese_headings_and_words(api, browser_as, pi, study):
    api.post("rules/", ADULT)
    api.check("007,212,,", "8,,,")
    browser, address = browser_as(pi, "zh-hans"), f"/studies/{study.pk}/findings/export"
    [row] = csv.DictReader(io.StringIO(browser.get(f"{address}.csv").content.decode("utf-8-sig")))
    assert (row["受试者"], row["变量"], row["记录值"], row["已复核"]) == ("007", "age", "212", "是")
    assert not any(row[heading].isascii() for heading in ("核查项", "类别", "状态"))
    for query in ({}, {"state": "resolved"}):
        for sheet in openpyxl.load_workbook(io.BytesIO(browser.get(f"{address}.xlsx", query).content)):
            assert not any(heading.isascii() for heading in next(sheet.values))


def test_the_audit_list_says_which_finding(api, page):
    api.check("007,212,,")
    api.post(f"findings/{api.findings()[0]['id']}/waive/", {"reason": "Seen"})
    shown = page("audit/")
    assert "Subject 007 · Variable age" in shown
    assert "Out of range" in shown
    assert not any(code in shown for code in ("finding.waive", "rows_added", "findings_opened", "sha256"))


def test_each_cell_of_a_variable_is_labelled_for_a_phone(api, page):
    api.upload(dictionary=DICTIONARY.replace("pulse,vitals", SEX + "pulse,vitals"))
    assert [page("variables/").count(f'data-label="{label}"') for label in ("Validation", "Choices")] == [3, 1]
