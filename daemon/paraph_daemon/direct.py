"""One signature straight from a pad, with no verifier, by the daemon's own rules."""

import select
import time
from collections.abc import Callable

from paraph.messages.pad import Arm, Armed, FromPad, Signed
from paraph.settings.capture import CaptureSettings
from paraph.signature import Signature
from paraph_daemon.arming import Arming, Contact
from paraph_drivers.transports.device import Device


def take_signature(
    device: Device,
    name: str,
    settings: CaptureSettings,
    timeout_s: float,
    on_message: Callable[[FromPad], object] = lambda _: None,
    on_read: Callable[[float, bytes], object] = lambda *_: None,
) -> Signature | None:
    """None if nobody signs in time. An `OSError` means that the pad is gone."""
    messages: list[FromPad] = []
    arm = Arm(name, bytes(16), timeout_s)
    arming = Arming(arm, device.surface, Contact(), settings, messages.append, time.monotonic())
    while True:
        for message in messages:
            if isinstance(message, Signed):
                return message.signature
            if isinstance(message, Armed):
                device.invite()
            on_message(message)
        messages.clear()
        select.select([device], [], [], max(arming.due_s - time.monotonic(), 0))
        judged_s = time.monotonic()
        chunks, read_s = device.read_raw(), time.monotonic()
        for chunk in chunks:
            on_read(read_s, chunk)
        arming.feed(device.decode(chunks, read_s))
        if not arming.advance(judged_s):
            return None
