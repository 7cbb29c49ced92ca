import tomllib

import msgspec
import pytest

from paraph.settings.capture import CaptureSettings
from paraph_daemon.discovery import find_pads
from tests.drivers.pens import SCREEN, TABLET

DISPLAY = TABLET._replace(
    name="Kiosk Pen", vendor=SCREEN.vendor, product=SCREEN.product, properties=SCREEN.properties
)


def settings(text):
    return msgspec.convert(tomllib.loads(text), CaptureSettings)


def problems(text=""):
    return {found.name: found.problem for found in find_pads(settings(text))}


def opened(text=""):
    found = find_pads(settings(text))
    return {each.name: each.device.node.rpartition("/")[2] for each in found if not each.problem}


def test_by_default_only_signature_pads_and_screenless_tablets_are_opened(machine):
    for number, device in enumerate([TABLET, DISPLAY, SCREEN, TABLET._replace(axes={})]):
        machine.add_input(number, device)
    machine.add_hid(0x04DF, 0x0012, "ePadLink USB ePad", "hidraw0")
    machine.add_hid(0x04DF, 0x0032, "Interlink keyboard", "hidraw1")
    assert opened() == {"wacom-intuos-s": "event0", "epadlink-usb-epad": "hidraw0"}
    assert 'match = "Kiosk Touch"' in problems()["kiosk-touch"]
    assert len(problems()) == 4


def test_ids_opt_in_a_displays_pen_and_leave_its_touch_layer_alone(machine):
    machine.add_input(1, DISPLAY)
    machine.add_input(2, SCREEN)
    assert opened('pad = [{match = "222A:0001", name = "door"}]') == {"door": "event1"}
    assert opened('pad = [{match = "Kiosk Touch"}]') == {"kiosk-touch": "event2"}


def test_a_pad_can_be_ignored_and_discovery_turned_off(machine):
    machine.add_input(1, TABLET)
    machine.add_input(2, SCREEN)
    assert opened('pad = [{match = "056a:0374", ignore = true}]') == {}
    assert list(opened('discover = false\npad = [{match = "222a:0001"}]')) == ["kiosk-touch"]


def test_twins_are_named_by_serial_number_or_socket_not_by_node(machine):
    for first, second in ((4, 5), (5, 4)):
        machine.add_input(first, TABLET, phys="usb-1/input0")
        machine.add_input(second, TABLET, phys="usb-2/input0")
        machine.add_input(9, TABLET, uniq="8BQ001")
        assert opened() == {
            "wacom-intuos-s-usb-1": f"event{first}",
            "wacom-intuos-s-usb-2": f"event{second}",
            "wacom-intuos-s-8bq001": "event9",
        }


def test_a_given_name_never_goes_to_the_wrong_twin(machine):
    machine.add_input(1, TABLET, phys="usb-1/input0")
    machine.add_input(2, TABLET, phys="usb-2/input0")
    vague = 'pad = [{match = "056a:0374", name = "door"}]'
    assert opened(vague) == {}
    assert "several pads fit" in problems(vague)["door"]
    assert opened('pad = [{match = "usb-2", name = "door"}]')["door"] == "event2"


def test_a_tablet_with_two_pen_nodes_is_one_pad_under_a_rule_for_either(machine):
    machine.add_input(1, TABLET._replace(name="Huion Tablet Stylus"), phys="usb-1/input1")
    machine.add_input(2, TABLET._replace(name="Huion Tablet Pen"), phys="usb-1/input0")
    [found] = find_pads(CaptureSettings())
    assert (found.name, found.device.other_nodes) == (
        "huion-tablet",
        (str(machine.root / "dev/input/event1"),),
    )
    for match in ("056a:0374", "usb-1", "Huion Tablet Pen", "Huion Tablet Stylus"):
        assert problems(f'pad = [{{match = "{match}", name = "door"}}]') == {"door": None}
    assert opened('pad = [{match = "usb-1", ignore = true}]') == {}
    assert list(opened('pad = [{match = "Huion Tablet Pen", ignore = true}]').values()) == [
        "event1"
    ]


def test_pens_that_do_not_say_where_they_are_stay_apart(machine):
    for number in (1, 2):
        machine.add_input(number, TABLET, phys="")
    assert len(opened()) == 2


def test_the_axes_come_from_the_settings_or_else_from_udevs_matrix(machine):
    machine.add_input(1, SCREEN, LIBINPUT_CALIBRATION_MATRIX="0 -1 1 1 0 0")
    for rule, axes in (("", "down-left"), (', axes = "right-down"', "right-down")):
        [found] = find_pads(settings(f'pad = [{{match = "Kiosk Touch"{rule}}}]'))
        assert found.axes == axes


def test_a_rule_that_matches_nothing_is_reported(machine):
    assert "nothing that is plugged in" in problems('pad = [{match = "typo"}]')["typo"]


def test_a_serial_port_is_opened_only_if_named_or_a_tablet_by_its_pnp_id(machine):
    machine.add_port("ttyS0")
    machine.add_port("ttyS4", "WACf00c")
    adapter = machine.add_port("ttyUSB0")
    assert opened() == {"built-in-serial-pen-wacf00c": "ttyS4"}
    assert "cash drawer" in problems()["usb-serial-adapter"]
    assert "ttyUSB0" not in opened('pad = [{match = "USB serial adapter"}]').values()
    named = problems(f'serial = [{{port = "{adapter}"}}]')
    assert named == {"ttyUSB0": None, "built-in-serial-pen-wacf00c": None}


def test_a_port_that_inputattach_holds_is_left_to_its_input_node(machine):
    machine.add_port("ttyS4", "WACf00c")
    machine.add_input(3, TABLET, phys="ttyS4/serio0/input0")
    assert opened() == {"wacom-intuos-s": "event3"}


def test_pads_with_no_public_protocol_are_named_as_such(machine):
    machine.add_hid(0x04DF, 0x0030, "ePad-ink", "hidraw0")
    machine.add_usb(0x06A8, 0x0042)
    assert opened() == {}
    assert ["public" in problem for problem in problems().values()] == [True, True]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('pad = [{match = "a", name = "x"}]\nserial = [{port = "b", name = "x"}]', "name 'x'"),
        ('serial = [{port = "b"}, {port = "b"}]', "port 'b'"),
        ('pad = [{match = "a", release = 0.1}]', "needs a `press`"),
        ('pad = [{match = "a", press = 70}]', "press"),
        ('pad = [{match = "a", nmae = "x"}]', "nmae"),
        ('pad = [{match = "a", axes = "left-right"}]', "axes"),
        ("pause_s = nan", "pause_s"),
    ],
)
def test_bad_settings_are_refused(text, complaint):
    with pytest.raises(msgspec.ValidationError, match=complaint):
        settings(text)
