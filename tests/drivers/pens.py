"""Synthetic devices and events."""

from paraph_drivers import isdv4
from paraph_drivers.input import codes as c
from paraph_drivers.input.decoder import InputDecoder
from paraph_drivers.input.description import Axis, Description
from paraph_drivers.samples import Pen
from paraph_drivers.strokes import to_strokes
from paraph_tools.simulated.encoders import isdv4_reply

TABLET = Description(
    "Wacom Intuos S Pen",
    3,
    0x056A,
    0x0374,
    frozenset({*c.PEN_TOOLS, c.BTN_TOOL_RUBBER, c.BTN_TOOL_MOUSE, c.BTN_TOUCH, c.BTN_STYLUS}),
    {
        c.ABS_X: Axis(maximum=15200, fuzz=4, resolution=100),
        c.ABS_Y: Axis(maximum=9500, fuzz=4, resolution=100),
        c.ABS_PRESSURE: Axis(maximum=1000),
        c.ABS_DISTANCE: Axis(maximum=63),
    },
)
SCREEN = Description(
    "Kiosk Touch",
    3,
    0x222A,
    0x0001,
    frozenset({c.BTN_TOUCH}),
    {
        **dict.fromkeys((c.ABS_X, c.ABS_MT_POSITION_X), Axis(maximum=1920)),
        **dict.fromkeys((c.ABS_Y, c.ABS_MT_POSITION_Y), Axis(maximum=1080)),
        c.ABS_MT_SLOT: Axis(maximum=9),
        c.ABS_MT_TOOL_TYPE: Axis(maximum=2),
        c.ABS_MT_TRACKING_ID: Axis(maximum=65535),
    },
    frozenset({c.INPUT_PROP_DIRECT}),
)
FINGER_NODE = SCREEN._replace(
    name="Wacom Intuos S Finger",
    vendor=TABLET.vendor,
    product=TABLET.product,
    keys=frozenset({c.BTN_TOUCH, c.BTN_TOOL_FINGER}),
    properties=frozenset(),
)
DROPPED = "dropped"
ISDV4_REPLY = isdv4_reply(isdv4.PenRanges(26312, 16520, 255))
WACOM4_REPLIES = (b"~#UD-1212-R00 V1.5-4\r", b"~RE203C000,000,02,1270,1270\r", b"~C15240,15240\r")

_KEYS = {
    "pen": c.BTN_TOOL_PEN,
    "eraser": c.BTN_TOOL_RUBBER,
    "puck": c.BTN_TOOL_MOUSE,
    "touch": c.BTN_TOUCH,
    "left": c.BTN_LEFT,
}
_AXES = {
    "x": c.ABS_X,
    "y": c.ABS_Y,
    "pressure": c.ABS_PRESSURE,
    "distance": c.ABS_DISTANCE,
    "slot": c.ABS_MT_SLOT,
    "id": c.ABS_MT_TRACKING_ID,
    "tool": c.ABS_MT_TOOL_TYPE,
    "mx": c.ABS_MT_POSITION_X,
    "my": c.ABS_MT_POSITION_Y,
}


def events(*frames):
    """Each frame is a dict of named values, or `DROPPED`. They are 5 ms apart."""
    made = []
    for index, frame in enumerate(frames):
        time_s = index * 0.005
        if frame is DROPPED:
            made.append((time_s, c.EV_SYN, c.SYN_DROPPED, 0))
            continue
        for name, value in frame.items():
            kind, code = (c.EV_KEY, _KEYS[name]) if name in _KEYS else (c.EV_ABS, _AXES[name])
            made.append((time_s, kind, code, value))
        made.append((time_s, c.EV_SYN, c.SYN_REPORT, 0))
    return made


def lines(*frames, device=TABLET, thresholds=None):
    """The x values of each stroke."""
    decoder = InputDecoder(device, thresholds)
    strokes = to_strokes(decoder.feed(events(*frames)), decoder.surface)
    return [[point.x for point in stroke] for stroke in strokes]


def ink(samples):
    return [(sample.x, sample.y) for sample in samples if sample.pen is Pen.INK]
