"""Links to a site's verifiers over a network that is slow, stalled or flooded."""

import asyncio
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager, suppress

import psycopg
import pytest

from paraph.admin import Admin, AsyncAdmin
from paraph.client import Client
from paraph.link import HEARTBEAT_TIMEOUT_MS
from paraph.messages.admin import Unlock
from paraph.messages.base import Refusal, Role
from paraph.scan import Scan
from tests.commands import paraph
from tests.peers import Wire, enroll, free_ports, genuine
from tests.site import Site


@pytest.fixture(scope="module")
def site(postgres, tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site"), database := postgres.new_database(), 1) as site:
        site.database = database
        yield site


@contextmanager
def slow_line(port, far_port, bytes_per_s):
    def carry(source, sink):
        with suppress(OSError):
            while chunk := source.recv(8192):
                time.sleep(len(chunk) / bytes_per_s)
                sink.sendall(chunk)
        for end in (source, sink):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def accept(server):
        with suppress(OSError):
            while True:
                near, far = server.accept()[0], socket.create_connection(("127.0.0.1", far_port))
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=carry, args=ends, daemon=True).start()

    with socket.create_server(("127.0.0.1", port)) as server:
        threading.Thread(target=accept, args=(server,), daemon=True).start()
        yield


def test_a_message_that_takes_longer_than_a_heartbeat_arrives(site, tmp_path):
    options = ["--role", "admin", "--out", tmp_path / "admin.key"]
    assert paraph("keys", "issue", "slow", *options, home=site.verifiers[0].home).returncode == 0
    port, far_port = free_ports(), int(site.addresses[0].rpartition(":")[2])
    (tmp_path / "paraph.toml").write_text(f"[site]\nverifiers = ['127.0.0.1:{port}']")
    blank = Scan(1000, 1000, bytes([255]) * 10**6)
    rate = len(blank.grey) / (2 * HEARTBEAT_TIMEOUT_MS / 1000)
    with slow_line(port + 2, far_port + 2, rate), Admin(tmp_path) as admin:
        assert admin.submit("nobody", blank).reason == "unknown-id"


def test_a_verifier_that_never_completes_the_handshake_is_no_revoked_key(site):
    home, port = site.door("outage"), free_ports()
    (home / "paraph.toml").write_text(f"[site]\nverifiers = ['127.0.0.1:{port}']")
    with socket.create_server(("127.0.0.1", port + 1)), Client(home) as client:
        result = client.verify("ada")
    assert (result.reason, "revoked" in result.message) == ("no-verifier", False)


def test_a_stalled_name_lookup_leaves_the_other_verifiers_reachable(site):
    """The resolver reads HOSTALIASES before it asks anyone, and a pipe holds it there."""
    home = site.door("lookup")
    os.mkfifo(home / "aliases")
    (home / "paraph.toml").write_text(f"[site]\nverifiers = ['stalled', '{site.addresses[0]}']")
    code = "from paraph.client import Client; print(Client().status().version, flush=True)"
    environment = {**os.environ, "PARAPH_HOME": str(home), "HOSTALIASES": str(home / "aliases")}
    done = subprocess.run(
        [sys.executable, "-c", code], env=environment, capture_output=True, text=True, timeout=60
    )
    assert done.stdout.strip() == site.admin.status().version


def test_a_door_connects_while_every_admin_thread_is_taken(site):
    home, verifier = site.door("early"), site.verifiers[0]
    with psycopg.connect(site.database) as blocker, ExitStack() as stack:
        blocker.execute("SELECT 1 FROM records WHERE kind = 'state' FOR UPDATE")
        for _ in range(12):
            wire = stack.enter_context(Wire(verifier.home, Role.ADMIN))
            wire.send(Unlock("ada"))
            wire.flush()
        with Client(home) as client:
            assert client.status().version


def test_a_message_of_many_frames_is_refused_and_the_next_is_read(verifier):
    with Wire(verifier.home, Role.CLIENT) as wire:
        wire.socket.send_multipart([b"x"] * 20_000)
        assert "one frame" in wire.expect(Refusal).message
        wire.flush()


def test_the_clients_serve_programs_with_and_without_asyncio(verifier, admin):
    enroll(admin, "async")

    async def program():
        async with AsyncAdmin(verifier.home) as own:
            first, second = await asyncio.gather(own.submit("async", genuine(5)), own.user("async"))
        return first.accepted, second.user, admin.user("async").user

    assert asyncio.run(program()) == (True, "async", "async")
