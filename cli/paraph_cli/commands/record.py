"""`paraph record`."""

import os
import sys
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

import typer

from paraph.admin import Admin
from paraph.client import Refused
from paraph.errors import Fault, InputError
from paraph.files import write_private
from paraph.formats import format_for, write_signature
from paraph.messages.client import MAX_TIMEOUT_S, Event, Prompt
from paraph.messages.pad import Armed, FromPad, Spoiled
from paraph.places import Places
from paraph.reasons import Reason
from paraph.settings import load_settings
from paraph.settings.capture import CaptureSettings
from paraph.signature import Signature
from paraph_cli.common import JsonOption, PadOption, YesOption, check_output, new_app, report
from paraph_cli.main import EXIT_REFUSED
from paraph_daemon.direct import take_signature
from paraph_daemon.discovery import Found, find_pads
from paraph_daemon.opening import describe_failure, is_busy, open_as_mounted, open_pad
from paraph_drivers.recordings import evemu, reports
from paraph_drivers.transports.device import Device

app = new_app()


class NoLocalPad(Fault):
    """The verifier may still reach the pad, through this machine's daemon or another's."""


@app.command()
def record(
    file: Annotated[Path, typer.Argument(help="Where to save it. The suffix names the format.")],
    pad: PadOption = None,
    raw: Annotated[
        bool, typer.Option("--raw", help="Save all that the pad sends, for `paraph inspect`.")
    ] = False,
    timeout_s: Annotated[
        float, typer.Option("--timeout", min=0.1, max=MAX_TIMEOUT_S, help="Seconds to wait.")
    ] = 60,
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Save one signature from a pad, or its raw events. Nothing is scored or enrolled."""
    if not timeout_s > 0:
        raise InputError("--timeout must be a number of seconds")
    _check_target(file, raw=raw, yes=yes)
    settings = load_settings(Places.find()).capture
    if raw:
        write_private(file, _record_raw(_choose(settings, pad), settings, timeout_s), replace=True)
    elif signature := _record_signature(settings, pad, timeout_s):
        write_signature(file, signature, replace=True)
    else:
        _say(f"Nobody signed within {timeout_s:g} s; nothing was saved.")
        raise typer.Exit(EXIT_REFUSED)
    report({"file": str(file), "raw": raw}, f"Saved {file}", as_json=as_json)


def _check_target(file: Path, *, raw: bool, yes: bool) -> None:
    """Before anyone signs in vain."""
    if not raw:
        format_for(file)
    if file.exists() and not file.is_file():
        raise InputError(f"{file} is not a regular file")
    check_output(file, yes=yes)
    if not os.access(file.parent, os.W_OK):
        raise InputError(f"cannot write {file}: its folder is read-only")


def _choose(settings: CaptureSettings, name: str | None) -> Found:
    pads = [each for each in find_pads(settings) if name in (None, each.name)]
    usable = [found for found in pads if not found.problem]
    if len(usable) > 1:
        raise InputError(f"choose a pad with --pad: {', '.join(found.name for found in usable)}")
    if usable:
        return usable[0]
    if name and pads:
        raise InputError(f"pad {name} cannot be used: {pads[0].problem}")
    if name:
        raise NoLocalPad(f"there is no pad {name!r} here; `paraph devices` lists them")
    raise NoLocalPad("there is no usable pad here; `paraph devices` says why")


def _open(found: Found, *, raw: bool = False) -> Device:
    try:
        return open_as_mounted(found) if raw else open_pad(found)
    except (OSError, InputError) as error:
        advice = "; if that is the capture daemon, stop it first" if is_busy(error) else ""
        raise NoLocalPad(
            f"cannot open pad {found.name}: {describe_failure(error)}{advice}"
        ) from None


def _record_signature(
    settings: CaptureSettings, name: str | None, timeout_s: float
) -> Signature | None:
    try:
        found = _choose(settings, name)
        name, device = found.name, _open(found)
    except NoLocalPad as local:
        return _ask_verifier(name, timeout_s, local)
    try:
        with closing(device):
            return take_signature(device, name, settings, timeout_s, _tell)
    except OSError:
        raise Fault(f"pad {name} was unplugged; nothing was saved") from None


def _ask_verifier(name: str | None, timeout_s: float, local: NoLocalPad) -> Signature | None:
    try:
        with Admin() as admin:
            return admin.capture(pad=name, timeout_s=timeout_s, on_event=_prompt)
    except Refused as refusal:
        if refusal.reason is Reason.TIMEOUT:
            return None
        raise
    except Fault as fault:
        raise Fault(f"{local}. Nor can the verifier take the signature: {fault}") from None


def _record_raw(found: Found, settings: CaptureSettings, timeout_s: float) -> bytes:
    """Whatever ends it, what has come is kept: a pad that misbehaves is what this is for."""
    reads: list[reports.Read] = []
    with closing(_open(found, raw=True)) as device, suppress(KeyboardInterrupt, OSError):
        take_signature(
            device, found.name, settings, timeout_s, _tell, lambda *read: reads.append(read)
        )
    if not reads:
        raise Fault(f"pad {found.name} sent nothing; nothing was saved")
    if found.device.driver != "evdev":
        return reports.write_raw(found.device.model, found.device.driver, device.replies, reads)
    from paraph_drivers.transports.input_node import InputDevice, unpack_events
    from paraph_drivers.transports.pen_nodes import PenNodes

    assert isinstance(device, InputDevice | PenNodes)
    events = unpack_events([chunk for _, chunk in reads])
    return evemu.write(device.description, events).encode()


def _tell(message: FromPad) -> None:
    if isinstance(message, Armed):
        _say("Sign on the pad.")
    elif isinstance(message, Spoiled):
        _say(f"That did not count ({message.reason.replace('-', ' ')}).")


def _prompt(event: Event) -> None:
    if isinstance(event, Prompt):
        _say(f"{event.message or ''} Sign on the pad.".strip())


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
