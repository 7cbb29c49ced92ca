"""Threads for the store and the matcher, so that the sockets are never left waiting."""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, TypeVarTuple

from paraph_verifier.store.sealing import KeyMissing

Arguments = TypeVarTuple("Arguments")
Answer = TypeVar("Answer")


class Workers:
    """Doors have threads of their own, which no import or audit check can fill."""

    def __init__(self, on_key_missing: Callable[[KeyMissing], None]) -> None:
        self._door_threads = ThreadPoolExecutor(4, "door")
        self._admin_threads = ThreadPoolExecutor(3, "admin")
        self._on_key_missing = on_key_missing
        self._tasks: set[asyncio.Task[None]] = set()

    async def run_door(
        self, work: Callable[[*Arguments], Answer], *arguments: *Arguments
    ) -> Answer:
        return await self._run(self._door_threads, work, *arguments)

    async def run_admin(
        self, work: Callable[[*Arguments], Answer], *arguments: *Arguments
    ) -> Answer:
        return await self._run(self._admin_threads, work, *arguments)

    async def _run(
        self, pool: ThreadPoolExecutor, work: Callable[[*Arguments], Answer], *arguments: *Arguments
    ) -> Answer:
        try:
            return await asyncio.get_running_loop().run_in_executor(pool, work, *arguments)
        except KeyMissing as fault:
            self._on_key_missing(fault)
            raise

    def spawn(self, coroutine: Coroutine[Any, Any, None]) -> None:
        # The loop holds its tasks only weakly.
        task = asyncio.create_task(coroutine)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def finish(self) -> None:
        for pool in (self._door_threads, self._admin_threads):
            pool.shutdown(cancel_futures=True)
