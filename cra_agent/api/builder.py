"""What a script needs to write a rule: the templates, and a rehearsal."""

from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from core.audit import require
from core.language import say
from core.roles import Permission
from cra_agent.actions.rules import check_rules
from cra_agent.api.rules import RuleSerializer, posted_rule
from cra_agent.api.studies import StudyView
from cra_agent.domain.rehearsal import OUTCOMES, Difference
from cra_agent.engine.inputs import Input
from cra_agent.engine.outcomes import Judged
from cra_agent.engine.templates.base import Template
from cra_agent.engine.templates.catalogue import TEMPLATES
from cra_agent.judge import SampledOpinions
from cra_agent.rule_parts import testing_parts
from cra_agent.selectors.data import design_of
from cra_agent.selectors.rehearsal import rehearse


class Templates(StudyView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, pk: int) -> Response:
        """By name. Each has the `parts` that a rule made from it takes, by keys such as `inputs.minimum`."""
        return Response({name: _template(template) for name, template in TEMPLATES.items()})


class Rehearse(StudyView):
    @extend_schema(request=RuleSerializer, responses=OpenApiTypes.OBJECT)
    def post(self, request: Request, pk: int) -> Response:
        """Runs a rule on the stored data and stores nothing. `difference` is from the version in force, or null."""
        require(self.user, Permission.WRITE_RULES, self.workspace)
        rule = posted_rule(request)
        check_rules([rule], design_of(self.workspace))
        result = rehearse(self.workspace, rule, self.sight, SampledOpinions(self.workspace))
        return Response(
            {
                "counts": {outcome: result.counts[outcome] for outcome in OUTCOMES},
                "by_model": result.by_model,
                "failing_subjects": result.failing_subjects,
                "examples": {outcome: list(map(_example, result.examples[outcome])) for outcome in OUTCOMES},
                "reasons": [{"reason": say(reason), "rows": rows} for reason, rows in result.commonest_reasons],
                "warnings": {code: say(warning) for code, warning in result.warnings.items()},
                "difference": _difference(result.difference) if result.difference else None,
            }
        )


def _template(template: Template) -> dict[str, Any]:
    return {
        "title": say(template.title),
        "description": say(template.description),
        "class": template.rule_class,
        "severity": template.severity,
        "parts": {key: _part(part) for key, part in testing_parts(template).items()},
    }


def _part(part: Input) -> dict[str, Any]:
    return {
        "label": say(part.label),
        "kind": part.kind,
        "holds": part.holds,
        "required": part.required and part.default is None,
        "default": part.default,
        "options": list(part.options),
    }


def _example(row: Judged) -> dict[str, Any]:
    target = row.target
    return {
        "subject": target.subject,
        "event": target.event or None,
        "form": target.form,
        "instance": target.instance or None,
        "field": target.field,
        "message": say(row.message) if row.message else None,
        "read": [read._asdict() for read in row.read],
    }


def _difference(difference: Difference) -> dict[str, Any]:
    return vars(difference) | {
        "added_examples": list(map(_example, difference.added_examples)),
        "dropped_examples": list(map(_example, difference.dropped_examples)),
    }
