"""What the settings ask of the system: which services run, and what each may reach."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Self

from paraph.errors import InputError
from paraph.messages.base import Role
from paraph.places import DATABASE_PASSWORD, STORE_KEY, TERMINAL_TOKEN, Places
from paraph.settings import Settings, load_settings
from paraph_deploy import layout
from paraph_deploy.device_rules import pad_rules, panel_rules, port_rules, terminal_rules
from paraph_deploy.layout import Service, shipped

SETTINGS_RULES = layout.RULES / "71-paraph-settings.rules"
# After every rule that may make a link to a port: a Raspberry Pi's /dev/serial0 comes from a 99.
PORT_RULES = layout.RULES / "zz-paraph-ports.rules"
PLAIN_NAME = re.compile(r"\w[\w.-]*", re.ASCII)
COMMANDS = {Service.VERIFIER: "serve", Service.CAPTURE: "capture", Service.TERMINAL: "terminal"}
HEADER = "# Written by `paraph install` from /etc/paraph/paraph.toml. Changes here will be lost."

# glibc's resolver asks netlink which addresses the host has.
NETWORK = [
    "PrivateNetwork=no",
    "RestrictAddressFamilies=AF_INET AF_INET6 AF_NETLINK",
    "IPAddressDeny=",
    "IPAddressAllow=",
]
# An adapter's driver may load after the service starts. The node's group still guards it.
ANY_SERIAL_PORT = ["DeviceAllow=char-* rw"]


class InstallPlan(NamedTuple):
    places: Places
    settings: Settings
    services: tuple[Service, ...]

    @classmethod
    def read(cls, places: Places) -> Self:
        settings = load_settings(places)
        capture = settings.capture
        wanted = {
            Service.VERIFIER: settings.verifier.listen or not settings.site.verifiers,
            Service.CAPTURE: capture.discover or capture.serial or capture.pad or capture.screen,
            Service.TERMINAL: capture.screen or _has_table(places.settings, "terminal"),
        }
        return cls(places, settings, tuple(service for service in Service if wanted[service]))

    @property
    def units(self) -> list[str]:
        sockets = [layout.TERMINAL_SOCKET] if Service.TERMINAL in self.services else []
        return [service.unit for service in self.services] + sockets

    @property
    def is_system(self) -> bool:
        return self.places == layout.SYSTEM_PLACES

    @property
    def home(self) -> Path | None:
        return None if self.is_system else self.places.config

    def how_to_start(self, service: Service) -> str:
        if self.is_system:
            return f"run `sudo systemctl restart {service}`"
        return f"run `paraph {COMMANDS[service]}` with the same PARAPH_HOME"

    def secrets(self, service: Service) -> list[str]:
        """The files beside the settings that this service needs."""
        if service is Service.VERIFIER:
            has_password = (self.places.config / DATABASE_PASSWORD).exists()
            return [STORE_KEY, *([DATABASE_PASSWORD] if has_password else [])]
        site = self.settings.site
        role = Role.PAD if service is Service.CAPTURE else Role.CLIENT
        peer_keys = [site.key_file(role)] if site.verifiers else []
        return [*self.settings.terminal.secrets(), *peer_keys] if role is Role.CLIENT else peer_keys

    def files(self) -> dict[Path, str]:
        """The text of each file that `install` owns, by its path."""
        sources = {layout.UNITS / unit: unit for unit in self.units}
        sources |= {layout.SYSUSERS: "sysusers.conf", layout.TMPFILES: "tmpfiles.conf"}
        files = {path: (shipped("systemd") / name).read_text() for path, name in sources.items()}
        files |= {layout.RULES / path.name: path.read_text() for path in _shipped_rules()}
        for service in self.services:
            if lines := self._unit_lines(service):
                files[drop_in(service.unit)] = _text("[Service]", *lines)
        if (port := self.settings.terminal.port) != Settings().terminal.port:
            listen = ["ListenStream=", f"ListenStream=127.0.0.1:{port}"]
            files[drop_in(layout.TERMINAL_SOCKET)] = _text("[Socket]", *listen)
        files[layout.TMPFILES] += "".join(self._readable_files())
        if rules := pad_rules(self.settings.capture) + terminal_rules(self.settings.terminal):
            files[SETTINGS_RULES] = _text(*rules)
        if rules := port_rules(self.settings.capture) + panel_rules(self.settings.terminal):
            files[PORT_RULES] = _text(*rules)
        return files

    def _unit_lines(self, service: Service) -> list[str]:
        lines, secrets, settings = [], self.secrets(service), self.settings
        if secrets not in ([], [STORE_KEY], [TERMINAL_TOKEN]):
            lines += ["LoadCredential=", *map(_credential, secrets)]
        needs_network = {
            Service.VERIFIER: settings.verifier.listen or settings.verifier.database,
            Service.CAPTURE: settings.site.verifiers,
            Service.TERMINAL: settings.site.verifiers or settings.terminal.tls,
        }
        needs_port = {
            Service.CAPTURE: settings.capture.serial,
            Service.TERMINAL: settings.terminal.panel,
        }
        lines += NETWORK if needs_network[service] else []
        return lines + (ANY_SERIAL_PORT if needs_port.get(service) else [])

    def _readable_files(self) -> Iterator[str]:
        """Lines for tmpfiles.d that let one service, and nobody else, read a file of its own."""
        badge = self.settings.terminal.badge
        names = {
            Service.VERIFIER: self.settings.verifier.model,
            Service.TERMINAL: badge and badge.list,
        }
        for service in self.services:
            if (name := names.get(service)) and PLAIN_NAME.fullmatch(name):
                yield f"z {layout.SYSTEM_PLACES.config / name} 0640 - {service} -\n"


def owned_paths() -> list[Path]:
    """Every file that some plan may have written."""
    return [
        *(layout.UNITS / unit for unit in layout.WANTED_BY),
        *map(drop_in, layout.WANTED_BY),
        *(layout.RULES / path.name for path in _shipped_rules()),
        SETTINGS_RULES,
        PORT_RULES,
        layout.SYSUSERS,
        layout.TMPFILES,
    ]


def _shipped_rules() -> list[Path]:
    return sorted(shipped("udev").glob("*.rules"))


def drop_in(unit: str) -> Path:
    # It sorts before the override.conf of `systemctl edit`, which so has the last word.
    return layout.UNITS / f"{unit}.d" / "10-settings.conf"


def _text(*lines: str) -> str:
    return "\n".join([HEADER, *lines, ""])


def _credential(name: str) -> str:
    if not PLAIN_NAME.fullmatch(name):
        raise InputError(
            f"the key file {name!r} cannot be handed to a service; keep it in "
            f"{layout.SYSTEM_PLACES.config}, and name it with only letters, digits, '.' and '-'"
        )
    return f"LoadCredential={name}:{layout.SYSTEM_PLACES.config / name}"


def _has_table(settings: Path, name: str) -> bool:
    return settings.exists() and name in tomllib.loads(settings.read_text(encoding="utf-8-sig"))
