"""The engine: a pure function of the call, the policy and what the conversation has seen. No Django, I/O or clock.

The one exception is the timeout on a pattern that can backtrack, in a tool's schema or a shell pack. A match that
runs out of time refuses or holds the call.
"""
