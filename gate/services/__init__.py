"""The one service behind every door: loads the policy and the facts, runs the engine, and writes the log."""
