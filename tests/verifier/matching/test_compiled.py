"""The cache of kernels, as a power cut or a full disk leaves it."""

import os
import resource
import subprocess
import sys

import pytest

PROGRAM = """
from paraph_verifier.matching.compiled import kernel

FACTOR = 6

@kernel
def times(value):
    return FACTOR * value

print(times(7), "loaded" if times.stats.cache_hits else "compiled")
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)

    def run(**options):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        command = [sys.executable, "-B", tmp_path / "program.py"]
        return subprocess.check_output(command, env=environment, text=True, **options).strip()

    return run


def test_a_kernel_that_is_empty_cut_short_or_torn_is_compiled_again(run, tmp_path):
    assert run() == "42 compiled"
    (file,) = (path for path in (tmp_path / "cache").rglob("*") if path.is_file())
    whole = file.read_bytes()
    code = whole.index(b"\x7fELF") + 64  # here the file still unpickles
    for damaged in (b"", whole[:1024], whole[:code] + bytes(512) + whole[code + 512 :]):
        file.write_bytes(damaged)
        assert run() == "42 compiled"
    assert run() == "42 loaded"


def test_a_changed_source_is_compiled_again(run, tmp_path):
    run()
    (tmp_path / "program.py").write_text(PROGRAM.replace("= 6", "= 10"))
    assert run() == "70 compiled"


def test_a_disk_with_no_room_for_the_cache_stops_nothing(run):
    def allow_no_growth():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    assert run(preexec_fn=allow_no_growth) == "42 compiled"
