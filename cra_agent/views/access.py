"""The page on which a PI says who sees what."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import require
from core.models import Membership, Study
from core.roles import Permission, Role
from core.selectors import members
from core.views.support import Request, posted, refusals_shown_on, workspace_or_404
from cra_agent.actions.sight import limit_member, set_blinded_fields
from cra_agent.selectors.data import design_of
from cra_agent.selectors.sight import blindable_fields, blinded_fields, model_sight, sites_of
from cra_agent.views.support import study_page
from cra_agent.wording import plain


def _reason() -> forms.CharField:
    return forms.CharField(label=gettext_lazy("Reason for unblinding"), max_length=2000, required=False)


class BlindForm(forms.Form):
    field = forms.ChoiceField(label=gettext_lazy("Variable to blind"))

    def __init__(self, data: Any, study: Study) -> None:
        super().__init__(data)
        listed, blinded = blindable_fields(design_of(study)), blinded_fields(study)
        choices = [
            (each.name, f"{each.name} · {plain(each.label)[:60]}") for each in listed if each.name not in blinded
        ]
        self.fields["field"].choices = [("", ""), *choices]  # type: ignore[attr-defined]


class UnblindForm(forms.Form):
    reason = _reason()


class LimitsForm(forms.Form):
    blinded = forms.BooleanField(label=gettext_lazy("Blinded"), required=False)
    sites = forms.MultipleChoiceField(
        label=gettext_lazy("Only these sites"),
        help_text=gettext_lazy("With none ticked, the member sees every site."),
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )
    reason = _reason()

    def __init__(self, data: Any, study: Study, member: Membership) -> None:
        super().__init__(data, initial={"blinded": member.is_blinded, "sites": member.sites})
        sites = [] if member.role == Role.PI else sorted({*sites_of(study), *member.sites})
        self.fields["sites"].choices = [(site, site) for site in sites]  # type: ignore[attr-defined]
        if not sites:
            del self.fields["sites"]
        if not member.is_blinded:
            del self.fields["reason"]


def access(request: Request, pk: int) -> HttpResponse:
    study = workspace_or_404(request, Study, pk)
    form, blinded = BlindForm(posted(request), study), blinded_fields(study)
    if form.is_valid():
        with refusals_shown_on(form):
            set_blinded_fields(study, by=request.user, fields=[*blinded, form.cleaned_data["field"]])
            messages.success(request, _("The variable is blinded."))
            return redirect(request.path)
    design, unseen = design_of(study), model_sight(study)
    fields = design.fields if design else ()
    return study_page(
        request,
        study,
        "access",
        form=form,
        members=members(study),
        blinded=study.blinded_fields.order_by("name"),
        dependent=[field.name for field in fields if field.name in unseen.withheld and field.name not in blinded],
        identifiers=[field.name for field in fields if field.identifier],
        hides_templates=bool(unseen.hidden_templates),
        has_arms=design is not None and len({event.arm for event in design.events}) > 1,
    )


def unblind_field(request: Request, pk: int, field_id: int) -> HttpResponse:
    study = workspace_or_404(request, Study, pk)
    field = get_object_or_404(study.blinded_fields, pk=field_id)
    require(request.user, Permission.MANAGE, study)
    form = UnblindForm(posted(request))
    if form.is_valid():
        with refusals_shown_on(form):
            kept = {*blinded_fields(study)} - {field.name}
            set_blinded_fields(study, by=request.user, fields=kept, **form.cleaned_data)
            messages.success(request, _("The variable is no longer blinded."))
            return redirect("studies:access", pk)
    title = _("Show %(name)s to every member") % {"name": field.name}
    return study_page(request, study, "access_form", form=form, title=title)


def member_limits(request: Request, pk: int, member_id: int) -> HttpResponse:
    study = workspace_or_404(request, Study, pk)
    member = get_object_or_404(study.memberships, pk=member_id)
    require(request.user, Permission.MANAGE, study)
    form = LimitsForm(posted(request), study, member)
    if form.is_valid():
        with refusals_shown_on(form):
            form.cleaned_data.setdefault("sites", [])
            limit_member(study, by=request.user, member=member, **form.cleaned_data)
            messages.success(request, _("The member's limits are saved."))
            return redirect("studies:access", pk)
    return study_page(request, study, "access_form", form=form, title=_("What %(name)s sees") % {"name": member.user})
