"""A real capture daemon, a simulated pad, and sockets that stand where verifiers do."""

import math
import os
import pickle
import subprocess
import sys
import time
from pathlib import Path

import msgspec
import zmq

from paraph.messages.base import Role, encode
from paraph.messages.pad import Arm, Armed, FromPad, Pads
from paraph.places import Places
from paraph.signature import Point, Signature


def scribble(*strokes_s, pause_s=0.1, period_s=0.01):
    """Synthetic loops from left to right, one stroke for each duration."""
    strokes, tick = [], 0
    for duration_s in strokes_s:
        ticks = range(tick, tick + round(duration_s / period_s))
        strokes.append([_loop_at(each * period_s) for each in ticks])
        tick = ticks.stop + round(pause_s / period_s)
    return Signature.from_strokes(strokes, units_per_mm=1)


def _loop_at(time_s):
    turn = 20 * time_s
    return Point(time_s, turn + 4 * math.cos(turn), 8 * math.sin(turn), 0.5 + math.sin(turn) / 4)


class FakeVerifier:
    """On the socket under `home`, or with a `secret_key` on a free TCP port."""

    def __init__(self, home, secret_key=None):
        self._socket = zmq.Context.instance().socket(zmq.ROUTER)
        if secret_key:
            self._socket.curve_server, self._socket.curve_secretkey = True, secret_key
            self.port = self._socket.bind_to_random_port("tcp://127.0.0.1", max_port=65000)
        else:
            places = Places.find(home)
            places.socket(Role.PAD).parent.mkdir(parents=True, exist_ok=True)
            self._socket.bind(places.endpoint(Role.PAD))
        self._peer = None
        self.heard = []

    def send(self, message):
        self._socket.send_multipart([self._peer, encode(message)])

    def expect(self, kind, condition=lambda message: True, limit_s=60):
        """The next such message. All that came before it is in `heard`."""
        deadline = time.monotonic() + limit_s
        while self._socket.poll(max(deadline - time.monotonic(), 0) * 1000):
            self._peer, frame = self._socket.recv_multipart()
            message = msgspec.msgpack.decode(frame, type=FromPad)
            self.heard.append(message)
            if isinstance(message, kind) and condition(message):
                return message
        raise TimeoutError(f"no {kind} came, only {self.heard}")

    def expect_pads(self, *names):
        return self.expect(Pads, lambda message: {pad.name for pad in message.pads} == set(names))

    def arm(self, pad="simulated", timeout_s=120, **options):
        nonce = os.urandom(16)
        self.send(Arm(pad, nonce, timeout_s, **options))
        self.expect(Armed, lambda message: message.nonce == nonce)
        return nonce

    def close(self):
        self._socket.close(linger=0)


class Daemon:
    """With `machine`, it looks for pads there, and takes that machine's word on suspend."""

    def __init__(self, home, settings="", ports=("simulated",), environment=None, machine=None):
        write_settings(home, settings, ports, discover=bool(machine))
        if machine:
            (machine.root / "devices").write_bytes(pickle.dumps(machine.devices))
        command = ["-c", ON_A_MACHINE, machine.root] if machine else ["-m", "paraph_cli", "capture"]
        self._log = home / "capture.log"
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, *command],
                env={**os.environ, "PARAPH_HOME": str(home), **(environment or {})},
                stderr=log,
            )

    @property
    def log(self):
        return self._log.read_text()

    def open_files(self):
        folder = Path(f"/proc/{self.process.pid}/fd")
        return [os.path.realpath(link) for link in folder.iterdir()]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait()
        assert "Traceback" not in self.log, self.log


ON_A_MACHINE = """
import pickle
import sys
from pathlib import Path
from paraph.places import Places
from paraph.service import start_logging
from paraph.settings import load_settings
from paraph_daemon import service, udev

root, places = Path(sys.argv[1]), Places.find()
devices = pickle.loads((root / "devices").read_bytes())
udev.list_devices = lambda kind, _: devices[kind].values()
service.time_suspended_s = lambda: 3600 * (root / "has-slept").exists()
start_logging()
service.CaptureDaemon(places, load_settings(places)).run()
"""


def write_settings(home, settings="", ports=("simulated",), discover=False):
    lines = ["[capture]", f"discover = {str(discover).lower()}", settings]
    lines += [f'[[capture.serial]]\nport = "{home / port}"' for port in ports]
    (home / "paraph.toml").write_text("\n".join(lines) + "\n")
