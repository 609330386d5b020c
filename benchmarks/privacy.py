"""Measures de-identification in a synthetic study of 10,000 subjects, half with Chinese names and half with Latin ones.

python -m benchmarks.privacy
"""

import random
import re
import statistics
import time
from datetime import date, timedelta
from itertools import product

from django.core.files.uploadedfile import SimpleUploadedFile

from benchmarks.empty_home import empty_home
from llm.knowledge import methodology

SUBJECTS = 10_000
SURNAMES = "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林高罗郑梁谢宋唐许邓韩冯曹白方金常文"
GIVEN = "伟芳娜敏静丽强磊军洋勇艳杰娟涛明超秀霞平刚桂英华建国文玉兰红峰安成志海"
FIRST = "Ann Will Mark Grace Hope June Mary John Peter Laura Omar Priya José Zoë Wei Li Min Can Ping Long"
LAST = "Lee White Young Long Day Brown Green Fisher Cox Hill Ward Price Smith Jones Khan Núñez O'Brien Wu He Ma"
SENTENCES = ("今日随访，{}头痛缓解。", "已与{}电话沟通。", "{}的血压正常。", "Seen today, {} has no rash.", "{} rang.")
DICTIONARY = "field_name,form_name,field_type,field_label,identifier\nrecord_id,intake,text,Id,\n" + "".join(
    f"{name},intake,text,{name},y\n" for name in ("full_name", "phone", "mrn", "born")
)


def people(draw: random.Random) -> list[list[str]]:
    rows = []
    for number in range(1, SUBJECTS + 1):
        chinese = draw.choice(SURNAMES) + "".join(draw.choices(GIVEN, k=draw.choice((1, 2, 2))))
        latin = f"{draw.choice(FIRST.split())} {draw.choice(LAST.split())}"
        born = date(1940, 1, 1) + timedelta(draw.randrange(22_000))
        phone, mrn = f"138{draw.randrange(10**8):08}", f"{draw.randrange(10**7):07}"
        rows.append([str(number), chinese if number % 2 else latin, phone, mrn, born.isoformat()])
    return rows


def main() -> None:
    from core.audit import SYSTEM
    from core.models import Study
    from cra_agent.actions.data import store_upload
    from cra_agent.forms import upload_arguments
    from cra_agent.uploads import read_upload
    from llm.keepers import confidential_in
    from llm.outgoing import deidentified_texts

    rows = people(random.Random(1))
    study = Study.objects.create(name="Synthetic", time_zone="UTC")
    texts = {
        "dictionary": DICTIONARY,
        "records": "\n".join(["record_id,full_name,phone,mrn,born", *map(",".join, rows)]),
    }
    files = {kind: SimpleUploadedFile(f"{kind}.csv", text.encode()) for kind, text in texts.items()}
    store_upload(study, by=SYSTEM, upload=read_upload(study, by=SYSTEM, **upload_arguments(files)))

    def cleaned(texts: list[str]) -> tuple[list[str], float]:
        started = time.process_time()
        return deidentified_texts(texts, confidential_in(study)), time.process_time() - started

    print(f"first call after the data changed: {cleaned(['Hello'])[1]:.2f} s")
    pairs = list(product(dict.fromkeys(row[1] for row in rows), SENTENCES))
    sent, _ = cleaned([sentence.format(name) for name, sentence in pairs])
    left = [text for (name, _), text in zip(pairs, sent, strict=True) if name in text]
    print(f"names left: {len(left)} in {len(pairs)} sentences", *left[:20])
    for folder in sorted(path for path in methodology.FOLDER.iterdir() if path.is_dir()):
        prose = "\n".join(path.read_text(encoding="utf-8") for path in sorted(folder.iterdir()))
        replaced = re.findall(r".{0,8}\[[A-Z]+_\d+\].{0,8}", cleaned([prose])[0][0])
        print(f"{folder.name} library: {len(replaced)} replaced in {len(prose)} characters", *replaced, sep="\n  ")
        seconds = statistics.median(cleaned([prose[:4000]])[1] for _ in range(21))
        print(f"  4,000 characters: {seconds * 1000:.0f} ms")


if __name__ == "__main__":
    with empty_home():
        main()
