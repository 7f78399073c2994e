"""Places: where a conversation's data came from, and where a write takes it."""
