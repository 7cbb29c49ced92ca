import pytest

from paraph.errors import InputError
from paraph.messages.base import Role
from paraph.places import Places
from paraph.settings import Settings, load_settings
from paraph.settings.site import tcp_endpoint
from tests.commands import paraph


def test_without_a_file_every_setting_has_its_default(tmp_path):
    assert load_settings(Places.find(tmp_path / "new")) == Settings()


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    (tmp_path / "paraph.toml").write_bytes(b'\xef\xbb\xbf[verifier]\r\nstrictness = "strict"\r\n')
    assert load_settings(Places.find(tmp_path)).verifier.strictness == "strict"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("paraph.toml", "[verifier]\nstrictnes = 'strict'", "unknown field `strictnes`"),
        ("paraph.toml", "[verifier]\nstrictness = 'Strict'", "lower case"),
        ("paraph.toml", "[verifier]\ntimeout_s = 0", "verifier.timeout_s"),
        ("paraph.toml", "[verifier", "paraph.toml"),
        ("paraph.toml", "[site]\nverifiers = ['host:port']", "no address"),
        ("Paraph.TOML", "", "rename it"),
        ("paraph.toml.txt", "", "rename it"),
    ],
)
def test_a_mistake_is_named(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=cause):
        load_settings(Places.find(tmp_path))


def test_the_verifier_does_not_start_on_an_unknown_key(tmp_path):
    (tmp_path / "paraph.toml").write_text("[verifier]\nlockuot = 1")
    refused = paraph("serve", home=tmp_path)
    assert (refused.returncode, "lockuot" in refused.stderr) == (2, True)


def test_the_roles_take_three_ports_in_a_row():
    assert [tcp_endpoint("desk", role) for role in Role] == [
        f"tcp://desk:{port}" for port in (7460, 7461, 7462)
    ]
    assert tcp_endpoint("[::1]:9000", Role.CLIENT) == "tcp://[::1]:9001"
