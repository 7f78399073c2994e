"""The Python client. Its public names are those of `gate.client`."""
