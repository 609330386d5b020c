from django.urls import path

from llm.knowledge import views
from llm.knowledge.api import document_routes

pages = [*views.DocumentPages().urls, path("methodology/<slug:slug>/", views.article, name="article")]
api = document_routes("library")
