import subprocess
import sys

import pytest

from paraph_cli.main import COMMANDS
from paraph_tools.simulated.sandbox import Sandbox
from tests.commands import paraph


@pytest.mark.parametrize("name", [name for group in COMMANDS.values() for name in group])
def test_every_listed_command_explains_itself(name):
    explained = paraph(name, "--help")
    assert (explained.returncode, f"Usage: paraph {name}" in explained.stdout) == (0, True)


def test_exit_statuses_tell_bad_usage_from_a_fault(tmp_path):
    assert paraph("frobnicate").returncode == 2
    assert paraph("verify", home=tmp_path).returncode == 2
    absent = paraph("verify", "ada", "--json", home=tmp_path)
    assert (absent.returncode, '"reason":"no-verifier"' in absent.stdout) == (3, True)
    assert paraph("status", home=tmp_path).returncode == 3


def test_the_everyday_commands_load_nothing_heavy():
    code = (
        "import sys; from paraph_cli.commands import status, users, verify;"
        "print({'numpy', 'numba', 'sqlalchemy', 'rich', 'pydantic'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_a_home_too_long_for_a_socket_path_needs_no_set_up(tmp_path):
    with Sandbox(tmp_path / ("long é name " * 12), pad=False) as sandbox:
        assert "People enrolled: 0" in paraph("status", home=sandbox.home).stdout
