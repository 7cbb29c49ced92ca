import pytest

from paraph.messages.pad import EndingHint, PadInk
from paraph.signature import MAX_SAMPLES
from paraph_daemon.ending import closing_pause_s
from paraph_drivers.samples import Pen, Sample
from tests.daemon.bench import Bench

HINT = EndingHint(strokes=2, ink_s=1.5, last_stroke_s=0.5, late_pause_s=0.2)


def test_a_short_pause_continues_a_signature_and_a_long_one_ends_it():
    bench = Bench().arm().write(0.5).wait(1.4).write(0.3).wait(1.49)
    assert bench.story == ["Armed"]
    assert bench.wait(0.02).strokes == [50, 30]
    assert bench.sent[-1].grace_s == 0


def test_it_is_resent_until_received():
    bench = Bench().arm().write(0.5).wait(2.6)
    assert bench.story == ["Armed", "Signed", "Signed", "Signed"]
    bench.attempt.received = True
    assert len(bench.wait(10).story) == 4
    assert bench.attempt is None


def test_the_deadline_ends_writing_and_resending():
    assert Bench().arm(timeout_s=1).write(2).wait(9).story == ["Armed"]
    assert Bench().arm(timeout_s=2.2).write(0.5).wait(9).story == ["Armed", "Signed"]


def test_a_stroke_that_began_before_arming_is_not_kept():
    bench = Bench().write(0.4, end=None).arm().write(0.4).write(0.3).wait(1.6)
    assert bench.strokes == [30]


def test_after_pause_waits_for_the_pen_to_rest():
    bench = Bench().write(0.4).arm(after_pause=True).wait(1).write(0.4).wait(1.4)
    assert bench.sent == []
    assert bench.wait(0.2).write(0.3).wait(1.6).strokes == [30]


@pytest.mark.parametrize(("duration_s", "speed"), [(0.03, 500), (0.5, 1)])
def test_a_stray_tap_is_no_signature(duration_s, speed):
    bench = Bench().arm().write(duration_s, speed).wait(1.6).write(0.3).wait(1.6)
    assert bench.story == ["Armed", "stray-tap", "Armed", "Signed"]
    assert bench.strokes == [30]


def test_a_pen_held_down_in_silence_meets_the_limit():
    bench = Bench(longest_s=5).arm().write(0.1, end=None).wait(60)
    assert bench.story == ["Armed", "too-long"]
    assert bench.sample(Pen.UP).wait(1.6).story[-1] == "Armed"


def test_endless_short_strokes_meet_the_limit():
    bench = Bench(longest_s=5).arm()
    for _ in range(8):
        bench.write(0.2).wait(0.8)
    assert bench.story == ["Armed", "too-long"]


def test_a_flood_of_samples_meets_the_limit():
    bench = Bench().arm()
    bench.attempt.feed(Sample(0, Pen.INK, tick % 999, 5) for tick in range(MAX_SAMPLES + 1))
    bench.attempt.advance(0)
    assert bench.story == ["Armed", "too-long"]


def test_after_lost_samples_the_rest_of_that_signature_is_not_kept():
    bench = Bench().arm().write(0.4, end=Pen.LOST).write(0.4).wait(1).write(0.4).wait(1.6)
    assert bench.story == ["Armed", "lost-samples", "Armed"]
    assert bench.write(0.3).wait(1.6).strokes == [30]


def test_a_palm_neither_begins_a_signature_nor_joins_one():
    bench = Bench().arm().write(0.4, end=Pen.PALM).wait(5)
    assert bench.story == ["Armed"]
    assert bench.write(0.3).write(0.4, end=Pen.PALM).wait(1.2).strokes == [30]


def test_live_ink_is_thinned_and_marks_each_stroke():
    bench = Bench().arm().write(1, speed=5).write(0.02)
    points = [point for m in bench.sent if isinstance(m, PadInk) for point in m.points]
    assert len(points) == 20
    assert points[0] == (0.1, 0.2, True)
    assert points[-3:] == [(0.1495, 0.2, False), (0.1, 0.2, True), (0.102, 0.2, False)]


def test_the_usual_signature_ends_early_and_a_returning_pen_is_reported_once():
    bench = Bench().arm(hint=HINT).write(1).wait(0.6).write(0.5).wait(0.26)
    assert bench.sent[-1].grace_s == pytest.approx(1.25)
    bench.attempt.received = True
    assert bench.wait(1).write(0.1).story == ["Armed", "Signed", "Resumed"]


def test_a_pen_that_returns_after_the_grace_is_not_reported():
    bench = Bench().arm(hint=HINT).write(1).write(0.5).wait(1.6).write(0.1)
    assert "Resumed" not in bench.story


def test_the_settings_can_turn_early_ending_off():
    assert Bench(end_early=False).arm(hint=HINT).write(1).write(0.5).wait(1.4).story == ["Armed"]


@pytest.mark.parametrize(
    ("strokes_s", "pause_s"),
    [
        ([0.05], 1.5),  # perhaps a tap
        ([0.7], 2.4),  # halfway
        ([1.0, 0.2], 1.5),
        ([1.5], 0.65),  # enough ink, but a stroke is missing
        ([0.5, 1.0], 0.65),  # not the usual last stroke
        ([1.0, 0.5], 0.25),
    ],
)
def test_the_pause_shrinks_as_the_signature_nears_its_usual_end(strokes_s, pause_s):
    assert closing_pause_s(strokes_s, HINT, 1.5) == pytest.approx(pause_s)
    assert closing_pause_s(strokes_s, None, 1.5) == 1.5
