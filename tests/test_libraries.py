"""A quick pass through every library. `make test-floors` runs it on the oldest that are allowed."""

from contextlib import suppress

import pytest

from paraph.formats import read_specimen, write_signature
from paraph_cli.main import COMMANDS, run
from paraph_tools.simulated.sandbox import Sandbox
from tests.commands import paraph
from tests.peers import enroll, genuine


@pytest.mark.parametrize("name", [name for group in COMMANDS.values() for name in group])
def test_every_command_has_its_help(name, capsys):
    with suppress(SystemExit):
        run([name, "--help"])
    assert capsys.readouterr().out.startswith(f"Usage: paraph {name}")


@pytest.mark.parametrize("suffix", [".json", ".inkml", ".png"])
def test_files_are_written_and_read(tmp_path, suffix):
    write_signature(path := tmp_path / f"signature{suffix}", genuine(0))
    assert read_specimen(path)


def test_a_pad_is_heard_and_the_store_moves_to_postgresql(postgres, tmp_path):
    with Sandbox(tmp_path / "door") as door:
        enroll(door.admin(), "ada")
        assert door.client().verify("ada", on_event=door.signing(genuine(5))).accepted
        assert paraph("backup", tmp_path / "backup", "--with-key", home=door.home).returncode == 0
    settings = f"[verifier]\ndatabase = '{postgres.new_database()}'"
    site = Sandbox(tmp_path / "site", settings, pad=False)
    assert "holds 1 people" in paraph("restore", tmp_path / "backup", home=site.home).stdout
