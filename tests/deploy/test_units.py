"""The units and rules that each kind of settings gives, as systemd's own tools judge them."""

import re
import subprocess
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraph.errors import InputError
from paraph.settings.capture import CaptureSettings, PadRule, SerialPad
from paraph.settings.terminal import BadgeSettings, RelaySettings, TerminalSettings
from paraph_deploy import layout
from paraph_deploy.device_rules import pad_rules, port_rules, terminal_rules
from paraph_deploy.plan import PORT_RULES, InstallPlan, drop_in
from paraph_drivers import quirks

SITE = "[site]\nverifiers = ['a.example', 'b.example']\n"
SERIAL = "[[capture.serial]]\nport = '/dev/ttyUSB0'\n"
PANEL = (
    "[terminal.badge]\nreader = 'R'\n[terminal.panel]\nport = '/dev/ttyUSB1'\nformat = 'h10301'\n"
)
VARIANTS = {
    "default": ("", "capture verifier"),
    "terminal": ("[terminal]\nport = 8000\n" + SERIAL, "capture terminal verifier"),
    "door": (SITE + SERIAL + "[terminal]\n", "capture terminal"),
    "panel": (PANEL, "capture terminal verifier"),
    "kiosk": (
        "[capture]\ndiscover = false\n[capture.screen]\n[terminal.tls]\n",
        "capture terminal verifier",
    ),
    "listening": (SITE + "[verifier]\nlisten = '0.0.0.0'\n", "capture verifier"),
    "server": (
        "[verifier]\ndatabase = 'postgresql://db/paraph'\n[capture]\ndiscover = false\n",
        "verifier",
    ),
}


def plan_for(root, settings):
    places = layout.Target(root).places
    places.config.mkdir(parents=True)
    places.settings.write_text(settings)
    return InstallPlan.read(places)


def analyze(*arguments):
    done = subprocess.run(["systemd-analyze", *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_unit_is_valid_and_scores_two_or_less(variant, tmp_path):
    settings, services = VARIANTS[variant]
    plan = plan_for(tmp_path, settings)
    assert sorted(plan.services) == [f"paraph-{name}" for name in services.split()]
    for path, text in plan.files().items():
        file = layout.Target(tmp_path).path(path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text.replace("/opt/paraph/current/bin/paraph", "/bin/true"))
    folder = layout.Target(tmp_path).path(layout.UNITS)
    analyze("verify", "--recursive-errors=no", *(folder / unit for unit in plan.units))
    for service in plan.services:
        assert re.search(r"^MemoryMax=\d+[MG]$", (folder / service.unit).read_text(), re.M)
        report = analyze("security", "--offline=true", "--threshold=20", folder / service.unit)
        is_on_the_network = variant in ("door", "listening", "server") or (
            variant == "kiosk" and service == "paraph-terminal"
        )
        assert ("does not define an IP address allow list" in report) == is_on_the_network


def test_each_service_gets_its_own_secrets_alone(tmp_path):
    plan = plan_for(
        tmp_path, SITE + "pad_key = 'front.key'\n[verifier]\nlisten = 'a'\n[terminal]\n"
    )
    (plan.places.config / "database.password").touch()
    given = {
        path.parent.name.split(".")[0]: re.findall(r"LoadCredential=(.+):", text)
        for path, text in plan.files().items()
        if path.suffix == ".conf" and "LoadCredential" in text
    }
    assert given == {
        "paraph-verifier": ["store.key", "database.password"],
        "paraph-capture": ["front.key"],
        "paraph-terminal": ["terminal.token", "client.key"],
    }


def test_the_terminal_gets_the_port_and_the_key_of_its_panel(tmp_path):
    files = plan_for(tmp_path, PANEL).files()
    assert '"/dev/ttyUSB1", GROUP:="paraph-terminal"' in files[PORT_RULES]
    unit = files[drop_in("paraph-terminal.service")]
    assert "LoadCredential=panel.key:/etc/paraph/panel.key" in unit
    assert "DeviceAllow=char-* rw" in unit


@pytest.mark.parametrize("name", ["/home/me/pad.key", "a\\nUser=root", "%h", "a b"])
def test_a_key_files_name_cannot_become_a_units_syntax(name, tmp_path):
    with pytest.raises(InputError, match="cannot be handed to a service"):
        plan_for(tmp_path, f'{SITE}pad_key = "{name}"\n').files()


@given(st.text(min_size=1) | st.text('"\\\n|*[],= a', min_size=1))
def test_a_devices_name_stays_text_in_the_rules(name):
    capture = CaptureSettings(pad=(PadRule(match=name),), serial=(SerialPad(port=f"/dev/{name}"),))
    terminal = TerminalSettings(badge=BadgeSettings(name), relay=RelaySettings(1, f"/dev/{name}"))
    pair = r'[A-Z_]+(\{[\w/]+\})?(==|:=|-=|=)"([^"\\\n\r|*\[]*)(\|\3/\*|(?<=event)\*)?"'
    for rule in pad_rules(capture) + port_rules(capture) + terminal_rules(terminal):
        assert re.fullmatch(f"(?:{pair}(?:, |$))+", rule)


def test_the_rules_know_every_device_whose_quirks_decide_whether_it_is_opened():
    rules = (layout.shipped("udev") / "72-paraph.rules").read_text().lower()
    for quirk in tomllib.loads(Path(quirks.__file__).with_suffix(".toml").read_text())["quirk"]:
        if quirk.keys() & {"hidraw", "is_pen", "has_screen"}:
            for ids in quirk["ids"]:
                assert all(part in rules for part in ids.split(":")), ids
