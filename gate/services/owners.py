"""What an owner can do to an agent of their own."""

from django.utils import timezone

from gate import sql
from gate.models import Approval
from gate.services.approvals import approvals_expire
from registry.models import Agent
from registry.services.credentials import credential_revoke


def agent_revoke(*, agent: Agent) -> None:
    """Retires it and ends its held calls. Its keys go too, so that they stay dead if it is ever brought back."""
    with sql.writing():
        sql.lock_agent(agent.pk)
        agent.retired = True
        agent.save(update_fields=["retired"])
        for key in agent.keys.filter(revoked_at=None):
            credential_revoke(credential=key)
        approvals_expire(Approval.objects.filter(agent=agent, expires_at__gt=timezone.now()))
