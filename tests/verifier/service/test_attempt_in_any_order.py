"""Whatever the order of ink, buttons, unplugging and kills, the lockout and the trail hold."""

import itertools
from contextlib import ExitStack

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from paraph.messages import pad as p
from paraph.messages.base import PadInfo, Refusal, Role
from paraph.messages.client import Cancel, Claim, Clear, FinishSignature, Result
from paraph_tools.simulated.sandbox import Sandbox
from tests.commands import until
from tests.inks import confident, near_miss, opening, with_dots
from tests.peers import NO_RATE_LIMIT, Wire, enroll, manual_pad, stranger

ALLOWED = 3
TIMEOUT_S = 6.0
SETTINGS = f"[verifier]\n{NO_RATE_LIMIT}\n[verifier.lockout]\nlock_after = {ALLOWED}"
DOORS = st.sampled_from([0, 1])
NUMBERS = itertools.count()


class Entrance(ExitStack):
    """A client and its pad. The pad follows the verifier's orders, as a daemon does."""

    def __init__(self, sandbox, name):
        super().__init__()
        self.name, self.results = name, []
        self.daemon = self.enter_context(manual_pad(sandbox, name))
        self.client = self.enter_context(Wire(sandbox.home, Role.CLIENT))
        self.nonce = self.ink = self.reference = None

    def catch_up(self):
        for wire in (self.client, self.daemon, self.client):
            wire.flush()
            for message in wire.skipped:
                self._hear(message)

    def _hear(self, message):
        if isinstance(message, p.Arm):
            self.nonce, self.ink = message.nonce, None
            self.daemon.send(p.Armed(message.nonce))
        elif isinstance(message, p.Finish):
            self.complete()
        elif isinstance(message, Result):
            self.results.append((self.reference, message))
            self.reference = None
        else:
            assert not isinstance(message, Refusal)

    def write(self, ink):
        if self.nonce:
            self.ink = ink
            self.daemon.send(p.Lifted(self.nonce, ink, 1e5))

    def complete(self):
        if self.nonce and self.ink:
            self.daemon.send(p.Signed(self.nonce, self.ink, 1e5))
            self.nonce = self.ink = None

    def wait_for_the_end(self):
        until(lambda: self.catch_up() or not self.reference)


class Doors(RuleBasedStateMachine):
    def __init__(self, sandbox, admin):
        super().__init__()
        self.sandbox, self.admin = sandbox, admin
        self.user = enroll(admin, f"user {next(NUMBERS)}").user
        self.owners = itertools.count()
        self.accepted, self.may_kill, self.seen = [], True, (0, 0)
        self._open()

    def _open(self):
        self.doors = [Entrance(self.sandbox, f"{self.user} {n}") for n in range(2)]

    def _close(self):
        for door in self.doors:
            self.accepted += [reference for reference, result in door.results if result.accepted]
            door.close()

    def _claimed(self, at):
        door = self.doors[at]
        if not door.reference:
            door.complete()
            door.reference, door.nonce = str(next(NUMBERS)), None
            door.client.send(Claim(self.user, door.name, TIMEOUT_S, door.reference))
            until(lambda: door.catch_up() or door.nonce or not door.reference)
        return door

    @rule(at=DOORS, kind=st.sampled_from(["forged", "forged", "near", "short", "own"]))
    def write_and_lift(self, at, kind):
        inks = {
            "forged": lambda: with_dots(stranger(), 60),
            "near": lambda: near_miss(5),
            "short": lambda: opening(stranger(), 0.1),
            "own": lambda: confident(next(self.owners) % 4),
        }
        self._claimed(at).write(inks[kind]())

    @rule(at=DOORS)
    def add_a_dot(self, at):
        if ink := self.doors[at].ink:
            self.doors[at].write(with_dots(ink))

    @rule(at=DOORS)
    def pause(self, at):
        self.doors[at].complete()

    @rule(at=DOORS, button=st.sampled_from([FinishSignature(), Clear(), Cancel()]))
    def press(self, at, button):
        self.doors[at].client.send(button)

    @rule(at=DOORS)
    def unplug_and_plug_in(self, at):
        door = self.doors[at]
        for pads in ((), (PadInfo(door.name),)):
            door.daemon.send(p.Pads(pads))
        door.wait_for_the_end()

    @precondition(lambda self: self.may_kill and any(door.ink for door in self.doors))
    @rule()
    def kill_the_verifier(self):
        self.may_kill = False
        self.sandbox.kill("serve")
        self._close()
        self.sandbox.start("serve")
        self._open()

    @invariant()
    def only_an_accept_lowers_the_count(self):
        for door in self.doors:
            door.catch_up()
        accepts, failures = self._accepts(), self.admin.user(self.user).failures
        assert failures <= ALLOWED
        if self._accepts() == accepts:
            assert (accepts, failures) >= self.seen
            self.seen = (accepts, failures)

    def _accepts(self):
        return len(list(self.admin.audit(user=self.user, outcome="accept")))

    def teardown(self):
        for number, door in enumerate(self.doors):
            if number:  # the other attempt is abandoned, and has to end by itself
                door.client.send(Cancel())
            door.wait_for_the_end()
        self._close()
        judged = [record for record in self.admin.audit(user=self.user) if record.score is not None]
        assert set(self.accepted) <= {r.reference for r in judged if r.outcome == "accept"}
        # A try is recorded when it ends, so one that the other door had open may follow an accept.
        room = ALLOWED
        for record in judged:
            room -= 1
            assert room >= 0
            if record.outcome == "accept":
                room = ALLOWED + 1


def test_no_order_of_events_gains_a_try_or_loses_a_record(tmp_path):
    with Sandbox(tmp_path, SETTINGS, pad=False) as sandbox:
        admin = sandbox.admin()
        brief = settings(max_examples=12, stateful_step_count=30, phases=["generate"])
        run_state_machine_as_test(lambda: Doors(sandbox, admin), settings=brief)
        assert list(admin.audit(outcome="accept")), "the runs must reach both ends"
        assert list(admin.audit(outcome="locked"))
        assert admin.check_audit().intact
