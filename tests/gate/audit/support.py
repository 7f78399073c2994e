from django.db import connection

from gate.audit.verification import log_verify
from gate.models import Decision
from tests.support.agents import AgentClient
from tests.support.registry import make_agent, make_profile, make_tool


def lab_agent():
    make_tool("lab/notes", "private")
    make_tool("lab/web", "untrusted")
    make_tool("lab/send", "writes", destinations=["to"])
    make_tool("lab/purge", "writes", destructive=[{"severity": "irreversible", "says": "Purges {id}"}])
    return AgentClient(make_agent(profile=make_profile(flow="provenance")))


def logged(bot, count=1):
    """The sequence numbers of this many new decisions."""
    ids = [bot.decide("lab/notes", {"page": page, "text": "é\0\ud800"})["id"] for page in range(count)]
    return sorted(Decision.objects.filter(id__in=ids).values_list("sequence", flat=True))


def sql(statement, *values):
    with connection.cursor() as cursor:
        cursor.execute(statement, values)


def problems(**options):
    return log_verify(**options).problems
