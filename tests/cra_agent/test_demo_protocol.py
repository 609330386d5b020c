from core.models import Study
from cra_agent.demo.load import load_demo_study
from cra_agent.demo.protocol import pages
from llm.models import Document, StoredPassage


def test_the_study_holds_every_sentence_of_its_protocol_on_the_right_page(db, run_jobs):
    load_demo_study()
    run_jobs()
    document = Document.objects.get(workspace=Study.objects.get())
    assert (document.state, document.doc_type, document.pages) == ("ready", "protocol", len(pages()))
    for number, page in enumerate(pages(), 1):
        passages = StoredPassage.objects.filter(document=document, page=number).order_by("number")
        read = " ".join(word for passage in passages for word in passage.text.split())
        for paragraph in page.strip().split("\n\n"):
            assert paragraph.startswith("#") or paragraph in read
    criterion = StoredPassage.objects.get(text__contains="Aged 18 or over")
    assert (criterion.page, criterion.heading) == (2, "4. Participants › 4.1 Inclusion criteria")
