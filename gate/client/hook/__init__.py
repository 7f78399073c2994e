"""`trigate hook`: carries a coding agent's event to the gate, and the answer back.

It starts before and after every tool call, so it imports little more than `json` and `socket`.
"""
