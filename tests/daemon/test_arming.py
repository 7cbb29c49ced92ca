from itertools import pairwise

import pytest

from paraph.messages.pad import Lifted, PadInk, Signed
from paraph.signature import MAX_SAMPLES
from paraph_drivers.samples import Pen, Sample
from tests.daemon.clocked_pad import ClockedPad


def test_a_short_pause_continues_a_signature_and_a_long_one_ends_it():
    pad = ClockedPad().arm().write(0.5).wait(1.4).write(0.3).wait(1.49)
    assert pad.story == ["Armed"]
    assert pad.wait(0.02).strokes == [50, 30]


def test_it_is_resent_until_received():
    pad = ClockedPad().arm().write(0.5).wait(2.6)
    assert pad.story == ["Armed", "Signed", "Signed", "Signed"]


def test_the_deadline_ends_writing_and_resending():
    assert ClockedPad().arm(timeout_s=1).write(2).wait(9).story == ["Armed"]
    assert ClockedPad().arm(timeout_s=2.2).write(0.5).wait(9).story == ["Armed", "Signed"]


def test_a_stroke_that_began_before_arming_is_not_kept():
    pad = ClockedPad().write(0.4, end=None).arm().write(0.4).write(0.3).wait(1.6)
    assert pad.strokes == [30]


@pytest.mark.parametrize(("duration_s", "speed"), [(0.03, 500), (0.5, 1)])
def test_a_stray_tap_is_no_signature(duration_s, speed):
    pad = ClockedPad().arm().write(duration_s, speed).wait(1.6).write(0.3).wait(1.6)
    assert pad.story == ["Armed", "stray-tap", "Armed", "Signed"]
    assert pad.strokes == [30]


def test_a_pen_held_down_in_silence_meets_the_limit():
    pad = ClockedPad(longest_s=5).arm().write(0.1, end=None).wait(60)
    assert pad.story == ["Armed", "too-long"]
    assert pad.sample(Pen.UP).wait(1.6).story[-1] == "Armed"


def test_endless_short_strokes_meet_the_limit():
    pad = ClockedPad(longest_s=5).arm()
    for _ in range(8):
        pad.write(0.2).wait(0.8)
    assert pad.story == ["Armed", "too-long"]


def test_a_flood_of_samples_meets_the_limit():
    pad = ClockedPad().arm()
    pad.arming.feed(Sample(0, Pen.INK, tick % 999, 5) for tick in range(MAX_SAMPLES + 1))
    pad.arming.advance(0)
    assert pad.story == ["Armed", "too-long"]


def test_after_lost_samples_the_rest_of_that_signature_is_not_kept():
    pad = ClockedPad().arm().write(0.4, end=Pen.LOST).write(0.4).wait(1).write(0.4).wait(1.6)
    assert pad.story == ["Armed", "lost-samples", "Armed"]
    assert pad.write(0.3).wait(1.6).strokes == [30]


def test_a_palm_neither_begins_a_signature_nor_joins_one():
    pad = ClockedPad().arm().write(0.4, end=Pen.PALM).wait(5)
    assert pad.story == ["Armed"]
    assert pad.write(0.3).write(0.4, end=Pen.PALM).wait(1.2).strokes == [30]


def live_ink(pad):
    return [point for message in pad.all_of(PadInk) for point in message.points]


def test_live_ink_is_the_same_at_any_speed_and_marks_each_stroke():
    slow = ClockedPad().arm().write(2.01, speed=5).write(0.02).wait(1)
    quick = ClockedPad().arm().write(0.11, speed=100).write(0.02).wait(1)
    assert live_ink(slow) == live_ink(quick)
    assert live_ink(slow)[:2] == [(0.1, 0.2, True), (0.103, 0.2, False)]
    assert live_ink(slow)[-2:] == [(0.199, 0.2, False), (0.1, 0.2, True)]


def test_live_ink_leaves_only_on_its_own_slow_clock():
    pad, times_s = ClockedPad().arm(), []
    for duration_s in (0.33, 0.07, 0.61):
        for tick in range(round(100 * duration_s)):
            before = len(pad.all_of(PadInk))
            pad.sample(Pen.INK, 1000 + 50 * tick, 2000)
            times_s += [pad.now_s] * (len(pad.all_of(PadInk)) > before)
        pad.sample(Pen.UP)
    assert [b - a for a, b in pairwise(times_s)] == pytest.approx([0.25] * 4, abs=0.011)


def test_the_ink_so_far_is_sent_once_at_each_lift_that_lasts():
    pad = ClockedPad().arm().write(0.5).wait(0.3).write(0.2).write(0.3).wait(1.6)
    assert [len(each.signature.strokes()) for each in pad.all_of(Lifted)] == [1, 3]
    assert [each.elapsed_s for each in pad.all_of(Lifted)] == pytest.approx([0.51, 1.33])
    assert pad.all_of(Signed)[0].elapsed_s == pytest.approx(2.83)


def test_the_settings_can_turn_the_looks_off():
    pad = ClockedPad(end_early=False).arm().write(1).wait(1.6)
    assert (pad.all_of(Lifted), pad.story) == ([], ["Armed", "Signed"])


def test_done_completes_a_signature_at_once_and_an_empty_sheet_never():
    pad = ClockedPad().arm()
    pad.arming.finish(pad.now_s)
    assert pad.story == ["Armed"]
    pad.write(0.5).write(0.2, end=None).arming.finish(pad.now_s)
    assert pad.strokes == [50, 20]


def test_ink_that_lay_unread_while_the_daemon_stalled_is_not_passed_off_as_new():
    pad = ClockedPad().arm()
    burst = [Sample(20, Pen.INK, 1000 + 20 * tick, 2000) for tick in range(50)]
    pad.arming.feed([*burst, Sample(20, Pen.UP)])
    pad.now_s = 20
    pad.wait(2)
    assert [each.elapsed_s for each in pad.all_of(Lifted | Signed)][:2] == pytest.approx([0.5, 2])
