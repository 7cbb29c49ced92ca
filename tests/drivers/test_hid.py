"""The STU reports are synthetic: no capture is public."""

import struct

import pytest

from paraph.errors import InputError
from paraph_drivers import stu
from paraph_drivers.epad import EpadDecoder
from paraph_drivers.samples import Pen
from paraph_drivers.stu import StuDecoder
from paraph_drivers.transports import hidraw
from paraph_tools.simulated.encoders import epad_report, stu_capability, stu_report
from tests.commands import until

CAPABILITY = stu_capability(9600, 6000, 1023)


def pens(decoder, *reports):
    return [sample.pen for report in reports for sample in decoder.feed(report, 0)]


def test_epad_report_worked_out_by_hand():
    [sample] = EpadDecoder().feed(bytes.fromhex("20 37 01 f2 00 5c"), 0)
    assert sample[1:] == (Pen.INK, 311, 242, 92 / 127)


def test_stu_report_worked_out_by_hand():
    [sample] = StuDecoder([CAPABILITY]).feed(bytes.fromhex("01 92 01 12 c0 0b b8"), 0)
    assert sample[1:] == (Pen.INK, 4800, 3000, 513 / 1023)


def test_stu_inks_where_its_own_screen_does():
    decoder = StuDecoder([CAPABILITY, struct.pack("<BHH", stu.INK_THRESHOLD, 21, 16)])
    reports = [stu_report(5, 5, pressure) for pressure in (20, 22, 17, 16)]
    assert pens(decoder, *reports) == [Pen.UP, Pen.INK, Pen.INK, Pen.UP]


def test_stu_ignores_encrypted_reports_and_a_pen_out_of_range():
    reports = b"\x10" + bytes(16), stu_report(5, 5, 500, ready=False)
    assert pens(StuDecoder([CAPABILITY]), *reports) == [Pen.UP]


def test_stu_sequence_numbers_show_a_loss_but_may_wrap():
    def counted(number):
        return b"\x34" + stu_report(5, 5, 500)[1:] + struct.pack(">HH", 0, number)

    reports = map(counted, (65535, 0, 9))
    assert pens(StuDecoder([CAPABILITY]), *reports) == [Pen.INK, Pen.INK, Pen.LOST, Pen.INK]


def test_stu_refuses_an_empty_capability_report():
    with pytest.raises(InputError, match="capability"):
        StuDecoder([stu_capability(0, 0, 0)])


def test_a_full_hidraw_queue_is_a_loss(tmp_path):
    (tmp_path / "hidraw0").touch()
    device = hidraw.HidDevice(str(tmp_path / "hidraw0"), "epad", None)
    assert Pen.LOST not in [each.pen for each in device.decode([epad_report(5, 5, 90)] * 62, 0)]
    assert Pen.LOST in [each.pen for each in device.decode([epad_report(5, 5, 90)] * 63, 0)]
    device.close()


def test_an_stu_screen_inks_only_while_invited_and_is_left_blank(tmp_path, monkeypatch):
    sent = []

    def ioctl(_, request, report):
        if request == 0xC0114807 and report[0] == 0x09:
            report[:] = CAPABILITY
        elif request == 0xC0024806:
            sent.append(report.hex())
        else:
            raise BrokenPipeError
        return len(report)

    monkeypatch.setattr(hidraw.fcntl, "ioctl", ioctl)
    (tmp_path / "hidraw0").touch()
    device = hidraw.StuDevice(str(tmp_path / "hidraw0"), "stu", None)
    device.invite()
    device.close()
    until(lambda: len(sent) == 6)
    assert sent == ["2100", "2000", "2000", "2101", "2100", "2000"]
    assert device.surface[:2] == (9600, 6000)
