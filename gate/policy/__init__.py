"""The engine: a pure function of the call, the policy and what the conversation has seen. No Django, I/O or clock."""
