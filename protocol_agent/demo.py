from core.audit import SYSTEM
from protocol_agent.actions.protocols import create_protocol
from protocol_agent.models import Protocol


def load_demo_protocol() -> Protocol:
    existing = Protocol.objects.filter(is_demo=True).first()
    return existing or create_protocol(by=SYSTEM, name="Example protocol (synthetic)", language="en", is_demo=True)
