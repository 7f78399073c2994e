"""Sets a client up to use the gate, and takes that back."""
