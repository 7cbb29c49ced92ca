"""A synthetic /sys and /dev in a folder, laid out as the kernel does."""

import fcntl
import os


class Machine:
    def __init__(self, root):
        self.root = root
        (root / "dev/input").mkdir(parents=True)

    def _write(self, folder, files):
        for name, text in files.items():
            path = self.root / "sys" / folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"{text}\n")

    def add_input(self, number, device, phys="usb-0000:00:14.0-1/input0", uniq=""):
        files = {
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
        self._write(f"class/input/event{number}/device", files)

    def add_hid(self, vendor, product, name, hidraw=None):
        uevent = f"HID_ID=0003:{vendor:08X}:{product:08X}\nHID_NAME={name}\nHID_UNIQ="
        files = {"uevent": uevent, **({f"hidraw/{hidraw}/dev": "243:0"} if hidraw else {})}
        self._write(f"bus/hid/devices/0003:{vendor:04X}:{product:04X}.0001", files)
        self.add_usb(vendor, product)

    def add_usb(self, vendor, product):
        files = {"idVendor": f"{vendor:04x}", "idProduct": f"{product:04x}"}
        self._write(f"bus/usb/devices/1-{product}", files)

    def add_port(self, name, pnp_id="PNP0501"):
        self._write(f"class/tty/{name}/device", {"id": pnp_id})
        return self.root / "dev" / name

    def report_pipe(self, name):
        """A node that, like hidraw, gives one report for each read."""
        os.mkfifo(self.root / "dev" / name)
        descriptor = os.open(self.root / "dev" / name, os.O_RDWR)
        fcntl.fcntl(descriptor, fcntl.F_SETFL, os.O_DIRECT)
        return os.fdopen(descriptor, "wb", buffering=0)


def _bitmap(codes):
    bits = sum(1 << code for code in codes)
    shifts = reversed(range(0, max(bits.bit_length(), 1), 64))
    return " ".join(f"{bits >> shift & 2**64 - 1:x}" for shift in shifts)
