import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraph.errors import InputError
from paraph_drivers.recordings import evemu, is_recording, read_recording
from paraph_tools.simulated.encoders import epad_report
from tests.commands import paraph
from tests.drivers.pens import DROPPED, SCREEN, TABLET, events

# Strokes by any tool but the eraser. The samples are given where no eraser was used.
REAL = {
    "epadlink-epad-scribble.json": (2, 281),
    "wacom-serial-isdv4-x201t.evtest": (5, None),
    "wacom-intuos4-6x9-drag.evemu": (1, 295),
    "wacom-intuos4-6x9-tap.evemu": (1, 53),
    "wacom-intuos4-6x9-hover.evemu": (0, 0),
    "wacom-cintiq-12wx.evemu": (1, None),
    "wacom-cintiq-13hd.evemu": (15, None),
    "wacom-cintiq-13hd-touch-pen.evemu": (2, 35),
    "wacom-cintiq-22hdt-pen.evemu": (30, None),
    "wacom-dth2242-pen.evemu": (7, 174),
    "wacom-isdv4-dell-canvas-pen.evemu": (1, 236),
    "uclogic-wp5540u.evemu": (1, 459),
    "egalax-usb-touch.evemu": (2, 403),
    "wacom-isdv4-e6-finger.evemu": (1, 83),
    "ep0430m09-finger.evemu": (1, 182),
}

# Synthetic, in the layout of each program.
EVEMU = evemu.write(
    TABLET, events({"pen": 1, "touch": 1, "x": 100, "y": 9000}, {"x": 110}, DROPPED, {"touch": 0})
)
EVTEST = """\
Input driver version is 1.0.1
Input device ID: bus 0x3 vendor 0x56a product 0x374 version 0x110
Input device name: "Wacom Intuos S Pen"
Supported events:
  Event type 1 (EV_KEY)
    Event code 320 (BTN_TOOL_PEN)
    Event code 330 (BTN_TOUCH)
  Event type 3 (EV_ABS)
    Event code 0 (ABS_X)
      Value    100
      Max    15200
    Event code 1 (ABS_Y)
      Value   9000
      Max     9500
Testing ... (interrupt to exit)
Event: time 17.000000, type 4 (EV_MSC), code 4 (MSC_SCAN), value d0042
Event: time 17.000000, type 1 (EV_KEY), code 330 (BTN_TOUCH), value 1
Event: time 17.000000, -------------- SYN_REPORT ------------
Event: time 17.005000, type 3 (EV_ABS), code 0 (ABS_X), value 110
Event: time 17.005000, -------------- SYN_REPORT ------------
Event: time 17.010000, >>>>>>>>>>>>>> SYN_DROPPED <<<<<<<<<<<<
"""
LIBINPUT = """\
# libinput record
version: 1
ndevices: 2
devices:
- node: /dev/input/event4
  evdev:
    name: "Keyboard"
    id: [3, 1, 1, 1]
    codes:
      1: [30] # EV_KEY
    properties: []
  events:
- node: /dev/input/event5
  evdev:
    name: "Wacom Intuos S Pen"
    id: [3, 1386, 884, 272]
    codes:
      1: [320, 330] # EV_KEY
      3: [0, 1] # EV_ABS
    absinfo:
      0: [0, 15200, 4, 0, 100]
      1: [0, 9500, 4, 0, 100]
    properties: [0]
  events:
  - evdev:
    - [  0,      0,   3,   0,     100] # EV_ABS / ABS_X
    - [  0,      0,   3,   1,    9000] # EV_ABS / ABS_Y
    - [  0,      0,   1, 330,       1] # EV_KEY / BTN_TOUCH
    - [  0,      0,   0,   0,       0] # ------------ SYN_REPORT (0) ---------- +0ms
  - libinput:
    - {time: 0.001, type: TABLET_TOOL_TIP}
  - evdev:
    - [  0,   5000,   3,   0,     110] # EV_ABS / ABS_X
    - [  0,   5000,   0,   0,       0] # ------------ SYN_REPORT (0) ---------- +5ms
    - [  0,  10000,   0,   3,       0] # ------------ SYN_DROPPED (0) ---------- +5ms
"""
each_log = pytest.mark.parametrize(
    "text", [EVEMU, EVTEST, LIBINPUT], ids=["evemu", "evtest", "yaml"]
)


def read(folder, text):
    (folder / "log").write_bytes(text.encode())
    return read_recording(folder / "log")


