class UpstreamError(Exception):
    """A server could not be used. The message is one line that names the cause and holds no secret."""
