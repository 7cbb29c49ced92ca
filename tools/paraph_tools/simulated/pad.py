"""A serial ISDV4 tablet on a pseudo-terminal."""

import os
import select
import termios
import threading
import time
import tty
from contextlib import suppress
from pathlib import Path
from typing import Self

from paraph.signature import Signature
from paraph_drivers import isdv4
from paraph_drivers.recordings import read_recording
from paraph_tools.simulated.encoders import isdv4_packet, isdv4_reply
from paraph_tools.simulated.sampler import Frame, TabletSampler

LIMITS = isdv4.PenRanges(x=16000, y=10000, pressure=1023)
OUT_OF_RANGE = isdv4_packet(0, 0, 0, flags=0)
# What a reply looks like at the wrong baud rate: it parses, and is nonsense.
GARBLED_REPLY = isdv4_reply(isdv4.PenRanges(x=61440, y=120, pressure=0))


class SimulatedPad:
    """Plugged in at `port` while the context lasts. Every method is safe from any thread."""

    def __init__(self, port: Path, baud: int = 38400) -> None:
        self.port = port
        self.aspect = LIMITS.y / LIMITS.x
        self._speed = getattr(termios, f"B{baud}")
        self._sampler = TabletSampler(LIMITS.x, LIMITS.y, isdv4.UNITS_PER_MM)
        self._line_lock = threading.RLock()
        self._pen_lock = threading.Lock()
        self._stopped = threading.Event()
        self._line: int | None = None
        self._unplugged = -1
        self._started = False

    def __enter__(self) -> Self:
        self.plug()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self.unplug()

    def plug(self) -> None:
        with self._line_lock:
            if self._line is not None:
                return
            self._line, far_end = os.openpty()
            tty.setraw(far_end)
            os.set_blocking(self._line, False)
            self._started = False
            self._unplugged = os.eventfd(0, os.EFD_CLOEXEC)
            if self.port.is_symlink():
                self.port.unlink()
            self.port.symlink_to(os.ttyname(far_end))
            arguments = (self._line, far_end, self._unplugged)
            self._listener = threading.Thread(target=self._listen, args=arguments, daemon=True)
            self._listener.start()

    def unplug(self) -> None:
        with self._line_lock:
            if self._line is None:
                return
            self._line = None
            self.port.unlink(missing_ok=True)
            os.eventfd_write(self._unplugged, 1)
            listener = self._listener
        listener.join()

    def play(self, signature: Signature) -> None:
        """Write it at its own pace, after any signature that is still being played."""
        stopped = self._stopped
        with self._pen_lock:
            period_s, frames = self._sampler.write(signature)
            packets = [packet_of(frame) for frame in frames]
            start_s, sent = time.monotonic(), 0
            while sent < len(packets):
                if stopped.wait(start_s + sent * period_s - time.monotonic()):
                    break
                due = max(int((time.monotonic() - start_s) / period_s), sent) + 1
                self.send(b"".join(packets[sent:due]))
                sent = due
            self.lift()

    def replay(self, recording: Path) -> None:
        """Write the strokes of an evemu, evtest, libinput, ePad or raw recording."""
        self.play(read_recording(recording).signature())

    def stop(self) -> None:
        """Abort what is being played."""
        stopped, self._stopped = self._stopped, threading.Event()
        stopped.set()

    def touch(self, x: float, y: float, pressure: float = 0.5) -> None:
        """`x` and `y` are shares of the pad's width, from the top left."""
        x, y = min(max(x, 0), 1), min(max(y, 0), self.aspect)
        frame = Frame(round(x * LIMITS.x), round(y * LIMITS.x), min(max(pressure, 0), 1), True)
        self.send(packet_of(frame))

    def lift(self) -> None:
        self.send(OUT_OF_RANGE)

    def send(self, stream: bytes) -> None:
        """Raw bytes. Like a tablet, the pad is silent until it is started, and never waits."""
        with self._line_lock, suppress(BlockingIOError):
            self._obey()
            if self._line is not None and self._started:
                os.write(self._line, stream)

    def _listen(self, line: int, far_end: int, unplugged: int) -> None:
        poller = select.poll()
        poller.register(line, select.POLLIN)
        poller.register(unplugged, select.POLLIN)
        while unplugged not in dict(poller.poll()):
            self._obey()
        for descriptor in (line, far_end, unplugged):
            os.close(descriptor)

    def _obey(self) -> None:
        with self._line_lock, suppress(BlockingIOError):
            if self._line is None:
                return
            for command in os.read(self._line, 256):
                in_step = termios.tcgetattr(self._line)[tty.OSPEED] == self._speed
                if command in isdv4.QUERY:
                    os.write(self._line, isdv4_reply(LIMITS) if in_step else GARBLED_REPLY)
                elif in_step and command in isdv4.START + isdv4.STOP:
                    self._started = command in isdv4.START


def packet_of(frame: Frame) -> bytes:
    flags = isdv4.IN_RANGE | isdv4.TIP * frame.down
    return isdv4_packet(frame.x, frame.y, round(frame.pressure * LIMITS.pressure), flags)
