"""The settings file and the secrets beside it. Nothing here ever replaces or removes one."""

import os
import secrets
from pathlib import Path

from paraph.errors import InputError
from paraph.files import write_private
from paraph.places import TERMINAL_TOKEN, TLS_CERTIFICATE, TLS_KEY
from paraph.settings.panel import PANEL_KEY
from paraph_deploy.layout import Service
from paraph_deploy.plan import InstallPlan
from paraph_verifier.store.store import create_key

FIRST_SETTINGS = """\
# Paraph's settings. Each has a default, and all are listed in docs/settings.md.
# After a change, run `sudo paraph install`. Everyone can read this file: keep secrets out of it.

# [verifier]
# strictness = "balanced"

# A pad on a serial port has to be named.
# [[capture.serial]]
# port = "/dev/ttyUSB0"
# protocol = "isdv4"

# With this table, the signer's page and the API run too.
# [terminal]
"""
# What to do about each that is missing. `install` makes the token.
TERMINALS_OWN = {
    TERMINAL_TOKEN: None,
    TLS_CERTIFICATE: "[terminal.tls] needs the terminal's certificate there, in PEM",
    TLS_KEY: "[terminal.tls] needs the certificate's private key there, in PEM",
    PANEL_KEY: "[terminal.panel] needs the key that it shares with the panel, as 32 hex digits",
}


def secrets_to_create(plan: InstallPlan, *, new_key: bool) -> list[Path]:
    """Refuses if a secret is missing that must come from elsewhere."""
    missing = []
    for service in plan.services:
        for name in plan.secrets(service):
            path = plan.places.config / name
            if path.exists():
                continue
            if advice := why_not_create(plan, service, name, new_key=new_key):
                raise InputError(f"{path} is missing: {advice}")
            missing.append(path)
    return missing


def why_not_create(plan: InstallPlan, service: Service, name: str, *, new_key: bool) -> str | None:
    if service is not Service.VERIFIER:
        role = "pad" if service is Service.CAPTURE else "client"
        issue = f"on a verifier, run `paraph keys issue NAME --role {role}`, and copy the file here"
        return TERMINALS_OWN.get(name, issue)
    if plan.settings.verifier.database and not new_key:
        return (
            "copy it from another of the site's verifiers; for the first one, whose database is "
            "still empty, run `paraph install --new-key`"
        )
    if plan.places.store.exists():
        return f"{plan.places.store} cannot be read without it; put it back from your backup"
    return None


def provide(plan: InstallPlan, missing_secrets: list[Path]) -> None:
    places = plan.places
    places.config.mkdir(parents=True, exist_ok=True)
    if not places.settings.exists():
        places.settings.write_text(FIRST_SETTINGS)
    for path in missing_secrets:
        if path.name == TERMINAL_TOKEN:
            write_private(path, f"{secrets.token_urlsafe(32)}\n".encode())
        else:
            places.state.parent.mkdir(parents=True, exist_ok=True)
            create_key(places)
    # Files that were copied here by hand have whatever owner and mode the copy gave them.
    names = [name for service in plan.services for name in plan.secrets(service)]
    modes = {places.config: 0o755, places.settings: 0o644}
    for path, mode in (modes | {places.config / name: 0o600 for name in names}).items():
        os.chown(path, os.geteuid(), os.getegid())
        path.chmod(mode)
