"""Real Paraph processes and a simulated pad under one folder, for the demo and for tests."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from paraph.admin import Admin
from paraph.client import Client, OnEvent
from paraph.errors import Fault
from paraph.messages.client import Event, Prompt, Status
from paraph.places import Places
from paraph.settings import load_settings
from paraph.signature import Signature
from paraph_tools.simulated.pad import SimulatedPad

PAD_NAME = "simulated"
START_LIMIT_S = 300.0  # a first start compiles the kernels, on however slow a machine


class Sandbox:
    """`settings` is TOML. The sandbox adds its pad, and turns off the search for real ones.

    Where the settings name a site's verifiers, it starts none of its own.
    """

    pad: SimulatedPad

    def __init__(self, home: Path, settings: str = "", *, pad: bool = True) -> None:
        self.home = home
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        self._has_pad = pad
        self._player: threading.Thread | None = None
        self._cleanup = ExitStack()
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.configure(settings)

    def configure(self, settings: str) -> None:
        """Rewrite the settings, which each service reads when it starts."""
        lines = settings.splitlines()
        if "[capture]" not in lines:
            lines.append("[capture]")
        lines.insert(lines.index("[capture]") + 1, "discover = false")
        if self._has_pad:
            lines += ["[[capture.serial]]", f"port = '{self.home}/pad'", f"name = '{PAD_NAME}'"]
        (self.home / "paraph.toml").write_text("\n".join(lines) + "\n")

    def __enter__(self) -> Self:
        with ExitStack() as cleanup:
            if self._has_pad:
                self.pad = cleanup.enter_context(SimulatedPad(self.home / "pad"))
                cleanup.callback(self.stop_signing)
            cleanup.callback(self._stop_all)
            if self._has_pad:
                self.start("capture", wait=False)
            if not load_settings(Places.find(self.home)).site.verifiers:
                self.start("serve")
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def client(self) -> Client:
        return self._cleanup.enter_context(Client(self.home))

    def admin(self) -> Admin:
        return self._cleanup.enter_context(Admin(self.home))

    def start(self, name: str, *, wait: bool = True) -> None:
        """Start a service. With a verifier running, wait until it and the pad are ready."""
        with (self.home / f"{name}.log").open("ab") as log:
            self.processes[name] = subprocess.Popen(
                [sys.executable, "-m", "paraph_cli", name],
                env={**os.environ, "PARAPH_HOME": str(self.home)},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        if wait and name != "terminal" and "serve" in self.processes:
            self.wait_for(lambda status: bool(status.pads) or "capture" not in self.processes)

    def kill(self, name: str) -> None:
        process = self.processes.pop(name)
        process.kill()
        process.wait()

    def stop(self, name: str) -> None:
        self.processes[name].terminate()
        with suppress(subprocess.TimeoutExpired):
            self.processes[name].wait(10)
        self.kill(name)

    def log(self, name: str) -> str:
        return (self.home / f"{name}.log").read_text()

    def wait_for(self, condition: Callable[[Status], bool]) -> None:
        deadline = time.monotonic() + START_LIMIT_S
        with Client(self.home) as client:
            while time.monotonic() < deadline:
                with suppress(Fault):
                    if condition(client.status()):
                        return
                for name, process in self.processes.items():
                    if process.poll() is not None:
                        raise Fault(f"`paraph {name}` stopped:\n{self.log(name)}")
                time.sleep(0.02)
        raise Fault(f"the services were not ready after {START_LIMIT_S:.0f} s")

    def signing(self, *signatures: Signature) -> OnEvent:
        """An `on_event` that plays the next signature on the pad at each prompt."""
        waiting = list(signatures)

        def on_event(event: Event) -> None:
            if isinstance(event, Prompt) and waiting:
                self.stop_signing()
                self._player = threading.Thread(target=self.pad.play, args=(waiting.pop(0),))
                self._player.start()

        return on_event

    def finish_signing(self) -> None:
        """An accept may come before the last stroke."""
        if self._player:
            self._player.join()

    def stop_signing(self) -> None:
        while self._player and self._player.is_alive():
            self.pad.stop()
            self._player.join(0.05)

    def _stop_all(self) -> None:
        for name in list(self.processes):
            self.stop(name)
