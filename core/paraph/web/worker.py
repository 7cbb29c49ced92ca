"""A blocking client on a thread of its own, for the event loop to await."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, TypeVar

from paraph.client import Client, OnEvent
from paraph.messages.client import Event, Prompt

Role = TypeVar("Role", bound=Client)
Answer = TypeVar("Answer")


class Worker(Generic[Role]):
    def __init__(self, client: Role) -> None:
        self._client = client
        self._thread = ThreadPoolExecutor(max_workers=1)
        self._cancelled = False

    def ask(self, request: Callable[[Role], Answer]) -> asyncio.Future[Answer]:
        return asyncio.get_running_loop().run_in_executor(self._thread, request, self._client)

    def use_pad(
        self, request: Callable[[Role, OnEvent], Answer], on_event: OnEvent
    ) -> asyncio.Future[Answer]:
        """`on_event` runs on the event loop, in order, and always before the answer."""
        loop = asyncio.get_running_loop()
        self._cancelled = False

        def pass_on(event: Event) -> None:
            # The client drops a cancellation that comes before it has sent the request.
            if self._cancelled and isinstance(event, Prompt):
                self._client.cancel()
            loop.call_soon_threadsafe(on_event, event)

        return self.ask(lambda client: request(client, pass_on))

    def cancel(self) -> None:
        self._cancelled = True
        self._client.cancel()

    def clear(self) -> None:
        self._client.clear()

    async def close(self) -> None:
        self.cancel()
        await self.ask(Client.close)
        self._thread.shutdown()
