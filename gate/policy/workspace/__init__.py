"""What a coding agent's shell commands and patches read, write and send. These are guardrails, not boundaries."""
