"""An open pad whose axes are swapped or inverted."""

from paraph.settings.capture import Axes
from paraph_drivers.axes import upright_samples, upright_surface
from paraph_drivers.samples import Sample
from paraph_drivers.transports.device import Device


class TurnedDevice(Device):
    def __init__(self, device: Device, axes: Axes) -> None:
        self._device, self._axes = device, axes
        self.surface = upright_surface(device.surface, axes)

    def fileno(self) -> int:
        return self._device.fileno()

    def read_raw(self) -> list[bytes]:
        return self._device.read_raw()

    def decode(self, chunks: list[bytes], time_s: float) -> list[Sample]:
        samples = self._device.decode(chunks, time_s)
        return upright_samples(samples, self._device.surface, self._axes)

    def close(self) -> None:
        self._device.close()

    def invite(self) -> None:
        self._device.invite()

    def dismiss(self) -> None:
        self._device.dismiss()
