"""What runs on the agent's machine, Windows included. Every hook call loads this file, so it imports nothing."""
