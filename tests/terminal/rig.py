"""A running `paraph terminal`, with stand-ins for its badge reader and GPIO chip."""

import json
import os
import struct
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest.mock import patch

import httpx
from evdev import ecodes

from paraph.messages.sales import Scope
from paraph.places import Places
from paraph_terminal.keys import load_keys
from tests.commands import until
from tests.peers import NO_RATE_LIMIT, free_ports

STANDINS = str(Path(__file__).parent / "standins")
VERIFIER = f"""
[verifier]
{NO_RATE_LIMIT}
timeout_s = 120
[verifier.lockout]
delay_after = 2
first_delay_s = 600
"""
READER = "Acme Badge Reader"


def standins():
    return patch.dict(os.environ, PYTHONPATH=STANDINS)


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


def refusal(response):
    return response.status_code, response.json().get("error")


def stated(report):
    return json.loads(report["receipt"]["payload"])


class Reader:
    def __init__(self, home):
        self.path = home / "dev" / READER
        self.path.parent.mkdir(exist_ok=True)
        self.plug()

    def plug(self):
        os.mkfifo(self.path)
        self._pipe = os.open(self.path, os.O_RDWR)

    def unplug(self):
        self.path.unlink()
        os.close(self._pipe)

    def present(self, badge):
        keys = [ecodes.ecodes[f"KEY_{name}"] for name in [*badge.upper(), "ENTER"]]
        now = int(time.time())
        events = [(now, 0, ecodes.EV_KEY, key, value) for key in keys for value in (1, 0)]
        os.write(self._pipe, b"".join(struct.pack("llHHi", *event) for event in events))


class Chip:
    def __init__(self, home):
        self.path = home / "gpiochip"
        self.path.write_text("")

    def changes(self):
        """Each as its time, the process that made it, and the level."""
        lines = self.path.read_text().split("\n")[:-1]
        return [(float(when), int(pid), int(level)) for when, pid, level in map(str.split, lines)]

    def levels(self):
        return [level for _, _, level in self.changes()]


class Door:
    """`terminal` holds keys of the `[terminal]` table, and any tables after it."""

    def __init__(self, sandbox, terminal="", others=VERIFIER):
        self.sandbox = sandbox
        self.port = free_ports()
        self.url = f"http://127.0.0.1:{self.port}"
        sandbox.configure(f"{others}\n[terminal]\nport = {self.port}\n{terminal}")
        self.keys = load_keys(Places.find(sandbox.home))
        self.http = httpx.Client(
            base_url=self.url, headers=bearer(self.keys.api), timeout=120, trust_env=False
        )

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.http.close()
        if "terminal" in self.sandbox.processes:
            self.sandbox.stop("terminal")
        assert "Traceback" not in self.sandbox.log("terminal")

    def start(self):
        with standins():
            self.sandbox.start("terminal")
        self.process = self.sandbox.processes["terminal"]
        until(lambda: self.health().get("ok"), 120)

    def health(self):
        assert self.process.poll() is None, self.sandbox.log("terminal")
        with suppress(httpx.TransportError):
            return self.http.get("/health").json()
        return {}

    def metric(self, name):
        lines = self.http.get("/metrics").text.splitlines()
        return next(float(n.split()[-1]) for n in lines if n.startswith(f"paraph_terminal_{name} "))

    def ask(self, user, reference, wait=0, **more):
        body = {"id": user, "reference": reference, **more}
        return self.http.post("/v1/attempts", json=body, params={"wait": wait})

    def till(self, name, *scopes):
        """The headers of a new till."""
        return bearer(self.sandbox.admin().add_till(name, [*map(Scope, scopes or Scope)]))

    def sell(self, till, reference, path="/v1/attempts", wait=60, **fields):
        body = {"reference": reference, **fields}
        return self.http.post(path, json=body, params={"wait": wait}, headers=till)

    def restart(self):
        self.sandbox.kill("terminal")
        self.start()

    def screen(self):
        with self.http.stream("GET", "/feed", headers=bearer(self.keys.page)) as response:
            return json.loads(next(response.iter_lines()))["view"]

    @contextmanager
    def screens(self):
        """An iterator over the views that the page is sent from now on."""
        with self.http.stream("GET", "/feed", headers=bearer(self.keys.page)) as response:
            lines = map(json.loads, response.iter_lines())
            next(lines)
            yield (line["view"] for line in lines if "view" in line)
