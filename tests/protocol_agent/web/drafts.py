"""A protocol's document, worked on through the API."""

import io
import json

import docx

WITH_PROSE = ["background", "rationale", "endpoints", "design", "population"]


def asked(request):
    return json.loads(request.messages[-1]["content"])


def opened(response):
    assert response.status_code == 200
    return docx.Document(io.BytesIO(response.content))


def words(response):
    paragraphs = opened(response).element.body.xpath(".//w:p")
    return "\n".join("".join(paragraph.xpath(".//w:t/text()")) for paragraph in paragraphs)


def highlights(response):
    return opened(response).element.body.xpath(".//w:r[w:rPr/w:highlight]/w:t/text()")


def well_behaved(request):
    if request.wants_json:
        return {"options": []} if "standard_options" in request.text else {"points": []}
    return f"Plain words on {asked(request)['section'].lower()}."


class Desk:
    def __init__(self, api, route, run_jobs):
        self.api, self.root, self.route, self.run_jobs = api, route, f"{route}document/", run_jobs

    def get(self, part=""):
        return self.api.get(self.route + part).json()

    def generate(self):
        assert self.api.post(f"{self.route}generate/").status_code == 202
        self.run_jobs()
        return self.get()

    def section(self, code):
        return self.get(f"sections/{code}/")

    def texts(self):
        return {section["code"]: section["text"] for section in self.get()["sections"] if section["text"]}

    def edit(self, code, text, revision=None):
        body = {"text": text, "revision": revision or self.section(code)["revision"]}
        return self.api.put(f"{self.route}sections/{code}/", body)

    def press(self, code, what, revision=None):
        body = {"revision": revision or self.section(code)["revision"]}
        return self.api.post(f"{self.route}sections/{code}/{what}/", body)

    def write(self, code):
        assert self.press(code, "rewrite").status_code == 202
        self.run_jobs()
        return self.section(code)

    def item(self, key):
        return self.get(f"todo/{key}/")

    def answer(self, key, text, revision=None):
        return self.api.put(
            f"{self.route}todo/{key}/", {"text": text, "revision": revision or self.item(key)["revision"]}
        )

    def propose(self, key):
        assert self.api.post(f"{self.route}todo/{key}/propose/").status_code == 202
        self.run_jobs()
        return self.item(key)

    def export(self, query=""):
        return self.api.get(f"{self.root}export.docx{query}")
