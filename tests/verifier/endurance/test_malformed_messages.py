"""Malformed messages on every socket cause no crash and no accept."""

import os
import random
from contextlib import ExitStack

import msgspec

from paraph.messages import admin as a
from paraph.messages import client as c
from paraph.messages import pad as p
from paraph.messages.base import PadInfo, Refusal, Role, encode
from paraph.scan import Scan
from paraph.signature import Signature
from paraph_tools.simulated.sandbox import Sandbox
from tests.peers import NO_RATE_LIMIT, Wire, enroll, genuine, quick_pad, stranger

ODD_VALUES = [
    *(None, True, -1, 0, 2**63, 2**64 - 1, 1e308, 5e-324, float("nan"), float("inf")),
    *("", "\0", "x" * 600, "ada", b"", b"\xff" * 16, [], [[]], {}, {"type": "Claim"}),
    msgspec.msgpack.Ext(7, b"x"),
]
NESTED = [b"\x91" * 4000, b"\x81\xa1k" * 1300, b"\xdd\xff\xff\xff\xff", b"\xdb\xff\xff\xff\xff"]
MARKER = encode(Refusal("marker", ""))  # no socket takes it, and its refusal names it
BATCH = 8


def seeds(role, nonce):
    ink = Signature.from_strokes([stranger().strokes()[0][:60]])
    asks = [c.Claim("bo", "fuzzed", 0.01, "ref", True), c.Cancel(), c.Clear(), c.GetStatus()]
    if role is Role.PAD:
        pads = p.Pads((PadInfo("fuzzed"), PadInfo("spare")))
        return [pads, p.Signed(nonce, ink, 0.01), p.PadInk(nonce, ((0, 0, True),)), p.Armed(nonce)]
    if role is Role.CLIENT:
        return [*asks, a.Submit("ada", ink)]
    return [
        *asks,
        *(a.Submit("bo", ink), a.Submit("bo", Scan(8, 8, bytes(64), 300)), a.Unlock("bo")),
        *(a.Enroll("cy", "form", (ink,) * 3, timeout_s=0.01, pad="none"), a.ShowUser("bo")),
        *(a.ReadAudit("bo", since=0, after=0, limit=1), a.ListUsers(), a.ShowReview("00")),
        *(a.CloseReview("00", "accept"), a.IssueKey("k", Role.PAD, "0" * 40), a.RevokeKey("k")),
    ]


def edited(value, chance):
    """The same structure with one odd value in it."""
    if isinstance(value, dict | list) and value and chance.random() < 0.95:
        key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = edited(value[key], chance)
        return value
    return chance.choice(ODD_VALUES)


def malformed(message, chance):
    raw = bytearray(encode(message))
    match chance.randrange(8):
        case 0:
            return chance.choice([chance.randbytes(chance.randrange(200)), *NESTED])
        case 1:
            return bytes(raw[: chance.randrange(len(raw))])
        case 2 | 3:
            raw[chance.randrange(len(raw))] = chance.randrange(256)
            return bytes(raw)
    return msgspec.msgpack.encode(edited(msgspec.msgpack.decode(raw), chance))


def pour(wire, role, nonce, chance):
    """Send a batch, wait until it has all been read, and return the newest nonce."""
    for _ in range(BATCH):
        wire.send(malformed(chance.choice(seeds(role, nonce)), chance))
    wire.socket.send_multipart([b"two", b"frames"])
    wire.send(MARKER)
    while True:
        answer = wire.expect(object)
        assert not (isinstance(answer, c.Result) and answer.accepted)
        nonce = answer.nonce if isinstance(answer, p.Arm) else nonce
        if isinstance(answer, Refusal) and "'Refusal'" in answer.message:
            return nonce


def test_malformed_messages_on_all_sockets(tmp_path, length):
    chance, count, nonce = random.Random(9), length(3000, 100_000), os.urandom(16)
    settings = f"[verifier]\n{NO_RATE_LIMIT}\ntimeout_s = 1"
    with Sandbox(tmp_path, settings, pad=False) as sandbox, ExitStack() as stack:
        admin = sandbox.admin()
        enroll(admin, "ada")
        enroll(admin, "bo")
        wires = {role: stack.enter_context(Wire(tmp_path, role)) for role in Role}
        for _ in range(count // (BATCH * len(wires)) + 1):
            wires[Role.PAD].send(p.Pads((PadInfo("fuzzed"),)))
            # Keeps an attempt open, so that malformed signatures carry a live nonce.
            wires[Role.CLIENT].send(c.Claim("bo", "fuzzed", 0.05))
            for role, wire in wires.items():
                nonce = pour(wire, role, nonce, chance)
            admin.unlock("bo")
        assert not list(admin.audit(outcome="accept"))
        assert admin.check_audit().intact
        with quick_pad(sandbox) as pad:
            assert pad.verify(admin, "ada", genuine(5), timeout_s=60).accepted
        assert "Traceback" not in sandbox.log("serve")
    print(f"\n{count} malformed messages; no crash and no accept")
