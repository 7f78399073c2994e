from django.apps import AppConfig


class GateConfig(AppConfig):
    name = "gate"

    def ready(self) -> None:
        from gate import deactivation

        # Its memory has to be there before a server forks its workers.
        from gate.audit import counters  # noqa: F401
        from gate.drift import drift_publish
        from registry.drift import tools_drifted

        tools_drifted.connect(drift_publish)
        deactivation.connect()
