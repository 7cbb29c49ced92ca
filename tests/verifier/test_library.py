"""Comparing in the caller's process."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from paraph.client import Refused
from paraph.errors import InputError
from paraph.formats import write_signature
from paraph_verifier.library import References
from paraph_verifier.matching.scans.rendering import render
from tests.peers import genuine, references, stranger

MANUAL = Path(__file__).parents[2] / "docs" / "library.md"


def test_the_example_of_the_manual_has_five_lines_and_writes_nothing(tmp_path):
    example = re.search(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1]
    assert len([line for line in example.splitlines() if line]) == 5
    (tmp_path / "ada").mkdir()
    for number in range(5):
        write_signature(tmp_path / "ada" / f"{number}.json", genuine(number))
    write_signature(tmp_path / "new.json", genuine(5))
    before = set(tmp_path.rglob("*"))
    printed = subprocess.check_output([sys.executable, "-c", example], cwd=tmp_path, text=True)
    assert (printed.split()[0], set(tmp_path.rglob("*"))) == ("accept", before)


def test_each_answer_stands_alone():
    ada = References(references())
    first = ada.compare(genuine(5))
    assert first
    assert not ada.compare(stranger())
    assert ada.compare(stranger()).reason == "mismatch"
    assert (ada.compare(genuine(0)).outcome, ada.compare(genuine(0)).reason) == ("reject", "replay")
    assert ada.compare(genuine(5)) == first
    assert ada.compare(render(stranger())).outcome == "reject"


@pytest.mark.parametrize(
    ("specimens", "reason", "index"),
    [
        (references()[:2], "too-few", None),
        ([*references()[:4], genuine(0)], "duplicate", 4),
        ([*references()[:4], stranger()], "odd", 4),
        ([*references()[:4], render(genuine(4))], "mixed-kinds", None),
    ],
)
def test_what_could_not_be_enrolled_is_refused(specimens, reason, index):
    with pytest.raises(Refused) as refused:
        References(specimens)
    assert (refused.value.reason, refused.value.index) == (reason, index)


def test_a_slip_is_named():
    with pytest.raises(TypeError, match="read_specimen"):
        References(["a.json"] * 5)
    with pytest.raises(InputError, match="balanced"):
        References(references(), "paranoid")
