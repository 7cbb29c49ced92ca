"""Input devices, made through the kernel's uinput."""

import os
import struct
import time
from pathlib import Path

from evdev import AbsInfo, UInput
from evdev import ecodes as e

from paraph_tools.simulated.sampler import Frame, TabletSampler

WIDTH, HEIGHT, UNITS_PER_MM, MAX_PRESSURE, FUZZ = 16_000, 10_000, 100, 4095, 4
X, Y = (AbsInfo(0, 0, size, FUZZ, 0, UNITS_PER_MM) for size in (WIDTH, HEIGHT))
PEN_AXES = [(e.ABS_X, X), (e.ABS_Y, Y), (e.ABS_PRESSURE, AbsInfo(0, 0, MAX_PRESSURE, 0, 0, 0))]
EVENT = struct.Struct("llHHi")


class UinputDevice:
    def __init__(self, model, events, **identity):
        self.model = model
        self._uinput = UInput(events, name=model, **identity)
        self.node = Path(self._uinput.device.path)
        self.reader = self._uinput.device

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.unplug()

    def unplug(self):
        self._uinput.close()

    def report(self, events, time_s=0.0):
        """One frame, stamped with `time_s` on the monotonic clock if that is given."""
        stamp = divmod(round(time_s * 1e6), 1_000_000)
        frame = [*events, (e.EV_SYN, e.SYN_REPORT, 0)]
        os.write(self._uinput.fd, b"".join(EVENT.pack(*stamp, *event) for event in frame))


class WritingSurface(UinputDevice):
    @property
    def name(self):
        return self.model.removesuffix(" Pen").lower().replace(" ", "-")

    @property
    def is_held(self):
        """The daemon turns the fuzz off."""
        return self.reader.absinfo(e.ABS_X).fuzz == 0

    def write(self, signature):
        period_s, frames = TabletSampler(WIDTH, HEIGHT, UNITS_PER_MM).write(signature)
        self.play(frames, period_s)

    def play(self, frames, period_s):
        start_s = time.monotonic()
        for number, frame in enumerate(frames):
            due_s = start_s + number * period_s
            # After a stall, catch up no faster than the reader can follow.
            time.sleep(max(due_s - time.monotonic(), period_s / 2))
            self.report(self.events(frame), due_s)


class PenTablet(WritingSurface):
    def __init__(self, model="Rig Tablet Pen", properties=(e.INPUT_PROP_POINTER,), **identity):
        events = {e.EV_KEY: [e.BTN_TOOL_PEN, e.BTN_TOUCH, e.BTN_STYLUS], e.EV_ABS: PEN_AXES}
        identity = {"vendor": 0x056A, "product": 0x0374, "phys": model} | identity
        super().__init__(model, events, input_props=properties, **identity)

    def events(self, frame):
        return [
            (e.EV_KEY, e.BTN_TOOL_PEN, 1),
            (e.EV_KEY, e.BTN_TOUCH, frame.down),
            (e.EV_ABS, e.ABS_X, frame.x),
            (e.EV_ABS, e.ABS_Y, frame.y),
            (e.EV_ABS, e.ABS_PRESSURE, round(frame.pressure * MAX_PRESSURE)),
        ]


class Touchscreen(WritingSurface):
    """Multitouch protocol B."""

    def __init__(self, model="Rig Screen"):
        axes = {
            e.ABS_X: X,
            e.ABS_Y: Y,
            e.ABS_MT_SLOT: AbsInfo(0, 0, 4, 0, 0, 0),
            e.ABS_MT_TRACKING_ID: AbsInfo(0, 0, 65_535, 0, 0, 0),
            e.ABS_MT_POSITION_X: X,
            e.ABS_MT_POSITION_Y: Y,
        }
        events = {e.EV_KEY: [e.BTN_TOUCH], e.EV_ABS: list(axes.items())}
        super().__init__(model, events, input_props=[e.INPUT_PROP_DIRECT])

    def events(self, frame):
        position = [(e.ABS_MT_POSITION_X, frame.x), (e.ABS_MT_POSITION_Y, frame.y)]
        axes = (
            [(e.ABS_MT_TRACKING_ID, 7), *position] if frame.down else [(e.ABS_MT_TRACKING_ID, -1)]
        )
        return [*((e.EV_ABS, *axis) for axis in axes), (e.EV_KEY, e.BTN_TOUCH, frame.down)]


class Keyboard(UinputDevice):
    def __init__(self, model, **identity):
        super().__init__(model, {e.EV_KEY: list(range(e.KEY_ESC, e.KEY_SPACE + 1))}, **identity)

    def type_line(self, text):
        for key in [*(e.ecodes[f"KEY_{character}"] for character in text), e.KEY_ENTER]:
            for pressed in (1, 0):
                self.report([(e.EV_KEY, key, pressed)])
                time.sleep(0.005)


def line(count, step=10, *, lift=True):
    """A straight stroke of `count` samples, `step` units apart."""
    ink = [Frame(2000 + step * number, 5000, 0.5, True) for number in range(count)]
    return [Frame(2000, 5000, 0, False), *ink] + [ink[-1]._replace(pressure=0, down=False)] * lift
