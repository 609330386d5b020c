from django.apps import AppConfig
from django.utils.translation import gettext_lazy


class CraAgentConfig(AppConfig):
    name = "cra_agent"
    verbose_name = gettext_lazy("Studies")

    def ready(self) -> None:
        from llm import keepers  # it reads models, which are loaded only now

        keepers.register("cra_agent.selectors.confidential.confidential_of")
