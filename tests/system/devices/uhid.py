"""USB HID devices, played through uhid to the kernel's own drivers."""

import os
import select
import struct
import threading
import time
from pathlib import Path

from tests.system.machine import until

GET_REPORT, GET_REPORT_REPLY, CREATE2, INPUT2, SET_REPORT, SET_REPORT_REPLY = range(9, 15)
BUS_USB, EVENT_SIZE, EIO = 3, 4380, 5


def vendor_descriptor(inputs, features):
    """One vendor collection. Each argument maps a report's id to its length without the id."""
    items = [(0x81, inputs), (0xB1, features)]
    reports = b"".join(
        bytes([0x85, number, 0x09, 0x01, 0x95, length, kind, 0x02])
        for kind, lengths in items
        for number, length in lengths.items()
    )
    return bytes.fromhex("0600ff 0901 a101 1500 26ff00 7508") + reports + b"\xc0"


class UhidDevice:
    """`features` holds what the device answers for each feature report; `told` what it was sent."""

    def __init__(self, model, vendor, product, descriptor, features=None):
        self.features, self.told = features or {}, []
        self._ids = f"{vendor:04X}:{product:04X}"
        self._uhid = os.open("/dev/uhid", os.O_RDWR)
        self._unplugged = threading.Event()
        self._thread = threading.Thread(target=self._answer, daemon=True)
        self._thread.start()
        identity = (model.encode(), b"usb-rig/input0", b"", len(descriptor), BUS_USB)
        header = struct.pack("<I128s64s64sHHIIII", CREATE2, *identity, vendor, product, 0, 0)
        os.write(self._uhid, header + descriptor)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._unplugged.set()
        self._thread.join()
        os.close(self._uhid)

    @property
    def folder(self):
        return until(lambda: list(Path("/sys/bus/hid/devices").glob(f"*:{self._ids}.*")))[0]

    def node(self, pattern="hidraw/hidraw*"):
        return Path("/dev", until(lambda: list(self.folder.glob(pattern)))[0].name)

    def play(self, reports, period_s=0.008):
        for report in reports:
            os.write(self._uhid, struct.pack("<IH", INPUT2, len(report)) + report)
            time.sleep(period_s)

    def on_set(self, report):
        self.told.append(report)

    def _answer(self):
        while not self._unplugged.is_set():
            if not select.select([self._uhid], [], [], 1)[0]:
                continue
            event = os.read(self._uhid, EVENT_SIZE)
            kind, request, number, _, size = struct.unpack_from("<IIBBH", event)
            if kind == GET_REPORT:
                report = self.features.get(number, b"")
                reply = (GET_REPORT_REPLY, request, 0 if report else EIO, len(report))
                os.write(self._uhid, struct.pack("<IIHH", *reply) + report)
            elif kind == SET_REPORT:
                self.on_set(event[12 : 12 + size])
                os.write(self._uhid, struct.pack("<IIH", SET_REPORT_REPLY, request, 0))


class GpioBridge(UhidDevice):
    """A Silicon Labs CP2112, to which the kernel's hid-cp2112 gives a real /dev/gpiochipN.

    It stands in for gpio-sim, which Debian's kernels lack. Like the chip, it keeps each level until
    it is told another, whatever becomes of the process that set it.
    """

    CONFIG, GET, SET, VERSION, SMBUS = 2, 3, 4, 5, 6

    def __init__(self):
        self.levels = [0]  # of all eight lines, after each change
        self.changed_s = 0.0
        features = {
            self.CONFIG: bytes([self.CONFIG, 0, 0, 0, 0]),
            self.GET: bytes([self.GET, 0]),
            self.VERSION: bytes([self.VERSION, 0x0C, 3]),
            self.SMBUS: bytes([self.SMBUS]).ljust(14, b"\0"),
        }
        lengths = {number: len(report) - 1 for number, report in features.items()}
        descriptor = vendor_descriptor({0x13: 63}, lengths | {self.SET: 2})
        super().__init__("CP2112", 0x10C4, 0xEA90, descriptor, features)

    def on_set(self, report):
        if report[0] != self.SET:
            self.features[report[0]] = report
            return
        _, values, mask = report
        levels = self.levels[-1] & ~mask | values & mask
        self.features[self.GET] = bytes([self.GET, levels])
        if levels != self.levels[-1]:
            self.changed_s = time.monotonic()
            self.levels.append(levels)
