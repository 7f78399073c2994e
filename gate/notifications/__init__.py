"""Reaches people who have no tab open, by Web Push and Apprise. Only the task worker sends."""
