from django.apps import AppConfig


class CraAgentConfig(AppConfig):
    name = "cra_agent"

    def ready(self) -> None:
        from llm import keepers  # it reads models, which are loaded only now

        keepers.register("cra_agent.selectors.confidential.confidential_of")
