from protocol_agent.domain.playbook import Playbook


def current_playbook() -> Playbook:
    return Playbook()
