"""The decision API: a thin entry point on `gate.services`."""
