"""Making the running system follow the installed files."""

import grp
import os
from collections.abc import Collection
from pathlib import Path

from paraph.errors import Fault
from paraph_deploy import layout
from paraph_deploy.layout import Service
from paraph_deploy.programs import call, unit_state

SUBSYSTEMS = ("input", "hid", "hidraw", "tty", "gpio")
WARM_UP = """
from paraph_deploy.contents import has_extra
from paraph_verifier.matching.matcher import Matcher
Matcher().warm_up(scans=has_extra("scans"))
"""


def compile_matcher(release: Path) -> None:
    """Fill the verifier's cache, so that the doors are not out of service while it compiles."""
    call(
        *("systemd-run", "--quiet", "--pipe", "--collect", f"--uid={Service.VERIFIER}"),
        *("--nice=10", f"--setenv=NUMBA_CACHE_DIR={layout.CACHE}"),
        *(f"--property=CacheDirectory={layout.CACHE.name}", "--property=CacheDirectoryMode=0700"),
        *(str(release / "bin/python"), "-I", "-c", WARM_UP),
        input="",
    )


def stop(units: Collection[str]) -> None:
    if units:
        call("systemctl", "stop", *units)


def reload(*, rules_changed: bool) -> None:
    call("systemctl", "daemon-reload")
    call("udevadm", "control", "--reload")
    # udev leaves a node's group alone when its rule has gone, and sets defaults only on "add".
    if rules_changed and (taken := _our_device_nodes()):
        for node in taken:
            os.chown(node, 0, 0)
            node.chmod(0o600)
        call("udevadm", "trigger", "--action=add", *taken)
    call("udevadm", "trigger", "--settle", *(f"--subsystem-match={name}" for name in SUBSYSTEMS))


def restart(services: tuple[Service, ...]) -> None:
    """Returns once each has said that it is ready."""
    call("systemd-tmpfiles", "--create", layout.TMPFILES)
    if not services:
        return
    try:
        call("systemctl", "restart", *(service.unit for service in services))
    except Fault as fault:
        failed = [name for name in services if unit_state(name.unit)["ActiveState"] != "active"]
        raise Fault("\n".join(map(_last_words, failed)) or str(fault)) from None


def _last_words(service: Service) -> str:
    said = call("journalctl", "--quiet", "--output=cat", "--lines=3", f"--identifier={service}")
    ending = f"Its journal ends:\n{said.strip()}" if said else f"See `systemctl status {service}`"
    return f"{service} did not start. {ending}"


def _our_device_nodes() -> list[Path]:
    ours = {group.gr_gid for group in grp.getgrall() if group.gr_name in list(Service)}
    return [
        node
        for node in (*Path("/dev").iterdir(), *Path("/dev/input").glob("*"))
        if not node.is_symlink() and node.is_char_device() and node.stat().st_gid in ours
    ]
