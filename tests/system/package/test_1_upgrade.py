"""From the first release to the package, on to a later package, and all the way back."""

from pathlib import Path

from paraph.formats import write_signature
from tests.system import machine, signing
from tests.system.machine import CURRENT, INSTALLED, LATER_PACKAGE, PACKAGE, VERIFIER, apt, run
from tests.system.signing import ALICE, outcome_of

FIRST_RELEASE = Path("/home/technician/paraph-env/bin/paraph")
KEY, BACKUP = Path("/etc/paraph/store.key"), Path("/root/before-the-upgrade")
SITE_PACKAGES = "lib/python3.11/site-packages"


def serving():
    """The release that the verifier's process runs from."""
    command = Path(f"/proc/{machine.main_pid(VERIFIER)}/cmdline").read_text()
    return Path(command.partition("/bin/python")[0])


def is_later(release):
    return (release / SITE_PACKAGES / "paraph/upgraded").exists()


def accepts_alice(client, pen):
    machine.wait_for_pad(pen.name)
    return outcome_of(client, pen) == "accept"


def signature_file(folder, number):
    write_signature(path := folder / f"{number}.json", signing.genuine())
    return path


def test_the_package_takes_over_from_the_first_release_with_its_key_and_profiles(tmp_path):
    run(FIRST_RELEASE, "install")
    references = [signature_file(tmp_path, number) for number in range(5)]
    run(INSTALLED, "enroll", ALICE, *references, "--consent", "test")
    run(INSTALLED, "backup", BACKUP)
    first, key = serving(), KEY.read_bytes()
    machine.write_settings("")
    apt("install", PACKAGE)
    assert serving() == CURRENT.resolve() != first
    assert KEY.read_bytes() == key


def test_the_person_is_accepted_and_the_machine_is_healthy(client, pen):
    assert accepts_alice(client, pen)
    assert machine.faults(machine.doctor()) == []


def test_the_release_shares_the_packages_files():
    module = f"{SITE_PACKAGES}/numpy/__init__.py"
    assert (serving() / module).samefile(Path("/usr/lib/paraph", module))


def test_a_later_package_upgrades(client, pen):
    apt("install", LATER_PACKAGE)
    assert is_later(serving())
    assert accepts_alice(client, pen)


def test_the_earlier_package_rolls_back(client, pen):
    apt("install", "--allow-downgrades", PACKAGE)
    assert not is_later(serving())
    assert accepts_alice(client, pen)


def test_purging_removes_the_services_and_keeps_the_key_and_the_store():
    kept = [KEY, Path("/var/lib/paraph/store.db")]
    assert "keys and profiles are kept" in apt("purge", "paraph").stdout
    assert run("systemctl", "list-units", "--no-legend", "--state=active", "paraph*").stdout == ""
    places = ["/etc/systemd", "/etc/udev", "/opt", "/usr/bin", "/usr/local/bin", "/usr/lib"]
    assert run("find", *places, "-maxdepth", "3", "-name", "*paraph*").stdout == ""
    assert all(path.stat().st_size for path in kept)


def test_the_first_release_takes_back_the_backup_from_before_the_upgrade():
    machine.SETTINGS.write_text("")
    assert "newer Paraph" in run(FIRST_RELEASE, "backup", "/root/refused", status=3).stderr
    Path("/var/lib/paraph").rename("/root/upgraded")
    assert "1 people" in run(FIRST_RELEASE, "restore", BACKUP, "--yes").stdout
