"""What stands between a person and their agent's first call."""

from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

from registry import access
from registry.admin import display
from registry.admin.base import person
from registry.admin.imports import may_import
from registry.admin.site import site
from registry.models import Agent, AgentKey, Grant, Profile, Server, Tool


@dataclass(frozen=True)
class Step:
    title: str
    is_done: bool
    about: str
    button: str = ""
    url: str = ""
    command: str = ""


def first_steps(request: HttpRequest) -> list[Step]:
    """Only those that this person can take."""
    steps = _curating(request) if _may_add(request, Server) or _servers(request).exists() else []
    if not (steps and access.may_connect(person(request))):
        return [*steps, *_granting(request), *_connecting(request)]
    *_, keyed, first_call = _connecting(request)
    connecting = Step(
        "Connect a client",
        keyed.is_done,
        "One page accepts the servers' labels, vets and grants them, and gives you a key and the command to run.",
        "Connect a client",
        reverse("admin:connect"),
    )
    return [steps[0], connecting, first_call]


def _curating(request: HttpRequest) -> list[Step]:
    servers = _servers(request)
    page: Any = site.get_model_admin(Server)
    importing = ("Import servers from a client", page.url("import"))
    reviewed = servers.filter(pk__in=Tool.objects.filter(active=True).values("server")).order_by("-vetted").first()
    reviewing = ("Review the tools", reverse("admin:registry_tool_review"))
    if not reviewed and (first := servers.first()) and not Tool.objects.filter(server__in=servers).exists():
        reviewing = (f"Open {first}", display.page_of(first))
    return [
        Step(
            "Add a server",
            servers.exists(),
            "Paste the MCP config that your client already uses. Nothing is started until you say so.",
            *(importing if may_import(page, request) else ("Choose from the catalog", reverse("admin:catalog"))),
        ),
        Step(
            "Review its tools",
            reviewed is not None,
            "Say which tools read private data, which return what outsiders wrote, and which write.",
            *reviewing,
        ),
        Step(
            "Vet the server",
            bool(reviewed and reviewed.vetted),
            "None of its tools can be called until you do.",
            f"Open {reviewed}",
            display.page_of(reviewed) if reviewed else "",
        ),
    ]


def _granting(request: HttpRequest) -> list[Step]:
    profiles = access.changeable(person(request), Profile).filter(retired=False)
    first = profiles.first()
    if not first and not _may_add(request, Profile):
        return []
    return [
        Step(
            "Grant tools to a profile",
            Grant.objects.filter(profile__in=profiles).exists(),
            "A profile says what one kind of agent may call, and how far.",
            f"Open {first}" if first else "Add a profile",
            display.page_of(first) if first else reverse("admin:registry_profile_add"),
        )
    ]


def _connecting(request: HttpRequest) -> list[Step]:
    agents = access.agents_keyable(person(request)).filter(retired=False)
    keyed = agents.filter(pk__in=AgentKey.objects.filter(revoked_at=None).values("agent")).first()
    agent = keyed or agents.first()
    if not agent and not _may_add(request, Agent):
        return []
    return [
        Step(
            "Add an agent",
            agent is not None,
            "It has one profile and one owner, who answers its held calls.",
            "Add an agent",
            reverse("admin:registry_agent_add"),
        ),
        Step(
            "Issue its key",
            keyed is not None,
            "The key is shown once.",
            f"Open {agent}",
            display.page_of(agent) if agent else "",
        ),
        Step(
            "Make the first call",
            False,
            "Ask the agent's client to use a tool. This page changes when the call arrives. "
            "If the client is not connected yet, run this there, naming yours in place of claude-code.",
            command=f"trigate connect claude-code --write --url {settings.TRIGATE_PUBLIC_URL}",
        ),
    ]


def _servers(request: HttpRequest) -> Any:
    return access.changeable(person(request), Server).filter(retired=False)


def _may_add(request: HttpRequest, model: Any) -> bool:
    return site.get_model_admin(model).has_add_permission(request)
