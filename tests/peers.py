"""Peers that speak the verifier's protocol over real sockets, without a pen's waiting."""

import queue
import random
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache

import msgspec
import zmq

from paraph.link import Change, open_links
from paraph.messages import pad as m
from paraph.messages.admin import ToAdmin
from paraph.messages.base import PadInfo, Role
from paraph.messages.client import Claim, Prompt
from paraph.places import Places
from paraph.settings import load_settings
from paraph_tools.synthetic import Writer
from paraph_verifier.service.attempt import LEAST_TIME_TO_SIGN_S

NO_RATE_LIMIT = "attempts_per_pad_per_minute = 1000000000"


@cache
def genuine(number, writer=1):
    """Synthetic. Numbers 0 to 4 are the references."""
    return Writer(writer).genuine(number)


def references(writer=1):
    return [genuine(number, writer) for number in range(5)]


def stranger(number=0):
    return genuine(number, writer=2)


def enroll(admin, user, writer=1, **options):
    return admin.enroll(user, references(writer), consent="signed form", **options)


@contextmanager
def in_background(work, *arguments, **options):
    with ThreadPoolExecutor(1) as pool:
        yield pool.submit(work, *arguments, **options)


def free_ports():
    """The first of three free ports in a row, below those that the kernel hands out."""
    while True:
        first = random.SystemRandom().randrange(10_000, 32_000)
        try:
            for port in range(first, first + 3):
                socket.create_server(("127.0.0.1", port)).close()
        except OSError:
            continue
        return first


class Wire:
    """One raw connection, which sends whatever it is given."""

    def __init__(self, home, role):
        self.socket = zmq.Context.instance().socket(zmq.DEALER)
        self.socket.linger = 0
        self.socket.connect(Places.find(home).endpoint(role))
        self._decoder = msgspec.msgpack.Decoder(m.ToPad if role is Role.PAD else ToAdmin)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def send(self, message):
        self.socket.send(message if isinstance(message, bytes) else msgspec.msgpack.encode(message))

    def flush(self):
        """Returns once the verifier has read all that was sent."""
        self.send(b"")
        self.expect(m.Refusal)

    def expect(self, kind):
        """The next message of this kind. `skipped` holds those before it."""
        self.skipped = []
        while self.socket.poll(60_000):
            message = self._decoder.decode(self.socket.recv())
            if isinstance(message, kind):
                return message
            self.skipped.append(message)
        raise AssertionError(f"no {kind} came, only {self.skipped}")


class QuickPad:
    """Answers each arming at once with the next of `signatures`, and else stays armed."""

    def __init__(self, home, name="quick"):
        self.name = name
        self.signatures = queue.SimpleQueue()
        self.refusals = []
        self.before_sending = lambda: None
        places = Places.find(home)
        self._links = open_links(Role.PAD, m.ToPad, places, load_settings(places).site)
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._thread.join()
        for link in self._links:
            link.close()

    def verify(self, client, user, signature, *more, **options):
        for each in (signature, *more):
            self.signatures.put(each)
        # With so little time, a near miss is rejected and not asked for once more.
        options.setdefault("timeout_s", None if more else LEAST_TIME_TO_SIGN_S)
        try:
            return client.verify(user, pad=self.name, **options)
        finally:
            self.signatures = queue.SimpleQueue()

    def _run(self):
        sockets = [(part, zmq.POLLIN) for link in self._links for part in link.sockets]
        while not self._stop.is_set():
            zmq.zmq_poll(sockets, 100)
            for link in self._links:
                for message in link.receive():
                    self._answer(link, message)

    def _answer(self, link, message):
        if message is Change.CONNECTED:
            link.send(m.Pads((PadInfo(self.name),)))
        elif message is Change.REFUSED or isinstance(message, m.Refusal):
            self.refusals.append(message)
        elif isinstance(message, m.Arm):
            link.send(m.Armed(message.nonce))
            if not self.signatures.empty():
                signed = m.Signed(message.nonce, self.signatures.get(), 0)
                self.before_sending()
                link.send(signed)


@contextmanager
def quick_pad(sandbox, name="quick"):
    with QuickPad(sandbox.home, name) as pad:
        wait_for_pad(sandbox, name)
        yield pad


def wait_for_pad(sandbox, name="quick"):
    sandbox.wait_for(lambda status: name in [pad.name for pad in status.pads])


@contextmanager
def manual_pad(sandbox, name="manual"):
    """A pad whose every message the test sends."""
    with Wire(sandbox.home, Role.PAD) as wire:
        wire.send(m.Pads((PadInfo(name),)))
        wire.flush()
        wait_for_pad(sandbox, name)
        yield wire


def arm(door, daemon, user, **options):
    door.send(Claim(user, "manual", **options))
    return answer_arming(door, daemon)[0]


def answer_arming(door, daemon):
    """The nonce, and the prompt that the client gets."""
    nonce = daemon.expect(m.Arm).nonce
    daemon.send(m.Armed(nonce))
    return nonce, door.expect(Prompt)
