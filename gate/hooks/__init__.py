"""The entry point for coding agents' hooks. `trigate hook` passes each event on as it came, and it is read here."""
