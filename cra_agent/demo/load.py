from django.db import transaction
from django.utils import timezone

from core.audit import SYSTEM
from core.models import Study
from cra_agent.actions.data import store_upload
from cra_agent.actions.runs import start_run
from cra_agent.actions.studies import create_study
from cra_agent.demo.protocol import TITLE, protocol_pdf
from cra_agent.demo.trial import MISSING_CODES, demo_files
from cra_agent.uploads import read_upload
from llm.knowledge.actions import add_document
from llm.knowledge.readers.files import File


@transaction.atomic
def load_demo_study() -> None:
    """Uploads and checks the synthetic trial as a user would, once."""
    if Study.objects.filter(is_demo=True).exists():
        return
    study = create_study(by=SYSTEM, name="Demo trial (synthetic data)", is_demo=True)
    add_document(
        study, by=SYSTEM, file=File("synthetic-protocol.pdf", protocol_pdf()), doc_type="protocol", title=TITLE
    )
    upload = read_upload(study, by=SYSTEM, files=demo_files(timezone.localdate()), missing_codes=MISSING_CODES)
    store_upload(study, by=SYSTEM, upload=upload)
    start_run(study, by=SYSTEM)
