"""Word from udev that something was plugged, unplugged or given new permissions."""

from contextlib import suppress

import pyudev

from paraph_daemon.udev import context


class Hotplug:
    def __init__(self) -> None:
        self._monitor = pyudev.Monitor.from_netlink(context())
        for subsystem in ("input", "hidraw", "hid", "tty"):
            self._monitor.filter_by(subsystem)
        self._monitor.start()

    def fileno(self) -> int:
        return int(self._monitor.fileno())

    def drain(self) -> None:
        """What happened does not matter, nor whether events were lost: the caller looks afresh."""
        with suppress(OSError):
            while self._monitor.poll(0):
                pass
