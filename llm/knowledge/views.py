from django.http import Http404, HttpResponse
from django.shortcuts import render

from core.language import reader_language
from core.views.support import Request
from llm.knowledge import methodology


def article(request: Request, slug: str) -> HttpResponse:
    articles = methodology.articles(reader_language())
    if slug not in articles:
        raise Http404
    return render(request, "llm/article.html", {"article": articles[slug], "articles": articles.values()})
