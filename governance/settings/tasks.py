"""The django-q2 worker."""

Q_CLUSTER = {
    "name": "trigate",
    "orm": "default",
    # A server that hangs holds one worker until its discovery times out.
    "workers": 2,
    # What a stopped cluster had taken waits `retry` seconds for another, so it takes little ahead.
    "queue_limit": 1,
    "timeout": 300,
    "retry": 360,
    # Without these, a task that raises is handed out again for ever.
    "ack_failures": True,
    "max_attempts": 3,
    # A schedule that was missed while Trigate was off runs once.
    "catch_up": False,
    "poll": 0.2,
    "log_level": "WARNING",
}
