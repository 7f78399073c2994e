"""The one service behind every entry point: loads the policy and the facts, runs the engine, and writes the log."""
