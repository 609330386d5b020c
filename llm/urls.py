from django.urls import path

from llm import views

app_name = "llm"
urlpatterns = [
    path("", views.model_settings, name="settings"),
    path("test/", views.try_connection, name="test"),
    path("remove/", views.remove, name="remove"),
]
