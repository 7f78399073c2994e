"""A pytest plugin for CI's run on PostgreSQL: leaves out what cannot differ from the run on SQLite."""

_DATABASE_FIXTURES = {"db", "transactional_db", "django_db_setup"}


def _depends_on_database(item):
    if item.get_closest_marker("postgres"):
        return True
    is_live = item.get_closest_marker("live") or item.get_closest_marker("django_db")
    return not item.get_closest_marker("once") and (is_live or _DATABASE_FIXTURES.intersection(item.fixturenames))


def pytest_collection_modifyitems(config, items):
    config.hook.pytest_deselected(items=[item for item in items if not _depends_on_database(item)])
    items[:] = filter(_depends_on_database, items)
