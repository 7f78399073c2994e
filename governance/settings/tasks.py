"""The django-q2 worker."""

Q_CLUSTER = {"name": "trigate", "orm": "default", "workers": 1, "timeout": 300, "retry": 360, "poll": 0.2}
