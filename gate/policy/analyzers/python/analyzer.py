"""The analyzer of Python scripts, which call tools or, with `derive`, run on the user's machine."""

from gate.policy.analyzers.analysis import Analysis, Carrier
from gate.policy.analyzers.python import program, read_script
from gate.policy.analyzers.tool_names import Toolbox

_WHAT, _RULE = "a script", "python/unreadable"
_MAX_DOUBTS = 3


def analyze(carrier: Carrier) -> Analysis:
    if carrier.carries.derive:
        return program.analyze(carrier)
    analysis, toolbox = Analysis(), Toolbox.of(carrier.tool, carrier.tools)
    for code in carrier.values():
        if not isinstance(code, str):
            analysis.add_doubt(_WHAT, carrier.why_unreadable(code), _RULE)
            continue
        script = read_script(code, toolbox)
        if script.doubts:
            analysis.add_doubt(_WHAT, ", and ".join(script.doubts[:_MAX_DOUBTS]), _RULE)
        analysis.add_calls(script.calls, _WHAT, _RULE)
    return analysis
