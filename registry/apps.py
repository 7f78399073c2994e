from django.apps import AppConfig


class RegistryConfig(AppConfig):
    name = "registry"

    def ready(self) -> None:
        from registry.services import changes, freezes, leavers

        changes.watch(self.get_models())
        freezes.connect()
        leavers.connect()
