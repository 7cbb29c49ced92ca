import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraph.errors import InputError
from paraph.formats import encode_signature
from tests.core.formats.strategies import assert_same_ink, ink, lengths, signatures

CLEAN = "x,y (down),time (ms),pressure,stroke\n1.5,20,0,0.25,1\n2,1030,10,0.5,1\n3,40,200,1,2\n"
STROKES = [[(0, 1.5, -20, 0.25), (0.01, 2, -1030, 0.5)], [(0.2, 3, -40, 1)]]


@given(
    signature=signatures(),
    delimiter=st.sampled_from(",;\t"),
    case=st.sampled_from([str.upper, str.title, str.lower]),
    quoting=st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    shuffler=st.randoms(use_true_random=False),
)
def test_any_spreadsheet_gives_the_same_signature(
    read, signature, delimiter, case, quoting, ending, shuffler
):
    header, *rows = csv.reader(encode_signature(signature, "csv").decode().splitlines())
    mark = "," if delimiter == ";" else "."
    rows = [[f"{float(cell):.9f}".replace(".", mark) for cell in row] for row in rows]
    order = shuffler.sample(range(len(header)), len(header))
    table = [[row[i] for i in order] + ["note"] for row in [list(map(case, header)), *rows]]
    table.insert(shuffler.randint(0, len(table)), [""] * len(table[0]))
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator=ending)
    writer.writerows([["Signature of Ada, 2nd try"], *table])
    assert_same_ink(read(text.getvalue().encode("utf-8-sig"), ".csv"), signature)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";").replace(".", ",").replace("1030", "1.030"),
        CLEAN.replace("1030", '"1,030"'),
        CLEAN.replace("3,40", "9,9,100,0,\n3,40"),
        CLEAN.replace("1030", "1\xa0030"),
        CLEAN.replace("0.5,1", "0.5,") + "# the end, at last",
        CLEAN.replace("0.25", "25%").replace("0.5", "50 %").replace(",1,2", ",100%,2"),
        "Müller\n".encode("cp1252") + CLEAN.encode(),
        CLEAN.replace(
            CLEAN.split("\n")[0], "PenX,pos_y_down,TimeStampMillis,Force [N],Stroke ID,TiltX"
        ),
        CLEAN.replace(" (down),time (ms),pressure,stroke", ",t,p,stroke\npx,down,ms,,"),
        "# x y_down t_us p pen\n1.5 20 0 .25 1\n2 1030 1e4 .5 1\n0 0 2e4 0 0\n3 40 2e5 1 1",
        "x,y down,t/s,p,Pen Up\n1.5,20,0,.25,FALSE\n2,1030,.01,.5,no\n0,0,.1,0,TRUE\n3,40,.2,1,0",
        "x,y down,t/s,p (0-200)\n1.5,20,0,50\n2,1030,.01,100\n0,0,.1,0\n3,40,.2,200",
    ],
)
def test_tables_as_people_make_them_read_the_same(read, text):
    assert read(text, ".txt").strokes() == STROKES


@pytest.mark.parametrize("start", ["2026-01-31T09:30:00", "2026-01-31 09:30:00", "9:30:00"])
def test_clock_times_need_no_unit(read, start):
    signature = read(f"x,y up,time\n1,1,{start}.100\n2,2,{start}.125", ".csv")
    assert signature.duration_s == pytest.approx(0.025, abs=1e-6)


def test_the_unit_of_time_and_the_direction_of_y_are_asked_for(read):
    bare = CLEAN.replace(" (down)", "").replace(" (ms)", "")
    with pytest.raises(InputError, match=r"--time-unit.*--y-axis"):
        read(bare, ".csv")
    assert read(bare, ".csv", time_unit="ms", y_axis="down").strokes() == STROKES
    assert ink(read(bare, ".csv", time_unit="s", y_axis="up"), "y") == [20, 1030, 40]
    assert read(CLEAN, ".csv", time_unit="s", y_axis="up").strokes() == STROKES


def test_a_table_without_time_takes_a_rate(read):
    text = "x (cm),y up (mm)\n1,10\n2,30"
    assert read(text, ".csv").time_s is None
    signature = read(text, ".csv", rate_hz=50)
    assert (signature.time_s, signature.y, signature.units_per_mm) == ((0, 0.02), (1, 3), 0.1)
    assert lengths(signature) == [2]


def ramp(stamp):
    return "x,y up,time (ms)\n" + "".join(f"{i},{i},{stamp(i)}\n" for i in range(20))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,2,3\n4,5,6", "no header names"),
        ("x,y up\n", "no rows"),
        (CLEAN.replace("1030", "n/a"), r"line 3: 'y \(down\)' is 'n/a'"),
        (CLEAN.replace("1.5", "#DIV/0!"), "line 2: 'x' is '#DIV/0!'"),
        (CLEAN.replace("1030", ""), "line 3.*is empty"),
        (CLEAN.replace("1030", "inf"), "line 3"),
        (CLEAN.replace("1.5", "1,5"), "line 2 has 6 cells"),
        (CLEAN[:-6], "line 4 has 3 cells"),
        (CLEAN.replace("1030", '"10,3"'), "line 3"),
        (CLEAN.replace("pressure", "t"), "could be the time column"),
        (CLEAN + CLEAN, "time runs back"),
        (CLEAN.replace("(ms)", "(min)"), "--time-unit"),
        ("x;y up\n1.234;5\n999;6", "decimals or thousands"),
        ('x,y up\n"1,234",5\n999,6', "decimals or thousands"),
        ("x,y up,down\n1,2,maybe", "1, 0, true or false"),
        (ramp(lambda i: "1.52373E+12"), "rounded the times"),
        (ramp(lambda i: i / 100), "check the unit of time"),
        (ramp(lambda i: 200 - 10 * i), "time runs back"),
        (CLEAN.replace("1030", '"1030'), "well-formed"),
    ],
    ids=lambda value: value[-20:],
)
def test_an_unclear_table_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text, ".csv")
