from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from unfold import widgets

from gate import access
from gate.admin.insights.base import page
from gate.insights.dry_run import call_try
from gate.insights.window import recent
from gate.models import Conversation
from gate.policy import strict_json
from gate.policy.model import Call
from gate.policy.text import excerpt
from gate.templatetags.trigate import indented_json
from registry.access import changeable, holds, tools_viewable
from registry.admin.base import person
from registry.admin.fields import CheckboxesField, text_area
from registry.models import Agent, Profile, Tool

MAX_CONVERSATIONS = 30
MAX_SUGGESTED = 300
_LABELS = [("private", "Private data"), ("untrusted", "Untrusted content"), ("secret", "Secrets")]


def agents_triable(user: User) -> QuerySet[Agent]:
    curated = Q(pk__in=changeable(user, Agent)) | Q(profile__in=changeable(user, Profile))
    return Agent.objects.filter(curated | Q(pk__in=access.agents_overseen(user)), retired=False)


class WhatIfForm(forms.Form):
    agent = forms.ModelChoiceField(
        Agent.objects.none(),
        empty_label=None,
        # Each agent has conversations of its own.
        widget=widgets.UnfoldAdminSelectWidget(
            {
                "hx-get": "?",
                "hx-select": "#field-conversation",
                "hx-target": "#field-conversation",
                "hx-swap": "outerHTML",
            }
        ),
    )
    tool = forms.CharField(
        max_length=200,
        widget=widgets.UnfoldAdminTextInputWidget({"list": "tools", "placeholder": "mail/send", "autocomplete": "off"}),
    )
    arguments = forms.CharField(
        required=False,
        max_length=1_000_000,
        widget=text_area('{"to": "eve@example.com"}', rows=5),
        help_text="As JSON.",
    )
    conversation = forms.TypedChoiceField(
        coerce=int, required=False, empty_value=None, widget=widgets.UnfoldAdminSelectWidget
    )
    labels = CheckboxesField(_LABELS, label="As if it had also seen")
    background = forms.BooleanField(label="Run it detached", required=False, widget=widgets.UnfoldBooleanWidget)
    cwd = forms.CharField(
        label="Working folder",
        required=False,
        max_length=4096,
        widget=widgets.UnfoldAdminTextInputWidget,
        help_text="Optional: where relative paths start.",
    )

    def __init__(self, user: User, data: Any, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial, label_suffix="")
        self.user, agents = user, agents_triable(user)
        fields: dict[str, Any] = self.fields
        fields["agent"].queryset = agents
        chosen = str(self["agent"].value() or "")
        self.chosen = (agents.filter(pk=chosen).first() if chosen.isdecimal() else None) or agents.first()
        # A curator may try an agent's policy, but only those who read its log may try what it has seen.
        self.reads_log = bool(self.chosen) and (
            access.is_auditor(user) or access.agents_overseen(user).filter(name=str(self.chosen)).exists()
        )
        live = Conversation.objects.filter(agent=self.chosen, ended_at=None).defer("credentials").order_by("-active_at")
        self.conversations = {each.pk: each for each in live[:MAX_CONVERSATIONS]} if self.reads_log else {}
        named = [(pk, _described(each)) for pk, each in self.conversations.items()]
        fields["conversation"].choices = [("", "A fresh one"), *named]

    def clean_arguments(self) -> Any:
        try:
            return strict_json.parse(self.cleaned_data["arguments"] or "{}")
        except strict_json.JsonError as error:
            raise ValidationError(str(error)) from None

    def clean_tool(self) -> str:
        name: str = self.cleaned_data["tool"]
        server, _, tool = name.partition("/")
        self.row = tools_viewable(self.user).filter(server__name=server, name=tool).first()
        if not (self.row or self.reads_log or holds(self.user, Tool, "view", "change")):
            raise ValidationError("With this agent you can try only the tools of servers that you may see.")
        return name


def what_if(request: HttpRequest) -> HttpResponse:
    user = person(request)
    form = WhatIfForm(user, request.POST if request.method == "POST" else None, _initial(user, request))
    context: dict[str, Any] = {"form": form, "tools": _suggested(user)}
    if form.is_valid():
        given = form.cleaned_data
        trial = call_try(
            agent_id=given["agent"].pk,
            call=Call(given["tool"], given["arguments"], given["background"], cwd=given["cwd"]),
            conversation=form.conversations.get(given["conversation"]),
            labels=given["labels"],
            as_owner=given["agent"].owner_id == user.pk,
        )
        # The cause would tell which tools exist, and a carried call may name any of them.
        may_know = holds(user, Tool, "view", "change") or (form.row and not form.row.carries)
        context |= {"trial": trial, "cause": trial.verdict.basis.get("cause") if may_know else ""}
    return page(request, "what_if", "What if", **context)


def _initial(user: User, request: HttpRequest) -> dict[str, Any]:
    """`?decision=` starts from a logged call, `?profile=` from one of a profile's agents."""
    if (sequence := request.GET.get("decision", "")).isdecimal():
        decision = access.decisions_viewable(user).filter(pk=sequence).first()
        if decision is None:
            raise Http404
        return {
            "agent": decision.agent_id,
            "tool": decision.tool,
            "arguments": indented_json(decision.arguments) if decision.arguments else "",
            "conversation": decision.conversation_id,
            "background": decision.background,
            "cwd": decision.basis.get("place", {}).get("cwd", ""),
        }
    if (profile := request.GET.get("profile", "")).isdecimal():
        return {"agent": agents_triable(user).filter(profile__pk=profile).values_list("pk", flat=True).first()}
    return {"agent": request.GET.get("agent"), "tool": request.GET.get("tool")}


def _suggested(user: User) -> list[str]:
    called = recent(access.decisions_viewable(user)).exclude(outcome="deny").values_list("tool", flat=True)
    offered = tools_viewable(user).filter(active=True).values_list("server__name", "name")
    return sorted({*called[:MAX_SUGGESTED], *map("/".join, offered[:MAX_SUGGESTED])})


def _described(conversation: Conversation) -> str:
    return f"{excerpt(conversation.name, 40) or 'Default'} ({', '.join(conversation.labels) or 'no labels'})"
