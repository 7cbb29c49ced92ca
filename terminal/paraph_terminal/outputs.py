"""The relay, which an accept pulses, and the hook, which runs a command."""

import asyncio
import logging
import os
import shutil
import signal
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

import msgspec

from paraph.errors import Fault, InputError
from paraph.settings.terminal import HookSettings, RelaySettings
from paraph_terminal import relay
from paraph_terminal.notices import Notice

MAX_RUNNING_HOOKS = 16
# These speak to systemd for the terminal, or lead to its keys.
_PRIVATE_VARIABLES = ("CREDENTIALS_DIRECTORY", "NOTIFY_SOCKET", "WATCHDOG_", "LISTEN_")

log = logging.getLogger(__name__)


class Relay:
    def __init__(self, keeper: Process) -> None:
        assert keeper.stdin
        assert keeper.stdout
        self._orders, self._reports = keeper.stdin, keeper.stdout

    def hear(self, notice: Notice) -> None:
        if notice.event == "accept":
            self._orders.write(relay.order())

    async def report(self) -> None:
        """Returns once the keeper is ready. Called again, it waits for the keeper to fail."""
        if (line := await self._reports.readline()) != relay.READY:
            raise Fault(line.decode().strip() or "the process that held the relay has died")

    def release(self) -> None:
        self._orders.close()


@asynccontextmanager
async def open_relay(settings: RelaySettings) -> AsyncIterator[Relay]:
    # In a session of its own, the keeper is not frozen with us by Ctrl-Z.
    keeper = await asyncio.create_subprocess_exec(
        *relay.keeper_command(settings), stdin=PIPE, stdout=PIPE, start_new_session=True
    )
    door = Relay(keeper)
    try:
        await door.report()
        yield door
    finally:
        door.release()
        if await keeper.wait() != 0:
            relay.lock(settings)


class Hook:
    def __init__(self, settings: HookSettings, on_failure: Callable[[], None]) -> None:
        if not shutil.which(settings.command[0]):
            raise InputError(
                f"the hook's program {settings.command[0]!r} is missing or not executable; "
                "[terminal.hook] command is a list of the program and each argument"
            )
        self._settings = settings
        self._on_failure = on_failure
        self._running: set[asyncio.Task[None]] = set()

    def hear(self, notice: Notice) -> None:
        if notice.event not in self._settings.events:
            return
        if len(self._running) >= MAX_RUNNING_HOOKS:
            self._fail(f"was skipped, as {MAX_RUNNING_HOOKS} are still running")
            return
        task = asyncio.create_task(self._run(msgspec.json.encode(notice) + b"\n"))
        self._running.add(task)
        task.add_done_callback(self._running.discard)

    async def finish(self) -> None:
        await asyncio.gather(*self._running)

    async def _run(self, event: bytes) -> None:
        environment = {k: v for k, v in os.environ.items() if not k.startswith(_PRIVATE_VARIABLES)}
        try:
            process = await asyncio.create_subprocess_exec(
                *self._settings.command,
                stdin=PIPE,
                stdout=DEVNULL,
                env=environment,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            self._fail(f"could not start: {error}")
            return
        try:
            await asyncio.wait_for(process.communicate(event), self._settings.timeout_s)
        except TimeoutError:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            await process.wait()
            self._fail(f"was killed after {self._settings.timeout_s:g} s")
        else:
            if process.returncode:
                self._fail(f"ended with status {process.returncode}")

    def _fail(self, how: str) -> None:
        log.error("the hook %s", how)
        self._on_failure()
