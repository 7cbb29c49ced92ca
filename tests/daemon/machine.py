"""A stand-in for udev's list of devices, with their nodes in a folder.

tests/system reads the real list.
"""

import fcntl
import os
from collections import defaultdict
from types import SimpleNamespace


class Machine:
    def __init__(self, root):
        self.root = root
        self.devices = defaultdict(dict)
        (root / "dev/input").mkdir(parents=True)

    def _add(self, subsystem, name, attributes=None, parents=None, **more):
        folder = self.root / ("dev/input" if subsystem == "input" else "dev")
        facts = {"properties": {}, "children": [], **more}
        self.devices[subsystem][name] = device = SimpleNamespace(
            subsystem=subsystem,
            sys_name=name,
            device_node=str(folder / name),
            attributes=_encoded(attributes or {}),
            find_parent={
                kind: SimpleNamespace(attributes=_encoded(texts))
                for kind, texts in (parents or {}).items()
            }.get,
            **facts,
        )
        return device

    def add_input(self, number, device, phys="usb-0000:00:14.0-1/input0", uniq="", **properties):
        texts = {
            "name": device.name,
            "phys": phys,
            "uniq": uniq,
            "id/bustype": f"{device.bus:04x}",
            "id/vendor": f"{device.vendor:04x}",
            "id/product": f"{device.product:04x}",
            "capabilities/key": _bitmap(device.keys),
            "capabilities/abs": _bitmap(device.axes),
            "properties": _bitmap(device.properties),
        }
        return self._add("input", f"event{number}", parents={"input": texts}, properties=properties)

    def add_hid(self, vendor, product, name, hidraw=None):
        self._add(
            "hid",
            f"0003:{vendor:04X}:{product:04X}.0001",
            properties={"HID_ID": f"0003:{vendor:08X}:{product:08X}", "HID_NAME": name},
            children=[self._add("hidraw", hidraw)] if hidraw else [],
        )
        self.add_usb(vendor, product)

    def add_usb(self, vendor, product):
        ids = {"idVendor": f"{vendor:04x}", "idProduct": f"{product:04x}"}
        self._add("usb", f"1-{product}", ids)

    def add_port(self, name, pnp_id="PNP0501"):
        self._add("tty", name, parents={"pnp": {"id": pnp_id}})
        return self.root / "dev" / name

    def report_pipe(self, name):
        """A node that, like hidraw, gives one report for each read."""
        os.mkfifo(self.root / "dev" / name)
        descriptor = os.open(self.root / "dev" / name, os.O_RDWR)
        fcntl.fcntl(descriptor, fcntl.F_SETFL, os.O_DIRECT)
        return os.fdopen(descriptor, "wb", buffering=0)


def _encoded(texts):
    return {name: text.encode() for name, text in texts.items()}


def _bitmap(codes):
    bits = sum(1 << code for code in codes)
    shifts = reversed(range(0, max(bits.bit_length(), 1), 64))
    return " ".join(f"{bits >> shift & 2**64 - 1:x}" for shift in shifts)
