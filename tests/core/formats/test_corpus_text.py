from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from paraph.errors import InputError
from paraph.formats import read_signature
from tests.core.formats.strategies import damaged, ink, lengths


def svc2004(stamps, starts=(0,), force=500):
    rows = [
        f"{i} {2 * i} {stamp} {int(i not in starts)} 1300 500 {force + i}"
        for i, stamp in enumerate(stamps)
    ]
    return "\n".join([str(len(rows)), *rows, ""])


def susig(stamps, ends=()):
    rows = [f"{i} {-2 * i} {stamp} {40 + i} {int(i in ends)}" for i, stamp in enumerate(stamps)]
    return "\n".join(["X, Y, TStamp, Pres., EndPts", f"DataSize: {len(rows)}", *rows, ""])


STAMPS = [*range(7000, 7150, 10), *range(7400, 7500, 10)]
HWR = "".join(f"{i} {2 * i} {0 if i in (0, 9, 10) else 300 + i}\n" for i in range(20))
FILES = {".txt": svc2004(STAMPS, (0, 15)), ".sig": susig(STAMPS, (14,)), ".hwr": HWR}


@pytest.mark.parametrize("suffix", [".txt", ".sig"])
def test_strokes_and_times_are_read(read, suffix):
    signature = read(FILES[suffix], suffix)
    assert lengths(signature) == [15, 10]
    assert ink(signature, "y") == list(range(0, 50, 2))
    assert ink(signature, "time_s") == pytest.approx([(stamp - 7000) / 1000 for stamp in STAMPS])


def test_susigs_y_grows_downwards(read):
    downwards = susig([0, 10, 20]).replace("-", "")
    assert ink(read(downwards, ".sig"), "y") == [0, -2, -4]


def test_a_light_hand_on_susigs_tablet_keeps_its_share_of_1023(read):
    text = susig([0, 10]).replace(" 40 ", " 200 ").replace(" 41 ", " 298 ")
    assert read(text, ".sig").pressure == (200 / 1023, 298 / 1023)
    assert read(susig([0, 10]), ".sig").pressure == (40 / 127, 41 / 127)


@given(st.sets(st.integers(0, 24), min_size=1, max_size=3), st.sampled_from([-4294967, 4294967]))
def test_stamps_that_wrapped_leave_no_trace(read, wrapped, wrap_ms):
    stamps = [stamp + wrap_ms * (i in wrapped) for i, stamp in enumerate(STAMPS)]
    assert read(susig(stamps, (14,)), ".sig") == read(FILES[".sig"], ".sig")


def test_sigcomp_drops_the_air_but_not_its_time(read):
    signature = read(HWR, ".HWR")
    assert lengths(signature) == [8, 9]
    assert signature.duration_s == pytest.approx(18 / 200)
    assert read(HWR, ".hwr", rate_hz=133).duration_s == pytest.approx(18 / 133)
    assert read(f"ABC-01_2 20\n{HWR}", ".hwr") == signature


def test_a_pen_in_the_air_with_its_barrel_button_held_leaves_no_ink(read):
    buttons = [0, 1, 3, 2, 2, 2, 2, 3, 1, 0, 0, 1]
    rows = "".join(f"{i} {i} {10 * i} {state}\n" for i, state in enumerate(buttons))
    assert [[p.x for p in s] for s in read(f"12\n{rows}", ".txt").strokes()] == [
        [0, 1, 2],
        [6, 7, 8],
        [9],
        [10, 11],
    ]


@given(st.lists(st.sampled_from([-5, -4, 0, 5]), min_size=40, max_size=40))
def test_the_jitter_of_the_hosts_clock_leaves_no_trace(read, jitter):
    stamps = [10 * i + late for i, late in enumerate(jitter)]
    assert read(susig(stamps), ".sig") == read(susig(range(0, 400, 10)), ".sig")


