import socket

import msgspec
import pytest

from paraph.errors import InputError
from paraph.messages.client import Result
from paraph.outcome import Outcome
from paraph.places import Places
from paraph_terminal.keys import load_keys, write_launcher
from paraph_terminal.screens import Screen, screen_for
from tests.commands import paraph


@pytest.mark.parametrize(
    ("settings", "status", "named"),
    [
        ("[terminal.relay]\nline = 1\npulse_s = 31", 2, "pulse_s"),
        ("[terminal.relay]\nline = 1\nchip = 'HOME/no-chip'", 3, "cannot drive line 1"),
        ("[terminal.hook]\ncommand = ['echo open > door']", 2, "list of the program"),
        ("[terminal]\norigins = ['http://till.example']", 2, "Only 127.0.0.1"),
        ("[terminal]\norigins = ['*']", 2, "no allowed origin"),
        ("[terminal]\norigins = ['https://till.example/app']", 2, "no path"),
        ("[terminal.tls]\naddress = '127.0.0.1'", 2, "terminal.crt"),
        ("[terminal.panel]\nport = 'HOME/bus'\nformat = 'h10301'", 2, "[terminal.badge]"),
        (
            "[terminal.panel]\nport = 'HOME/bus'\nformat = 'h10301'\n[terminal.relay]\nline = 1",
            2,
            "whatever the panel says",
        ),
        ("[terminal.texts]\nacept = 'Yes'", 2, "acept"),
    ],
)
def test_bad_settings_stop_the_terminal_with_their_cause(tmp_path, settings, status, named):
    (tmp_path / "paraph.toml").write_text(settings.replace("HOME", str(tmp_path)))
    done = paraph("terminal", home=tmp_path)
    assert done.returncode == status
    assert named in done.stderr


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        (tmp_path / "paraph.toml").write_text(f"[terminal]\nport = {port}")
        done = paraph("terminal", home=tmp_path)
    assert done.returncode == 3
    assert f"{port}: Address already in use" in done.stderr


def test_the_token_and_the_launcher_are_private_and_the_page_never_gets_the_token(tmp_path):
    launcher, token = tmp_path / "kiosk.html", tmp_path / "terminal.token"
    done = paraph("terminal", "--launcher", launcher, "--monitor-key", home=tmp_path)
    keys = load_keys(Places.find(tmp_path))
    assert done.stdout == f"{keys.monitor}\n"
    assert keys.page in launcher.read_text()
    assert keys.api not in launcher.read_text()
    assert {path.stat().st_mode & 0o777 for path in (launcher, token)} == {0o600}


def test_the_launcher_replaces_an_earlier_one_and_no_other_file(tmp_path):
    launcher = tmp_path / "kiosk.html"
    for url in ("http://old", "http://new"):
        write_launcher(launcher, url)
    assert "http://new" in launcher.read_text()
    launcher.write_text("<h1>Opening hours</h1>")
    with pytest.raises(InputError, match="exists already"):
        write_launcher(launcher, "http://new")
    assert launcher.read_text() == "<h1>Opening hours</h1>"


@pytest.mark.parametrize(
    ("token", "mode", "named"),
    [("", 0o600, "20 or more"), ("short", 0o600, "20 or more"), ("x" * 40, 0o644, "every user")],
)
def test_a_weak_or_public_token_is_refused(tmp_path, token, mode, named):
    (tmp_path / "terminal.token").write_text(token)
    (tmp_path / "terminal.token").chmod(mode)
    done = paraph("terminal", "--monitor-key", home=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert named in done.stderr


def test_locking_without_a_relay_is_no_error(tmp_path):
    assert paraph("terminal", "--lock", home=tmp_path).returncode == 0


@pytest.mark.parametrize("outcome", [Outcome.REJECT, Outcome.NOT_ENROLLED, Outcome.UNCERTAIN])
def test_the_page_gets_no_reason_and_no_name_with_a_refusal(outcome):
    result = Result(outcome, "replay", "a copy", tries_left=2)
    assert screen_for(result, "Ada") == Screen("reject", tries_left=2)
    assert screen_for(msgspec.structs.replace(result, tries_left=0), "Ada") == Screen("locked")
