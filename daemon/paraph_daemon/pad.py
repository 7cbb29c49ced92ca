"""An open pad, which serves one attempt at a time."""

import time
from math import inf

from paraph.messages.base import PadInfo
from paraph.messages.pad import Arm, Armed, FromPad, Unavailable
from paraph.reasons import Reason
from paraph.settings.capture import CaptureSettings
from paraph_daemon.attempt import Attempt, Contact
from paraph_daemon.verifier import Verifier
from paraph_drivers.transports.device import Device


class Pad:
    def __init__(self, name: str, model: str, device: Device, settings: CaptureSettings) -> None:
        width, height, units_per_mm, _ = device.surface
        width_mm = width / units_per_mm if units_per_mm else None
        self.info = PadInfo(name, model[:200], min(height / width, 10.0), width_mm)
        self.device = device
        self._settings = settings
        self._contact = Contact()
        self._holder: Verifier | None = None
        self._attempt: Attempt | None = None

    @property
    def due_s(self) -> float:
        return self._attempt.due_s if self._attempt else inf

    def arm(self, arm: Arm, verifier: Verifier, now_s: float) -> None:
        attempt, holder = self._attempt, self._holder
        if attempt and holder and holder is not verifier and not attempt.received:
            if holder.is_alive(now_s):
                verifier.send(Unavailable(arm.nonce, Reason.PAD_BUSY))
                return
            holder.send(Unavailable(attempt.nonce, Reason.PAD_BUSY))
        self._holder = verifier
        self._attempt = Attempt(
            arm, self.device.surface, self._contact, self._settings, self._send, now_s
        )

    def acknowledge(self, verifier: Verifier, nonce: bytes) -> None:
        attempt = self._attempt
        if attempt and self._holder is verifier and attempt.nonce == nonce:
            attempt.received = attempt.is_signed

    def disarm(self, verifier: Verifier, nonce: bytes | None = None) -> None:
        """Without a nonce, whichever attempt that verifier has here."""
        if self._attempt and self._holder is verifier and nonce in (None, self._attempt.nonce):
            self._drop_attempt()

    def read(self) -> None:
        samples = self.device.decode(self.device.read_raw(), time.monotonic())
        if self._attempt:
            self._attempt.feed(samples)
        else:
            for sample in samples:
                self._contact.follow(sample)

    def advance(self, now_s: float) -> None:
        if self._attempt and not self._attempt.advance(now_s):
            self._drop_attempt()

    def close(self) -> None:
        if self._attempt and self._holder and not self._attempt.is_signed:
            self._holder.send(Unavailable(self._attempt.nonce, Reason.PAD_UNPLUGGED))
        self._attempt = self._holder = None
        self.device.close()

    def _send(self, message: FromPad) -> None:
        if isinstance(message, Armed):
            self.device.invite()
        if self._holder:
            self._holder.send(message)

    def _drop_attempt(self) -> None:
        self._attempt = self._holder = None
        self.device.dismiss()
