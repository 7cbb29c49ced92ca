"""`paraph install --root`. tests/system covers the rest, under a running systemd."""

import fcntl
import json
import os
import stat
import subprocess
import tempfile
from pathlib import Path

import pytest

from paraph.formats import write_signature
from paraph_deploy.release import release_name
from paraph_tools.synthetic import Writer
from tests.commands import paraph

UNITS = "etc/systemd/system"
DOOR = "[site]\nverifiers = ['desk.example']\n[terminal]\n"


@pytest.fixture(scope="module")
def first():
    """An image installed under a strict umask, in a folder that another user may enter."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        umask = os.umask(0o077)
        try:
            assert install(folder).returncode == 0
        finally:
            os.umask(umask)
        yield Path(folder)


@pytest.fixture
def root(tmp_path):
    """A machine that needs no copying, as it has an empty folder by this release's name."""
    (tmp_path / "opt/paraph/releases" / release_name()).mkdir(parents=True)
    (tmp_path / "etc/paraph").mkdir(parents=True)
    return tmp_path


def install(root, *options):
    return paraph("install", "--root", root, *options)


def release(root):
    return (root / "opt/paraph/current").resolve()


def units(root):
    return sorted(path.name for path in (root / UNITS).glob("*.wants/*"))


def files(root):
    return sorted(path for path in root.rglob("*") if not path.is_dir())


def test_the_release_compares_signatures_for_a_user_who_can_write_nowhere(first):
    paths = [first / f"{number}.json" for number in range(6)]
    for number, path in enumerate(paths):
        write_signature(path, Writer(1).genuine(number))
        path.chmod(0o644)
    nobody = {"user": 65534, "group": 65534, "extra_groups": []} if os.getuid() == 0 else {}
    program = release(first) / "bin"
    done = subprocess.run(
        [program / "python", "-I", program / "paraph", "compare", "--json", *paths],
        capture_output=True,
        text=True,
        cwd="/",
        env={"HOME": "/nonexistent"},
        **nobody,
    )
    assert json.loads(done.stdout or "{}").get("outcome") == "accept", done.stderr


def test_the_release_holds_what_the_services_need_and_no_path_to_its_source(first):
    (site,) = release(first).glob("lib/*/site-packages")
    assert (site / "paraph_deploy/systemd/paraph-verifier.service").is_file()
    assert list(site.glob("paraph/__pycache__/places.*.pyc"))
    assert (site / "starlette").is_dir()
    assert not list(site.glob("paraph-*/direct_url.json"))
    assert not list(site.glob("*.pth"))
    loose = ["find", first / "opt", "!", "-type", "l", "-perm", "/022", "-o", "!", "-perm", "-004"]
    assert subprocess.run(loose, capture_output=True, check=True).stdout == b""


def test_install_run_from_a_release_finds_that_release_again(first):
    before = release(first)
    again = [before / "bin/python", "-I", "-m", "paraph_cli", "install", "--root", first]
    subprocess.run(again, check=True, capture_output=True)
    assert list(before.parent.iterdir()) == [before]


def test_a_first_install_makes_users_a_private_key_and_enabled_units(first):
    assert units(first) == ["paraph-capture.service", "paraph-verifier.service"]
    assert stat.S_IMODE((first / "etc/paraph/store.key").stat().st_mode) == 0o600
    assert stat.S_IMODE((first / "etc/paraph/paraph.toml").stat().st_mode) == 0o644
    assert (first / "var/lib/paraph/first-start").exists()
    assert "paraph-verifier:" in (first / "etc/passwd").read_text()
    assert "paraph-admin:" in (first / "etc/group").read_text()
    assert (first / "usr/local/bin/paraph").readlink() == Path("/opt/paraph/current/bin/paraph")


def test_running_again_follows_the_settings_and_keeps_the_secrets(root):
    settings = root / "etc/paraph/paraph.toml"
    settings.write_bytes(b"\xef\xbb\xbf[terminal]\r\nport = 8000\r\n")
    created = json.loads(install(root, "--json").stdout)["created"]
    secrets = {path: Path(path).read_bytes() for path in created}
    assert sorted(Path(path).name for path in created) == ["store.key", "terminal.token"]
    assert "paraph-terminal.socket" in units(root)
    settings.write_text("")
    assert json.loads(install(root, "--json").stdout)["created"] == []
    assert not list((root / UNITS).rglob("paraph-terminal*"))
    assert secrets == {path: Path(path).read_bytes() for path in created}


def test_an_upgrade_keeps_one_earlier_release(root):
    releases = root / "opt/paraph/releases"
    (new,) = releases.iterdir()
    for name in ("older", "old"):
        (releases / name).mkdir()
    (root / "opt/paraph/current").symlink_to("releases/old")
    assert install(root).returncode == 0
    assert release(root) == new
    assert set(releases.iterdir()) == {new, releases / "old"}


