"""Files in place of the kernel's GPIO and input devices. tests/system uses the real ones.

A chip is a file that logs each level. Like many real chips, it keeps the last one on release.
A reader is a named pipe of real `input_event` structs.
"""

import errno
import fcntl
import os
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import evdev
import gpiod
from gpiod.line import Direction, Value

DEVICES = Path(os.environ["PARAPH_HOME"], "dev")


@contextmanager
def request_lines(chip, config, consumer):
    ((line, settings),) = config.items()
    assert settings.direction is Direction.OUTPUT
    with os.fdopen(os.open(chip, os.O_WRONLY | os.O_APPEND), "w", buffering=1) as log:
        fcntl.flock(log, fcntl.LOCK_EX | fcntl.LOCK_NB)

        def set_value(which, value):
            assert which == line
            level = (value is Value.ACTIVE) != settings.active_low
            log.write(f"{time.monotonic()} {os.getpid()} {level:d}\n")

        set_value(line, settings.output_value)
        yield SimpleNamespace(set_value=set_value)


class InputDevice(evdev.eventio_async.EventIO):
    def __init__(self, path):
        self.path, self.name = path, Path(path).name
        self.fd = os.open(path, os.O_RDONLY | os.O_NONBLOCK)

    def capabilities(self):
        return {evdev.ecodes.EV_KEY: [evdev.ecodes.KEY_1]}

    def grab(self):
        fcntl.flock(self.fd, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def read(self):
        if not os.fstat(self.fd).st_nlink:
            raise OSError(errno.ENODEV, "No such device")
        return super().read()

    def close(self):
        super().close()
        os.close(self.fd)


gpiod.request_lines = request_lines
evdev.InputDevice = InputDevice
evdev.list_devices = lambda: [str(path) for path in DEVICES.iterdir() if path.is_fifo()]
