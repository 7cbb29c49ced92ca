from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraph.errors import InputError
from paraph.formats import read_signature
from paraph.formats.inkml_trace import decode
from tests.core.formats.strategies import ink, lengths

XYT = '<channel name="X"/><channel name="Y"/><channel name="T" units="ms"/>'


def inkml(body, channels=None):
    layout = f"<traceFormat>{channels}</traceFormat>" if channels else ""
    return f'<ink xmlns="http://www.w3.org/2003/InkML">{layout}{body}</ink>'


def test_wacoms_sample_has_thirteen_strokes_and_no_time(shared):
    signature = read_signature(shared / "samples/wacom-reference.inkml")
    assert (len(signature.strokes()), signature.time_s) == (13, None)
    assert signature.units_per_mm == pytest.approx(3971.75757 / 25.4)


def test_the_epads_scribble_has_two_strokes(shared):
    signature = read_signature(shared / "recordings/epadlink-epad-scribble.inkml")
    assert (lengths(signature), signature.duration_s) == ([256, 25], pytest.approx(4.56))


def test_prefixes_persist_for_each_channel():
    text = """100 50,'3'-4,"1"2,0-1,* *,!7 0,#A 1e1,"""
    assert decode(text, [0, 0], 2) == [
        [100, 103, 107, 111, 115, 7, 10],
        [50, 46, 44, 41, 37, 33, 39],
    ]


@given(st.lists(st.tuples(st.integers(-999, 999), st.sampled_from("!'\"")), min_size=2))
def test_any_mix_of_codings_gives_the_values(points):
    values, codings = zip(*points, strict=True)
    first = [0, *(b - a for a, b in pairwise(values))]
    second = [0, *(b - a for a, b in pairwise(first))]
    written, codings = {"!": values, "'": first, '"': second}, ("!", *codings[1:])
    words = [
        f"{'' if i and coding == codings[i - 1] else coding}{written[coding][i]}"
        for i, coding in enumerate(codings)
    ]
    assert decode(",".join(words), [0], 1) == [list(values)]


def test_channels_are_found_in_any_order_with_their_units(read):
    channels = (
        '<channel name="T" units="s"/><channel name="F" max="200"/>'
        '<channel name="Y" units="cm" orientation="-ve"/><channel name="X" units="mm"/>'
    )
    signature = read(inkml("<trace>5 50 1 3, 5.25 100 2 4</trace>", channels), ".xml")
    assert signature.strokes() == [[(0, 3, 10, 0.25), (0.25, 4, 20, 0.5)]]
    assert signature.units_per_mm == 1


def test_y_grows_downwards_by_default(read):
    assert read(inkml("<trace>0 1, 0 5</trace>"), ".inkml").y == (-1, -5)


def test_groups_contexts_offsets_and_kinds_of_trace_are_followed(read):
    body = f"""<definitions><traceFormat xml:id="f">{XYT}</traceFormat>
        <context xml:id="base" traceFormatRef="#f"/><context xml:id="c" contextRef="#base"/>
        <trace>9 9</trace></definitions>
      <traceGroup contextRef="#c"><traceGroup>
        <trace timeOffset="1000" continuation="begin">1 0 0, 2 0 10</trace></traceGroup>
        <trace timeOffset="1020" continuation="end">3 0 0</trace>
        <trace type="penUp">8 8 0</trace><trace/>
        <trace timeOffset="1500">4 0 0, 5 0 10</trace></traceGroup>"""
    signature = read(inkml(body), ".inkml")
    assert (lengths(signature), ink(signature, "x")) == ([3, 2], [1, 2, 3, 4, 5])
    assert ink(signature, "time_s") == pytest.approx([0, 0.01, 0.02, 0.5, 0.51])


def test_an_intermittent_tip_switch_parts_strokes(read):
    switch = '<intermittentChannels><channel name="S" default="T"/></intermittentChannels>'
    body = "<trace>1 0 0, 2 0 10, 3 0 20 F, 4 0 30, 5 0 40 T, 6 0 50 ?</trace>"
    assert ink(read(inkml(body, XYT + switch), ".inkml"), "x") == [1, 2, 5, 6]


def test_a_uniform_rate_stands_in_for_time(read):
    source = """<context><inkSource><traceFormat><channel name="X"/><channel name="Y"/>
        </traceFormat><sampleRate uniform="true" value="50"/></inkSource></context>"""
    body = '<trace>0 0, 1 1</trace><trace timeOffset="300">2 2, 3 3</trace>'
    assert ink(read(inkml(source + body), ".ink"), "time_s") == pytest.approx([0, 0.02, 0.3, 0.32])


def test_deep_nesting_and_utf16_are_read(read):
    body = "<traceGroup>" * 5000 + "<trace>1 2</trace>" + "</traceGroup>" * 5000
    assert read(inkml(body).encode("utf-16"), ".inkml").x == (1,)


def test_entities_are_never_expanded(read, tmp_path):
    (tmp_path / "points").write_text("1 2")
    for entity in ('"1 2"', f'SYSTEM "file://{tmp_path}/points"'):
        with pytest.raises(InputError, match="never expands"):
            read(f"<!DOCTYPE ink [<!ENTITY e {entity}>]>" + inkml("<trace>&e;</trace>"), ".inkml")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (inkml(""), "no pen-down traces"),
        (inkml("<trace>1 2, 3</trace>"), "trace 1, point 2: it has 1 values"),
        (inkml("<trace>1 2 3</trace>"), "has 2 channels"),
        (inkml("<trace>1 NaN</trace>"), "not a list of numbers"),
        (inkml("<trace>'1 2</trace>"), "no point comes before"),
        (inkml("<trace>1 ?</trace>"), "missing"),
        (inkml('<trace contextRef="http://example.org/a#b">1 2</trace>'), "does not define"),
        (inkml('<context xml:id="a" contextRef="#a"/>'), "circle"),
        (inkml("<trace>1 2 3</trace>", XYT.replace('units="ms"', 'units="dev"')), "--time-unit"),
        (inkml("<trace>1 2 0, 1 2 900</trace><trace>1 2 0</trace>", XYT), "time runs back"),
        (inkml("<trace>1</trace>", '<channel name="X"/>'), "one Y channel"),
        (inkml("<a/>" * 200_000), "too many"),
        (inkml("<context/>" * 2000), "1000 contexts"),
        ("<html/>", "not InkML"),
    ],
    ids=lambda value: value[-25:],
)
def test_bad_inkml_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text, ".inkml")
