"""Threads for the store and the matcher, so that the sockets are never left waiting."""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, TypeVarTuple

from paraph.errors import Fault
from paraph_verifier.store.sealing import MustRestart

Arguments = TypeVarTuple("Arguments")
Answer = TypeVar("Answer")


class Workers:
    """Doors have threads of their own, which no import or audit check can fill.

    A door waits `step_s` at most for any step, although a stalled thread may go on.
    """

    def __init__(self, step_s: float, on_must_restart: Callable[[MustRestart], None]) -> None:
        self.step_s = step_s
        self.store_has_failed = False
        self._door_threads = ThreadPoolExecutor(4, "door")
        self._gate_thread = ThreadPoolExecutor(1, "gate")
        self._admin_threads = ThreadPoolExecutor(3, "admin")
        self._on_must_restart = on_must_restart
        self._tasks: set[asyncio.Task[None]] = set()

    async def run_door(
        self, work: Callable[[*Arguments], Answer], *arguments: *Arguments
    ) -> Answer:
        return await self._run_in_time(self._door_threads, work, *arguments)

    async def run_gate(
        self, work: Callable[[*Arguments], Answer], *arguments: *Arguments
    ) -> Answer:
        """For handshakes, which anyone who reaches the port can start."""
        return await self._run_in_time(self._gate_thread, work, *arguments)

    async def _run_in_time(
        self, pool: ThreadPoolExecutor, work: Callable[[*Arguments], Answer], *arguments: *Arguments
    ) -> Answer:
        try:
            async with asyncio.timeout(self.step_s):
                return await self._run(pool, work, *arguments)
        except TimeoutError:
            self.store_has_failed = True
            raise Fault(
                f"the verifier or its store did not answer within {self.step_s:g} s; try again"
            ) from None
        except Fault:
            self.store_has_failed = True
            raise

    async def run_admin(
        self, work: Callable[[*Arguments], Answer], *arguments: *Arguments
    ) -> Answer:
        return await self._run(self._admin_threads, work, *arguments)

    async def _run(
        self, pool: ThreadPoolExecutor, work: Callable[[*Arguments], Answer], *arguments: *Arguments
    ) -> Answer:
        try:
            return await asyncio.get_running_loop().run_in_executor(pool, work, *arguments)
        except MustRestart as fault:
            self._on_must_restart(fault)
            raise

    def spawn(self, coroutine: Coroutine[Any, Any, None]) -> None:
        # The loop holds its tasks only weakly.
        task = asyncio.create_task(coroutine)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def finish(self) -> None:
        for task in self._tasks:
            task.cancel()
        for pool in (self._door_threads, self._gate_thread, self._admin_threads):
            pool.shutdown(cancel_futures=True)
