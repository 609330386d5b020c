"""Every design that has a method here. The command line and the form are built from this table."""

from protocol_agent.domain.sample_size.design import Design
from protocol_agent.domain.sample_size.means import TWO_MEANS
from protocol_agent.domain.sample_size.proportions import TWO_PROPORTIONS

DESIGNS: dict[str, Design] = {design.name: design for design in (TWO_MEANS, TWO_PROPORTIONS)}
