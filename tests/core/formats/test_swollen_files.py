"""A file within the limit of size must not take a hundred times its size to refuse."""

import tracemalloc

import pytest

from paraph.errors import InputError
from paraph.formats import read_specimen

SIZE = 15 << 20


@pytest.mark.parametrize(
    ("name", "start", "unit", "end"),
    [
        ("strokes.json", b"[", b"[],", b"[]]"),
        ("colours.json", b'[{"points":[],"penColor":[', b"{},", b"{}]}]"),
        ("values.json", b'{"format":"paraph-signature","version":1,"x":[', b"1,", b"1]}"),
        ("cells.csv", b"x,y,time_s\n", b"11,", b""),
        ("lines.txt", b"5\n", b"11\n", b""),
        ("trace.inkml", b"<ink><trace>", b"11 ", b"</trace></ink>"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_millions_of_tiny_values_are_refused_unparsed(tmp_path, name, start, unit, end):
    (tmp_path / name).write_bytes(start + unit * (SIZE // len(unit)) + end)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="far too many"):
            read_specimen(tmp_path / name)
        assert tracemalloc.get_traced_memory()[1] < 4 * SIZE
    finally:
        tracemalloc.stop()