def test_the_table_has_every_evdev_recording(shared):
    names = {path.name for path in (shared / "recordings").glob("*.ev*")}
    assert names == REAL.keys() - {"epadlink-epad-scribble.json"}


@pytest.mark.parametrize("name", REAL)
def test_a_real_recording_gives_its_pen_strokes(shared, name):
    recording = read_recording(shared / "recordings" / name)
    strokes, samples = REAL[name]
    points = [point for stroke in recording.strokes for point in stroke]
    assert len(recording.strokes) == strokes
    assert samples in (None, len(points))
    assert all(
        0 < p.x < recording.surface.width and 0 < p.y < recording.surface.height for p in points
    )
    assert not points or len({(point.x, point.y) for point in points}) > 10


def test_inspect_reads_a_recording(shared):
    done = paraph("inspect", shared / "recordings/egalax-usb-touch.evemu", "--json")
    assert {"strokes": 2, "samples": 403}.items() <= json.loads(done.stdout).items()


@each_log
@pytest.mark.parametrize(
    "resave",
    [
        str,
        lambda text: text.replace(" ", "\N{NO-BREAK SPACE}"),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "# Door 3, Tuesday\n\n" + text.replace("\n", "\n\n"),
    ],
)
def test_each_kind_of_log_gives_the_same_stroke_however_it_was_saved(tmp_path, text, resave):
    recording = read(tmp_path, resave(text))
    assert (recording.device, recording.losses) == ("Wacom Intuos S Pen", 1)
    signature = recording.signature()
    assert (signature.x, signature.y) == ((100, 110), (500, 500))
    assert signature.time_s == pytest.approx((0, 0.005))


def test_a_touchscreens_events_survive_being_written(tmp_path):
    text = evemu.write(SCREEN, events({"id": 4, "mx": 7}, {"mx": 8}, {"id": -1}))
    assert read(tmp_path, text).signature().x == (7, 8)


def test_a_recorder_that_was_stopped_in_mid_line_loses_nothing(tmp_path):
    assert len(read(tmp_path, EVEMU + "E: 0.02 00").strokes) == 1


def test_an_epads_hid_recorder_log_is_read_and_another_tablets_is_refused(tmp_path):
    rows = [f"E: 0.0{at}0000 6 {epad_report(at, 5, 90).hex(' ')}\n" for at in range(3)]
    text = "R: 2 06 00\nI: 3 04df 0012\n" + "".join(rows)
    assert read(tmp_path, text).signature().x == (0, 1, 2)
    with pytest.raises(InputError, match="only the ePad"):
        read(tmp_path, text.replace("04df", "056a"))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "this is no evemu"),
        ("E: 0.1 0003 0000 0005\n", "description is missing"),
        (EVEMU + "E: nan 0003 0000 5\n", r"line \d+ is not"),
        (EVEMU.replace("15200", "0"), "declares no range"),
        (evemu.write(TABLET._replace(axes={}), []), "neither a pen nor"),
        (EVTEST[EVTEST.index("Event: ") :], "description is missing"),
        (LIBINPUT + "system: " + "[" * 100_000 + "]" * 100_000, "nesting"),
        (LIBINPUT + "system: &a [1]\nlibinput: *a\n", "aliases"),
        (LIBINPUT.replace("id: [3, 1, 1, 1]", "id: ]"), "bad YAML"),
        ('{"format": "epad-pen-samples-v1", "samples": [{"t": 1}]}', "missing required field"),
    ],
    ids=range(10),
)
def test_a_bad_log_is_refused_with_its_cause(tmp_path, text, complaint):
    with pytest.raises(InputError, match=complaint):
        read(tmp_path, text)


@each_log
@given(
    start=st.integers(0, 1500), length=st.integers(0, 30), patch=st.text("0-9e[]:\n x", max_size=6)
)
def test_a_damaged_log_gives_strokes_or_a_message(tmp_path_factory, text, start, length, patch):
    try:
        recording = read(
            tmp_path_factory.mktemp("log"), text[:start] + patch + text[start + length :]
        )
    except InputError:
        return
    assert len(recording.strokes) <= 2


def test_other_files_are_no_recordings(shared, tmp_path):
    others = [shared / "corpora/svc2004/Task1/U1S1.TXT", tmp_path, tmp_path / "missing"]
    assert not any(map(is_recording, [*others, shared / "recordings/epadlink-epad-scribble.inkml"]))
