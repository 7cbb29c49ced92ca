"""An open pad, which serves one attempt at a time."""

import time
from math import inf

from paraph.messages.base import PadInfo
from paraph.messages.pad import Arm, Armed, Disarm, Finish, FromPad, Received, Unavailable
from paraph.reasons import Reason
from paraph.settings.capture import CaptureSettings
from paraph_daemon.arming import Arming, Contact
from paraph_daemon.verifier import Verifier
from paraph_drivers.transports.device import Device
from paraph_drivers.transports.screen import ScreenDevice


class Pad:
    def __init__(self, name: str, model: str, device: Device, settings: CaptureSettings) -> None:
        width, height, units_per_mm, _ = device.surface
        width_mm = width / units_per_mm if units_per_mm else None
        is_screen = isinstance(device, ScreenDevice)
        self.info = PadInfo(name, model[:200], min(height / width, 10.0), width_mm, is_screen)
        self.device = device
        self._settings = settings
        self._contact = Contact()
        self._holder: Verifier | None = None
        self._arming: Arming | None = None

    @property
    def due_s(self) -> float:
        return self._arming.due_s if self._arming else inf

    def arm(self, arm: Arm, verifier: Verifier, now_s: float) -> None:
        arming, holder = self._arming, self._holder
        if arming and holder and holder is not verifier:
            if holder.is_alive(now_s):
                verifier.send(Unavailable(arm.nonce, Reason.PAD_BUSY))
                return
            holder.send(Unavailable(arming.nonce, Reason.PAD_BUSY))
        self._holder = verifier
        self._arming = Arming(
            arm, self.device.surface, self._contact, self._settings, self._send, now_s
        )

    def obey(self, order: Finish | Received | Disarm, verifier: Verifier, now_s: float) -> None:
        arming = self._arming
        if not (arming and self._holder is verifier and arming.nonce == order.nonce):
            return
        if isinstance(order, Finish):
            arming.finish(now_s)
        elif isinstance(order, Disarm) or arming.is_signed:
            self._drop_arming()

    def forget(self, verifier: Verifier) -> None:
        if self._holder is verifier:
            self._drop_arming()

    def read(self) -> None:
        samples = self.device.decode(self.device.read_raw(), time.monotonic())
        if self._arming:
            self._arming.feed(samples)
        else:
            for sample in samples:
                self._contact.follow(sample)

    def advance(self, now_s: float) -> None:
        if self._arming and not self._arming.advance(now_s):
            self._drop_arming()

    def close(self) -> None:
        if self._arming and self._holder and not self._arming.is_signed:
            self._holder.send(Unavailable(self._arming.nonce, Reason.PAD_UNPLUGGED))
        self._arming = self._holder = None
        self.device.close()

    def _send(self, message: FromPad) -> None:
        if isinstance(message, Armed):
            self.device.invite()
        if self._holder:
            self._holder.send(message)

    def _drop_arming(self) -> None:
        self._arming = self._holder = None
        self.device.dismiss()
