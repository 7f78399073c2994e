"""What the HTTP entry points share: limits, authentication, JSON, and waiting for an answer."""
