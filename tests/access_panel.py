"""libosdp's own control panel, on the far end of a pty."""

import os
import pty
import tty
from contextlib import suppress

import osdp
from osdp import LEDColor, commands, events

from paraph.files import write_private

KEY = bytes.fromhex("8f3a1c5e7b9d2f4061a3c5e7092b4d6f")
ADDRESS = 0
ACK_BYTES = 16  # on the secure channel; a card read is longer


def write_key(folder, key=KEY):
    write_private(folder / "panel.key", key.hex().encode() + b"\n", replace=True)
    return folder / "panel.key"


def flash(colour):
    light = commands.TemporaryLEDParams(on_count=10, on_color=colour, timer_count=30)
    return commands.LED(temporary=light)


class Cable(osdp.Channel):
    """While `is_deaf`, the panel misses each card read. While `is_mute`, it sends nothing."""

    def __init__(self, link):
        self.link, self.is_deaf, self.is_mute = link, False, False
        self.plug_in()

    def plug_in(self):
        self._ends = pty.openpty()
        tty.setraw(self._ends[1])
        os.set_blocking(self._ends[0], False)
        self.link.symlink_to(os.ttyname(self._ends[1]))

    def unplug(self):
        ends, self._ends = self._ends, ()
        self.link.unlink()
        for end in ends:
            os.close(end)

    def read(self, max_bytes):
        with suppress(OSError, IndexError):
            data = os.read(self._ends[0], max_bytes)
            return b"" if self.is_deaf and len(data) > ACK_BYTES else data
        return b""

    def write(self, buf):
        with suppress(OSError, IndexError):
            os.write(self._ends[0], b"" if self.is_mute else buf)
        return len(buf)

    def flush(self):
        pass


class AccessPanel:
    """`reads` holds each card as a string of bits. `answer` maps one to a command, or to None."""

    def __init__(self, folder, key=KEY):
        self.port = folder / "rs485"
        self.cable = Cable(self.port)
        self.reads = []
        self.answer = lambda bits: flash(LEDColor.Green)
        flags = [osdp.LibFlag.EnforceSecure] if key else []
        self.panel = osdp.ControlPanel(
            [osdp.PDInfo(ADDRESS, self.cable, key, flags=flags)],
            osdp.LogLevel.Critical,
            self._on_event,
        )

    def __enter__(self):
        self.panel.start()
        return self

    def __exit__(self, *_):
        self.panel.stop()
        self.cable.unplug()

    def send(self, command):
        assert self.panel.submit_command(ADDRESS, command)

    def _on_event(self, _, event):
        if isinstance(event, events.CardRead):
            self.reads.append("".join(f"{byte:08b}" for byte in event.data)[: event.bits])
            if command := self.answer(self.reads[-1]):
                self.send(command)
        return 0
