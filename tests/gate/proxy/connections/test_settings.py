import runpy

import pytest
from django.core.exceptions import ImproperlyConfigured

from governance.settings import upstreams


def read(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    return runpy.run_path(upstreams.__file__)[name]


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("TRIGATE_SERVER_PROCESSES", " 8 ", 8),
        ("TRIGATE_SERVER_IDLE_SECONDS", "", 1800),
        ("TRIGATE_RELAY_PORTS", "9100-9101", "9100-9101"),
        ("TRIGATE_NODE_ADDRESS", "fd00::7", "fd00::7"),
    ],
)
def test_a_setting_is_read(monkeypatch, name, value, expected):
    assert read(monkeypatch, name, value) == expected


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("TRIGATE_SERVER_PROCESSES", "0"),
        ("TRIGATE_SERVER_IDLE_SECONDS", "5m"),
    ],
)
def test_a_bad_setting_is_named(monkeypatch, name, value):
    with pytest.raises(ImproperlyConfigured, match=name):
        read(monkeypatch, name, value)
