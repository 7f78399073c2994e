"""`trigate wrap`: runs a stdio server where the client is, and has the gate decide each call."""
