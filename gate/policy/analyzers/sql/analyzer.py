"""The analyzer of SQL."""

from gate.policy.analyzers.analysis import Analysis, Carrier
from gate.policy.analyzers.sql import excess_of, sql_losses
from gate.policy.destructive import unreadable

_WHAT, _RULE = "SQL", "sql/unreadable"


def analyze(carrier: Carrier) -> Analysis:
    values, analysis = carrier.values(), Analysis()
    if why := excess_of([value for value in values if isinstance(value, str)]):
        return Analysis([unreadable(_WHAT, why, _RULE)])
    for value in values:
        if isinstance(value, str):
            analysis.losses += sql_losses(value, carrier.carries.dialect or None)
        else:
            analysis.losses.append(unreadable(_WHAT, carrier.why_unreadable(value), _RULE))
    return analysis
