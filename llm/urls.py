from django.urls import path

from llm import views
from llm.endpoint import Use

app_name = "llm"
urlpatterns = [
    path("", views.model_settings, {"use": Use.CHAT}, name="settings"),
    path("test/", views.try_connection, {"use": Use.CHAT}, name="test"),
    path("remove/", views.remove, {"use": Use.CHAT}, name="remove"),
    path("calls/<int:call_id>/", views.call, name="call"),
    path("calls/<int:call_id>/sent.json", views.call_as_json, name="call-json"),
    path("embedding/", views.model_settings, {"use": Use.EMBEDDING}, name="embedding"),
    path("embedding/test/", views.try_connection, {"use": Use.EMBEDDING}, name="embedding-test"),
    path("embedding/remove/", views.remove, {"use": Use.EMBEDDING}, name="embedding-remove"),
]
