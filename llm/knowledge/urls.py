from django.urls import path

from llm.knowledge import views

pages = [path("methodology/<slug:slug>/", views.article, name="article")]
