"""Remote doors over CURVE, and two verifiers on one PostgreSQL database."""

import json
import shutil
import signal
from contextlib import suppress

import pytest
import zmq

from paraph.admin import Admin
from paraph.client import Client
from paraph.errors import Fault, InputError
from paraph.messages.base import Role, encode
from paraph.messages.client import GetStatus, Ink
from paraph.outcome import Outcome
from paraph.settings.site import tcp_endpoint
from paraph_tools.simulated.sandbox import Sandbox
from tests.commands import paraph, until
from tests.peers import QuickPad, enroll, genuine, stranger, wait_for_pad
from tests.site import Site


@pytest.fixture(scope="module")
def site(postgres, tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site"), postgres.new_database()) as site:
        yield site


@pytest.fixture
def door(site, request):
    """A client, its pad, and an id that is enrolled; all three have one name."""
    name = request.node.name[5:45]
    home = site.door(name)
    enroll(site.admin, name)
    with Client(home) as client, QuickPad(home, name) as pad:
        for verifier in site.verifiers:
            wait_for_pad(verifier, name)
        yield client, pad, name


def works(client):
    with suppress(Fault):
        return client.status().pads


def test_a_real_daemon_at_a_remote_door_fails_over_and_keeps_no_biometric_data(site):
    door = Sandbox(site.folder / "real", site.settings())
    for role in ("pad", "client"):
        options = ["--role", role, "--pad", "simulated", "--out", door.home / f"{role}.key"]
        assert paraph("keys", "issue", role, *options, home=site.verifiers[0].home).returncode == 0
    enroll(site.admin, "ada")
    with door:
        client = door.client()
        for verifier in site.verifiers:
            wait_for_pad(verifier, "simulated")
        assert client.verify("ada", on_event=door.signing(genuine(5))).accepted
        first, second = site.verifiers
        second.kill("serve")
        until(lambda: works(client))
        second.start("serve")
        wait_for_pad(second, "simulated")
        sign = door.signing(genuine(6))

        def kill_in_mid_signature(event):
            sign(event)
            if isinstance(event, Ink) and "serve" in first.processes:
                first.kill("serve")

        assert client.verify("ada", on_event=kill_in_mid_signature).outcome is Outcome.ERROR
        door.stop_signing()
        assert client.verify("ada", on_event=door.signing(genuine(6))).accepted
        first.start("serve")
    kept = sorted(path.name for path in door.home.iterdir())
    assert kept == ["capture.log", "client.key", "pad.key", "paraph.toml"]


def test_lockout_replay_audit_and_erasure_hold_across_verifiers(site):
    one, two = (verifier.admin() for verifier in site.verifiers)
    enroll(one, "bo")
    assert two.submit("bo", genuine(5)).accepted
    assert one.submit("bo", genuine(5)).reason == "replay"
    for number, admin in enumerate([two, one, two, one]):
        admin.submit("bo", stranger(number))
    assert two.submit("bo", genuine(6)).outcome is Outcome.LOCKED
    one.erase("bo")
    assert two.submit("bo", genuine(6)).outcome is Outcome.NOT_ENROLLED
    assert two.check_audit().intact
    assert one.status().receipt_key == two.status().receipt_key


def test_an_unknown_key_is_refused(site):
    home = site.door("unknown")
    public, secret = (key.decode() for key in zmq.curve_keypair())
    key = json.loads((home / "client.key").read_text())
    (home / "client.key").write_text(json.dumps(key | {"public_key": public, "secret_key": secret}))
    with Client(home) as client:
        assert client.verify("ada").reason == "key-refused"


def test_a_client_key_does_not_open_the_admin_port(site):
    home = site.door("climber")
    shutil.copy(home / "client.key", home / "admin.key")
    with Admin(home) as admin, pytest.raises(Fault, match="refused the admin key"):
        admin.users()


def test_plain_tcp_is_refused_at_both_ends(site):
    with zmq.Context.instance().socket(zmq.DEALER) as plain:
        plain.linger = 0
        monitor = plain.get_monitor_socket(zmq.EVENT_DISCONNECTED)
        plain.connect(tcp_endpoint(site.addresses[0], Role.CLIENT))
        plain.send(encode(GetStatus()))
        assert monitor.poll(60_000)
        assert not plain.poll(0)
        monitor.close()
    home = site.door("keyless")
    (home / "client.key").unlink()
    with pytest.raises(InputError, match="always needs a key"):
        Client(home)


def test_revoking_a_client_key_takes_effect_on_its_next_message(site, door):
    client, pad, name = door
    assert pad.verify(client, name, genuine(5)).accepted
    revoked = paraph("keys", "revoke", f"{name}-client", "--yes", home=site.verifiers[1].home)
    assert revoked.returncode == 0
    assert pad.verify(client, name, genuine(6)).reason == "key-refused"


def test_a_pad_revoked_in_mid_attempt_opens_nothing(site, door):
    client, pad, name = door
    pad.before_sending = lambda: site.admin.revoke_key(f"{name}-pad")
    assert pad.verify(client, name, genuine(5)).reason == "key-refused"


def test_a_key_is_tied_to_its_own_pad(site, door):
    client, pad, name = door
    home = site.door("next door")
    with Client(home) as neighbour, QuickPad(home, name) as impostor:
        assert pad.verify(neighbour, name, genuine(5)).reason == "wrong-pad"
        assert until(lambda: impostor.refusals)[0].reason == "wrong-pad"
        assert neighbour.status().pads == ()
        assert pad.verify(client, name, genuine(5)).accepted


def test_a_frozen_verifier_is_passed_over(site, door):
    client, pad, name = door
    for number, verifier in enumerate(site.verifiers):
        verifier.processes["serve"].send_signal(signal.SIGSTOP)
        try:
            until(lambda: works(client))
            assert pad.verify(client, name, genuine(5 + number)).accepted
        finally:
            verifier.processes["serve"].send_signal(signal.SIGCONT)
        wait_for_pad(verifier, name)


def test_a_lost_database_gives_error_and_heals_by_itself(site, door, postgres):
    client, pad, name = door
    late_home = site.door("late")
    postgres.crash()
    try:
        late_pad = site.enter_context(QuickPad(late_home, "late"))
        assert pad.verify(client, name, genuine(5)).outcome is Outcome.ERROR
    finally:
        postgres.start()
    assert pad.verify(client, name, genuine(5)).accepted
    with Client(late_home) as late_client:
        until(lambda: works(late_client))
        assert late_pad.verify(late_client, name, genuine(6)).accepted


def test_the_shared_key_rotates_once_every_verifier_has_the_next(site, door):
    client, pad, name = door
    first, second = (verifier.home for verifier in site.verifiers)
    assert "--prepare" in paraph("keys", "rotate", home=first).stderr
    assert paraph("keys", "rotate", "--prepare", home=first).returncode == 0
    shutil.copy(first / "store.key", second)
    assert paraph("keys", "rotate", home=first).returncode == 0
    assert site.verifiers[1].admin().submit(name, genuine(5)).accepted
    assert pad.verify(client, name, genuine(6)).accepted


def test_backup_and_restore_move_one_door_to_a_site(verifier, user, postgres, tmp_path):
    file = tmp_path / "backup"
    assert paraph("backup", file, "--with-key", home=verifier.home).returncode == 0
    moved = Sandbox(
        tmp_path / "site", f"[verifier]\ndatabase = '{postgres.new_database()}'", pad=False
    )
    assert paraph("restore", file, home=moved.home).returncode == 0
    with moved:
        assert moved.admin().submit(user, genuine(5)).accepted
        assert moved.admin().check_audit().intact
    assert not (moved.home / "store.db").exists()
