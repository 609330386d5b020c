import pytest

from tests.cra_agent.command import report
from tests.cra_agent.redcap.formats.samples import dictionary_of

from .projects import ID, Result


@pytest.fixture
def checked(tmp_path):
    def check(fields, records, *flags, **files):
        def written(name, content):
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
            return tmp_path / name

        dictionary = dictionary_of(ID, *fields) if isinstance(fields, list) else fields
        named = (f"--{name}={written(name, content)}" for name, content in files.items())
        return Result(report(written("dictionary", dictionary), written("records", records), *flags, *named))

    return check
