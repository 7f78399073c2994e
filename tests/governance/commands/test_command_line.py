import subprocess
import sys
from importlib.metadata import version

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from governance.cli import main
from governance.sign_in import first_administrator, sign_in_offer
from registry.services.credentials import sign_in_link_spend


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "choose a command"),
        (["sreve"], "invalid choice: 'sreve'"),
        (["serve", "--port", "70000"], "'70000' is not a whole number from 0 to 65535"),
        (["serve", "--workers", "0"], "'0' is not a whole number from 1 to 64"),
        (["link", "ada", "ben"], "unrecognized arguments: ben"),
    ],
)
def test_a_usage_error_is_one_line(words, cause, capsys):
    with pytest.raises(SystemExit) as stop:
        main(words)

    (line,) = capsys.readouterr().err.splitlines()
    assert stop.value.code == 2
    assert cause in line


def test_the_version_is_the_installed_one(capsys):
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"trigate {version('trigate')}\n"


def test_no_command_loads_django_before_it_runs():
    script = "import sys, governance.cli; governance.cli.main(['--version']); sys.exit('django' in sys.modules)"

    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0


def test_a_link_signs_in_the_named_user(owner, capsys):
    assert main(["link", "ada"]) == 0
    assert sign_in_link_spend(capsys.readouterr().out.split("/")[-2]) == owner


@pytest.mark.parametrize(("name", "cause"), [("nobody", "no user named 'nobody'"), ("gone", "deactivated")])
def test_no_link_is_made_for_someone_who_cannot_sign_in(db, name, cause, capsys):
    User.objects.create_user("gone", is_active=False)

    assert main(["link", name]) == 1
    assert cause in capsys.readouterr().err


def test_the_first_administrator_is_made_once_and_has_no_password(db):
    made = first_administrator()

    assert (made.username, made.is_superuser, made.is_staff, made.has_usable_password()) == ("admin", True, True, False)
    assert first_administrator() == made


def test_an_ordinary_account_called_admin_is_not_promoted(db):
    ordinary = User.objects.create_user("admin")

    assert first_administrator().username == "admin2"
    assert not User.objects.get(pk=ordinary.pk).is_superuser


@pytest.mark.parametrize("change", [{"last_login": timezone.now()}, {"password": "a hash"}])
def test_a_log_gets_a_link_only_until_an_administrator_has_another_way_in(administrator, change):
    assert "/sign-in/" in sign_in_offer(on_terminal=False)

    User.objects.create_superuser("second")
    User.objects.filter(username="second").update(**change)

    assert sign_in_offer(on_terminal=False) == "For a one-time sign-in link, run: trigate link"
    assert "/sign-in/" in sign_in_offer(on_terminal=True)


def test_a_shortcut_runs_with_nothing_else_imported():
    script = """
import os, sys
before = set(sys.modules)
import governance.cli
command = sys.modules["governance.commands.link"] = type(sys)("link")
command.shortcut = len
print(governance.cli.main(["link", "a", "b"]), *sorted(set(sys.modules) - before))
"""
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout

    assert printed.split() == ["2", "governance", "governance.cli", "governance.commands.link"]
