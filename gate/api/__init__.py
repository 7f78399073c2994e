"""The decision API: a thin door on `gate.services`."""
