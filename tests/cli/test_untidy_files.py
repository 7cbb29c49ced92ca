"""Files as people paste, wrap and name them. Most hold one L, with a short bar after it."""

import base64
import html
import json
import textwrap
from urllib.parse import quote, urlencode

import pytest

from paraph.errors import InputError
from paraph.formats import ReadOptions, encode_signature, read_signature
from paraph_cli.describing import describe
from tests.commands import paraph
from tests.peers import genuine

STATED = ReadOptions(time_unit="ms", y_axis="down")


@pytest.fixture
def case(shared):
    return lambda name: (shared / "cases" / name).read_text()


@pytest.fixture
def saved(tmp_path):
    def saved(content, suffix=".txt"):
        path = tmp_path / f"file{suffix}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return saved


def is_the_l(path):
    facts, strokes = describe(path, STATED)
    is_upright = strokes[0][0].y > strokes[0][-1].y
    return (facts.strokes, facts.samples, round(facts.duration_s, 2), is_upright) == (
        2,
        50,
        0.59,
        True,
    )


def in_base64(text):
    return base64.b64encode(text.encode()).decode()


WRAPPERS = {
    "an object": lambda text: f'{{"id": 7, "form": {{"signature": {text}}}}}',
    "a list of rows": lambda text: f'[{{"name": "Ada", "signature": {text}}}]',
    "a string": json.dumps,
    "a string in an object": lambda text: json.dumps({"signature": text}),
    "beside its picture": lambda text: json.dumps({"a": "data:image/png;base64,AA", "b": text}),
    "base64": in_base64,
    "base64 in an object": lambda text: json.dumps({"data": in_base64(text)}),
    "a data URL": lambda text: f"data:application/json;base64,{in_base64(text)}",
    "percent-encoded": quote,
    "a form's field": lambda text: urlencode({"user": "ada", "signature": text}),
    "an HTML attribute": html.escape,
}


@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize("suffix", [".json", ".txt"])
def test_a_web_export_is_found_in_its_wrapper(case, saved, wrapper, suffix):
    strokes = json.dumps(json.loads(case("web-exports/wrapped.json"))["signature"])
    assert is_the_l(saved(WRAPPERS[wrapper](strokes), suffix))


def test_two_signatures_in_one_wrapper_are_not_chosen_between(case, saved):
    strokes = json.loads(case("web-exports/wrapped.json"))["signature"]
    with pytest.raises(InputError, match=r"2 signatures \(/buyer, /seller\)"):
        read_signature(saved(json.dumps({"buyer": strokes, "seller": strokes})))


@pytest.mark.parametrize(
    ("name", "title"), [("jsignature-native", "jSignature"), ("lx-ly", "jQuery")]
)
def test_an_export_without_times_is_named(case, saved, name, title):
    for text in (plain := case(f"web-exports/{name}.json"), json.dumps({"signature": plain})):
        done = paraph("inspect", saved(text))
        assert (done.returncode, title in done.stderr, "no times" in done.stderr) == (2, True, True)


PASTINGS = {
    "quoted": lambda text: "Here it is:\n" + textwrap.indent(text, "> > ") + "\nThanks: Ada",
    "indented": lambda text: "The log:\n\n" + textwrap.indent(text, "    ") + "\nAny idea?",
    "fenced": lambda text: f"```yaml\n$ sudo record\n{text.rstrip()}^C\n$ \n```\n",
    "coloured": lambda text: f"\x1b[01;32mada@door\x1b[00m:~$ record\n{text}^C\nada@door:~$ ",
}


@pytest.mark.parametrize("pasting", PASTINGS)
@pytest.mark.parametrize("name", ["clean.yml", "with-prompt.yml", "quoted.evtest"])
def test_a_pasted_log_reads_as_the_clean_one(case, saved, name, pasting):
    assert is_the_l(saved(case(f"pasted-logs/{name}")))
    assert is_the_l(saved(PASTINGS[pasting](case(f"pasted-logs/{name}"))))


@pytest.mark.parametrize("name", ["prefixed-columns", "xy-renamed"])
def test_columns_are_known_beside_words_of_the_writers_own(case, saved, name):
    header, *rows = case(f"csv/{name}.csv").splitlines()
    lines = [f"{header},TILT_X,id", *(f"{row},{n % 7},{n}" for n, row in enumerate(rows))]
    path = saved("\n".join(lines), ".csv")
    facts, _ = describe(path, STATED)
    assert is_the_l(path)
    assert (facts.pressure, facts.notes) == ((0.3, 0.69), ["ignored columns: TILT_X, id"])


def test_two_columns_that_could_be_the_time_are_not_chosen_between(saved):
    path = saved("x,y,host_time,pad_time\n1,2,0,5\n2,3,10,15\n", ".csv")
    with pytest.raises(InputError, match="'host_time' and 'pad_time'"):
        read_signature(path, STATED)


def test_a_second_finger_on_a_protocol_a_screen_does_not_write(case, saved):
    facts, _ = describe(saved(case("protocol-a/second-finger.evemu")), STATED)
    assert (facts.strokes, facts.samples, facts.width, facts.height) == (1, 20, 380, 40)


def test_inkml_time_without_units_is_in_milliseconds(saved):
    channels = "".join(f"<channel name='{name}'/>" for name in "XYT")
    ink = f"<ink><traceFormat>{channels}</traceFormat><trace>0 0 0, 1 1 10, 2 0 20</trace></ink>"
    assert read_signature(saved(ink, ".inkml")).duration_s == 0.02


def test_an_iso_record_is_read_inside_a_wrapper_or_the_wrapper_is_named(saved):
    record = encode_signature(genuine(0), "iso")
    bare, encoded = read_signature(saved(record)), base64.encodebytes(record).decode()
    tagged = b"\x7f\x60\x82\x10\x00\xa1\x04\x87\x02\x01\x01\x5f\x2e\x82\x0f\x00"
    for wrapped in (
        tagged + record + b"\x5f\x3d\x01\x00",
        f"<BIR><BDB>{encoded}</BDB></BIR>",
        encoded,
    ):
        assert read_signature(saved(wrapped)) == bare
    with pytest.raises(InputError, match="CBEFF"):
        read_signature(saved("<BIR><BDB>c2VjcmV0</BDB></BIR>"))
    with pytest.raises(InputError, match="several"):
        read_signature(saved(tagged + record + record))