def test_a_lost_key_is_never_replaced_over_a_store(root):
    (root / "var/lib/paraph").mkdir(parents=True)
    (root / "var/lib/paraph/store.db").touch()
    before = files(root)
    for options in ((), ("--new-key",)):
        done = install(root, *options)
        assert done.returncode == 2
        assert "put it back" in done.stderr
    assert files(root) == before


def test_a_key_for_postgresql_is_made_only_on_request(root):
    (root / "etc/paraph/paraph.toml").write_text("[verifier]\ndatabase = 'postgresql://db/paraph'")
    assert "--new-key" in install(root).stderr
    assert not (root / "etc/paraph/store.key").exists()
    assert install(root, "--new-key").returncode == 0
    assert (root / "etc/paraph/store.key").exists()


def test_settings_that_hold_a_password_are_not_made_public(root):
    settings = root / "etc/paraph/paraph.toml"
    settings.touch(0o600)
    settings.write_text("[verifier]\ndatabase = 'postgresql://paraph:secret@db/paraph'")
    assert "database.password" in install(root, "--new-key").stderr
    assert stat.S_IMODE(settings.stat().st_mode) == 0o600


def test_a_door_needs_its_keys_and_gets_no_verifier_and_no_store_key(root):
    config = root / "etc/paraph"
    (config / "paraph.toml").write_text(DOOR)
    assert "keys issue NAME --role pad" in install(root).stderr
    for name in ("pad.key", "client.key"):
        (config / name).touch(0o644)
    assert install(root).returncode == 0
    assert "paraph-verifier.service" not in units(root)
    assert not (config / "store.key").exists()
    assert stat.S_IMODE((config / "pad.key").stat().st_mode) == 0o600


def test_a_terminal_with_tls_needs_its_certificate_and_key(root):
    (root / "etc/paraph/paraph.toml").write_text("[terminal.tls]\n")
    for name in ("terminal.crt", "terminal.key"):
        assert f"{name} is missing: [terminal.tls] needs" in install(root).stderr
        (root / "etc/paraph" / name).touch()
    assert install(root).returncode == 0


def test_wrong_settings_change_nothing(root):
    (root / "etc/paraph/paraph.toml").write_text("[terminal]\nprot = 1\n")
    before, done = files(root), install(root)
    assert done.returncode == 2
    assert "prot" in done.stderr
    assert files(root) == before


def test_undo_asks_first_and_keeps_the_profiles_the_key_and_what_is_not_ours(root):
    install(root)
    kept = [root / "var/lib/paraph/store.db", root / UNITS / "paraph-capture.service.d/mine.conf"]
    for path in kept:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    assert install(root, "--undo").returncode == 2
    assert units(root)
    assert install(root, "--undo", "--yes").returncode == 0
    left = [path for path in files(root) if "paraph" in str(path.relative_to(root))]
    made = ["etc/paraph/paraph.toml", "etc/paraph/store.key", "var/lib/paraph/first-start"]
    assert left == sorted([*kept, *(root / name for name in made)])


def test_a_command_that_pip_put_there_is_left_alone(root):
    command = root / "usr/local/bin/paraph"
    command.parent.mkdir(parents=True)
    command.write_text("pip's")
    assert json.loads(install(root, "--json").stdout)["command"] == "/opt/paraph/current/bin/paraph"
    install(root, "--undo", "--yes")
    assert command.read_text() == "pip's"


def test_two_installs_do_not_run_at_once(root):
    lock = os.open(root / "opt/paraph", os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_EX)
    done = install(root)
    os.close(lock)
    assert done.returncode == 2
    assert "another `paraph install`" in done.stderr


def test_an_environment_whose_libraries_lie_in_two_places_is_refused(root, monkeypatch):
    (root / "elsewhere/stray-1.0.dist-info").mkdir(parents=True)
    monkeypatch.setenv("PYTHONPATH", str(root / "elsewhere"))
    done = install(root)
    assert done.returncode == 2
    assert "without --system-site-packages" in done.stderr


def test_root_must_be_a_folder(tmp_path):
    (tmp_path / "file").touch()
    done = install(tmp_path / "file")
    assert done.returncode == 2
    assert "not a folder" in done.stderr


def test_a_link_that_leads_out_of_the_image_is_not_followed(tmp_path):
    image, outside = tmp_path / "image", tmp_path / "outside"
    (outside / "paraph/releases").mkdir(parents=True)
    image.mkdir()
    (image / "opt").symlink_to(outside)
    assert "leads out of the image" in install(image, "--undo", "--yes").stderr
    assert (outside / "paraph/releases").exists()
