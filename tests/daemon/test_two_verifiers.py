"""A door's daemon, connected over CURVE to each verifier of a site."""

import os
from contextlib import closing

import msgspec
import pytest
import zmq

from paraph.link import PeerKey
from paraph.messages.base import Role
from paraph.messages.pad import Arm, Armed, Beat, Disarm, Signed, Unavailable
from tests.commands import until
from tests.daemon.rig import Daemon, FakeVerifier, scribble


def door(home, verifier_key, *verifiers):
    public, secret = (key.decode() for key in zmq.curve_keypair())
    key = PeerKey("door", Role.PAD, "simulated", public, secret, verifier_key.decode())
    (home / "pad.key").write_bytes(msgspec.json.encode(key))
    addresses = [f"127.0.0.1:{verifier.port}" for verifier in verifiers]
    return Daemon(home, f"pause_s = 0.3\n[site]\nverifiers = {addresses}")


@pytest.fixture
def site(tmp_path, pad):
    public, secret = zmq.curve_keypair()
    with (
        closing(FakeVerifier(tmp_path, secret)) as first,
        closing(FakeVerifier(tmp_path, secret)) as second,
        door(tmp_path, public, first, second) as daemon,
    ):
        first.expect_pads("simulated")
        second.expect_pads("simulated")
        yield first, second, daemon


def asks(verifier):
    verifier.send(Arm("simulated", os.urandom(16), 120))
    return verifier.expect(Armed | Unavailable)


def test_a_pad_serves_one_verifier_at_a_time(site, pad):
    first, second, _ = site
    nonce = first.arm()
    second.send(Disarm(nonce))
    assert asks(second).reason == "pad-busy"
    pad.play(scribble(0.2))
    assert first.expect(Signed).nonce == nonce
    assert isinstance(second.heard[-1], Unavailable)


def test_a_verifier_that_dies_frees_the_pad(site, pad):
    first, second, daemon = site
    first.arm()
    first.close()
    until(lambda: "lost the verifier" in daemon.log)
    nonce = second.arm()
    pad.play(scribble(0.2))
    assert second.expect(Signed).nonce == nonce


def test_a_verifier_keeps_the_pad_while_it_beats_and_loses_it_when_silent(site):
    first, second, _ = site
    nonce = first.arm()
    for _ in range(8):
        first.send(Beat())
        with pytest.raises(TimeoutError):
            first.expect(Unavailable, limit_s=0.45)
        assert asks(second).reason == "pad-busy"
    until(lambda: isinstance(asks(second), Armed))
    assert first.expect(Unavailable) == Unavailable(nonce, "pad-busy")


def test_the_key_of_another_site_is_logged(tmp_path):
    with (
        closing(FakeVerifier(tmp_path, zmq.curve_keypair()[1])) as stranger,
        door(tmp_path, zmq.curve_keypair()[0], stranger) as daemon,
    ):
        until(lambda: "serves another site" in daemon.log)