@pytest.mark.parametrize("rate_hz", [60, 125, 133, 200, 500])
@pytest.mark.parametrize("tick_ms", [1, 15.6])
def test_another_sampling_rate_is_kept(read, rate_hz, tick_ms):
    stamps = [round(1000 * i / rate_hz // tick_ms * tick_ms) for i in range(400)]
    times = read(svc2004(stamps), ".txt").time_s
    assert times == pytest.approx([i / rate_hz for i in range(400)], abs=0.016)
    assert len(set(times)) == 400


def test_a_silence_within_a_stroke_is_kept(read):
    assert read(svc2004(STAMPS), ".txt").duration_s == pytest.approx(0.49)


def test_stamps_that_are_not_milliseconds_need_their_unit(read):
    text = svc2004([i / 100 for i in range(30)])
    with pytest.raises(InputError, match="--time-unit"):
        read(text, ".txt")
    assert read(text, ".txt", time_unit="s").duration_s == pytest.approx(0.29)
    assert read(FILES[".txt"], ".txt", time_unit="s").duration_s == pytest.approx(0.49)


def test_a_wider_pressure_range_is_not_clipped(read):
    text = svc2004(range(0, 30, 10), force=4000)
    assert read(text, ".txt").pressure == (4000 / 4002, 4001 / 4002, 1)
    assert read(text, ".txt", full_pressure=8000).pressure[0] == 0.5


@pytest.mark.parametrize("suffix", FILES)
@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", " \n\n"),
        lambda text: text.replace(" ", "\t"),
        lambda text: text.replace(" ", ";"),
        lambda text: text.replace(" ", ","),
        lambda text: text.replace(" ", ", "),
        lambda text: "\ufeff" + text.upper().rstrip(),
        lambda text: "Exported signature\n\n" + text,
    ],
)
def test_a_resaved_file_reads_the_same(read, suffix, resave):
    assert read(resave(FILES[suffix]), suffix) == read(FILES[suffix], suffix)


@pytest.mark.parametrize(
    ("text", "suffix", "cause"),
    [
        (FILES[".txt"][:-9], ".txt", "line 26 has 5 values"),
        (FILES[".txt"].replace("25", "26", 1), ".txt", "promises 26 points but it has 25"),
        (FILES[".sig"].rsplit("\n", 2)[0], ".sig", "promises 25 points but it has 24"),
        (FILES[".txt"].replace("7010", "NaN"), ".txt", "line 3: 'NaN'"),
        (FILES[".txt"].replace("\n1 2", "\n1e30 2"), ".txt", "x values must lie between"),
        (FILES[".sig"].replace("\n1 -2", "\n\n1 two"), ".sig", "line 5: 'two'"),
        ("2\n1 2 10 512\n2 3 20 600", ".txt", "no button state"),
        ("2\n1 2 10 1 5\n2 3 20 1 5", ".txt", "has 5 values, but an SVC2004 file"),
        (HWR, ".txt", "name ends in .hwr"),
        ("1 2 10 1\n2 3 20 1", ".txt", "no header says"),
        ("1,5 2,5 3\n2,5 3,5 4", ".hwr", "mixes commas"),
        ("1 2 3\n2,5 3\n", ".hwr", "line 2"),
        ("1 2 0\n2 3 0", ".hwr", "no pen-down"),
        (HWR + '"', ".hwr", "line 21 has 1 values"),
        ("0\n", ".txt", "no rows"),
        ("1 2 3\n" * 40_000, ".hwr", "the limit is 30000"),
    ],
    ids=lambda value: value[:20],
)
def test_a_damaged_file_is_refused_with_its_cause(read, text, suffix, cause):
    with pytest.raises(InputError, match=cause):
        read(text, suffix)


@pytest.mark.parametrize("suffix", FILES)
@settings(max_examples=250)
@given(data=st.data())
def test_any_damage_gives_a_signature_or_a_message(read, suffix, data):
    with suppress(InputError):
        assert any(read(data.draw(damaged(FILES[suffix].encode())), suffix).down)


@pytest.mark.parametrize(
    ("pattern", "period_s"),
    [
        ("svc2004/*/U1S*.TXT", 0.01),
        ("susig-visual/**/11[34]_*.sig", 0.01),
        ("sigcomp2011-dutch/genuine/*_01.HWR", 0.005),
        ("sigcomp2009-pairs/*01012.hwr", 0.005),
    ],
)
def test_real_corpus_files_are_evenly_timed(shared, pattern, period_s):
    paths = list((shared / "corpora").glob(pattern))
    assert paths
    for path in paths:
        for stroke in read_signature(path).strokes():
            assert stroke[-1].time_s - stroke[0].time_s == pytest.approx(
                (len(stroke) - 1) * period_s
            )
