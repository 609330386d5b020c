from django.apps import AppConfig
from django.utils.translation import gettext_lazy


class ProtocolAgentConfig(AppConfig):
    name = "protocol_agent"
    verbose_name = gettext_lazy("Protocol Agent")
