from django.apps import AppConfig
from django.conf import settings


class GovernanceConfig(AppConfig):
    name = "governance"

    def ready(self) -> None:
        from governance import checks

        checks.register()
        if settings.TRIGATE_OIDC:
            from governance.sso.adapter import admin_pages_remove

            admin_pages_remove()
