"""Paraph on arm64. Only tests/arm/run collects these, under its emulated Python."""

import json
import os
import platform
import re
import subprocess
from importlib import import_module

import pytest

from paraph.formats import write_signature
from paraph_tools.synthetic import Writer
from tests.commands import paraph

PATIENCE_S = 1200
# Each has machine code, which must be this processor's and find the libraries that it needs.
COMPILED = ["cv2", "evdev", "gpiod", "osdp", "PIL.Image", "psycopg", "pydantic_core", "pypdfium2"]


def test_the_package_holds_its_libraries_for_this_processor():
    assert platform.machine() == "aarch64"
    for name in COMPILED:
        assert "/usr/lib/paraph/" in import_module(name).__file__
    assert import_module("evdev.ecodes").BTN_TOOL_PEN == 0x140


def test_scores_are_those_of_the_machine_that_runs_the_emulator(tmp_path):
    lines = []
    for number in range(4):
        writer = Writer(number)
        signatures = [*map(writer.genuine, range(7)), Writer(number + 1).genuine(0)]
        paths = [str(tmp_path / f"{number}-{k}.json") for k in range(len(signatures))]
        for path, signature in zip(paths, signatures, strict=True):
            write_signature(tmp_path / path, signature)
        lines += [json.dumps({"references": paths[:5], "probe": probe}) for probe in paths[5:]]
    (batch := tmp_path / "batch").write_text("\n".join(lines))
    arguments = ["compare", "--batch", batch, "--jobs", "1"]
    native = subprocess.check_output(
        [os.environ["PARAPH_NATIVE_PYTHON"], "-m", "paraph_cli", *arguments],
        env={name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"},
    )
    own = paraph(*arguments, timeout_s=PATIENCE_S).stdout
    expected, found = ([json.loads(line) for line in each.splitlines()] for each in (native, own))
    assert {answer["outcome"] for answer in found} >= {"accept", "reject"}
    assert found == [pytest.approx(answer, abs=0.01) for answer in expected]


def test_the_demo_tells_its_story(tmp_path):
    done = paraph("demo", home=tmp_path, timeout_s=PATIENCE_S)
    assert done.returncode == 0, done.stdout + done.stderr
    outcomes = re.findall(r"^ +(enrolled|accept|reject)\b", done.stdout, re.MULTILINE)
    assert outcomes == ["enrolled", "accept", "reject", "reject"]
