from django.db import transaction
from django.utils import timezone

from core.audit import SYSTEM
from core.models import Study
from cra_agent.actions.data import store_upload
from cra_agent.actions.runs import start_run
from cra_agent.actions.setup import save_setup
from cra_agent.actions.studies import create_study
from cra_agent.demo.protocol import TITLE, protocol_pdf
from cra_agent.demo.trial import MISSING_CODES, demo_files, demo_setup
from cra_agent.redcap.formats.setup import read_setup
from cra_agent.uploads import read_upload
from llm.knowledge.actions import add_document
from llm.knowledge.readers.files import File


@transaction.atomic
def load_demo_study(*, planted: bool = True) -> None:
    """Uploads, sets up and checks the synthetic trial, or its clean twin, as a user would, once."""
    if Study.objects.filter(is_demo=True).exists():
        return
    study = create_study(by=SYSTEM, name="Demo trial (synthetic data)", is_demo=True)
    add_document(
        study, by=SYSTEM, file=File("synthetic-protocol.pdf", protocol_pdf()), doc_type="protocol", title=TITLE
    )
    files = demo_files(timezone.localdate(), planted=planted)
    upload = read_upload(study, by=SYSTEM, files=files, missing_codes=MISSING_CODES)
    save_setup(study, by=SYSTEM, setup=read_setup(demo_setup(), upload.export.design))
    store_upload(study, by=SYSTEM, upload=upload)
    start_run(study, by=SYSTEM)
