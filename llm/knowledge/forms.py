from collections.abc import Mapping
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from core.language import say_later
from core.text import Text
from llm.knowledge.readers import limits
from llm.knowledge.readers.files import File
from llm.knowledge.search import MAX_QUERY_CHARACTERS
from llm.models.documents import TYPES

TYPE_CHOICES = [(code, say_later(title)) for code, title in TYPES.items()]
ENCODINGS = [
    ("", "UTF-8"),
    ("gb18030", _("Chinese Windows (GB18030)")),
    ("big5", _("Traditional Chinese Windows (Big5)")),
    ("cp1252", _("Western Windows (1252)")),
    ("utf-16", _("Unicode text (UTF-16)")),
]
ACCEPTED = Text(
    "PDF, Word (.docx), Markdown or text, up to %(size)s MB and %(pages)s pages.",
    size=limits.MAX_MEGABYTES,
    pages=limits.MAX_PAGES,
)


class DocumentForm(forms.Form):
    file = forms.FileField(label=_("File"), allow_empty_file=True, help_text=say_later(ACCEPTED))
    doc_type = forms.ChoiceField(label=_("Document type"), choices=TYPE_CHOICES, initial="other")
    title = forms.CharField(
        label=_("Document title"),
        max_length=200,
        required=False,
        help_text=_("Optional. The file's name is used otherwise."),
    )
    encoding = forms.ChoiceField(label=_("Encoding of a text or Markdown file"), choices=ENCODINGS, required=False)


class SearchForm(forms.Form):
    q = forms.CharField(max_length=MAX_QUERY_CHARACTERS, required=False)
    doc_type = forms.ChoiceField(choices=TYPE_CHOICES, required=False)
    library = forms.BooleanField(required=False)


def document_arguments(values: Mapping[str, Any]) -> dict[str, Any]:
    """A page's or the API's validated upload, as the keywords of `add_document`."""
    upload = values["file"]
    limits.limit_file(upload.size)
    file = File(upload.name, upload.read(), values["encoding"])
    return {"file": file, "doc_type": values["doc_type"], "title": values["title"]}
