"""Calling an asynchronous client from a program that waits."""

import asyncio
import threading
import weakref
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from contextlib import suppress
from functools import partial, wraps
from queue import SimpleQueue
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar

from paraph.channel import now_s

HELD_UP_S = 4.0

Wrapped = TypeVar("Wrapped")
Answer = TypeVar("Answer")
Arguments = ParamSpec("Arguments")
Close = Callable[[], Coroutine[Any, Any, None]]


class Blocking(Generic[Wrapped]):
    """The event loop has a thread of its own, since the caller's may run one already."""

    def __init__(self, wrapped: Wrapped, close: Close) -> None:
        self.wrapped = wrapped
        self._loop = loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=_serve, args=(loop, close), daemon=True)
        self._thread.start()
        self._stop = weakref.finalize(self, loop.call_soon_threadsafe, loop.stop)
        self._stop.atexit = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._stop()
        self._thread.join()

    def wait_for(
        self,
        call: Callable[..., Coroutine[Any, Any, Answer]],
        if_held_up: Callable[[Answer], Answer] | None = None,
        **options: Any,
    ) -> Answer:
        """`on_event`, if it is among the options, runs in the caller's thread.

        An answer that it has kept waiting for long goes through `if_held_up`.
        """
        news: SimpleQueue[Any] = SimpleQueue()
        if on_event := options.get("on_event"):
            options["on_event"] = news.put
        future = asyncio.run_coroutine_threadsafe(call(**options), self._loop)
        future.add_done_callback(lambda _: news.put(now_s()))
        try:
            while not isinstance(event := news.get(), float):
                assert on_event
                on_event(event)
            is_held_up = now_s() - event > HELD_UP_S
            return if_held_up(future.result()) if if_held_up and is_held_up else future.result()
        finally:
            future.cancel()

    def each(self, items: AsyncIterator[Answer]) -> Iterator[Answer]:
        async def following() -> Answer:
            return await anext(items)

        with suppress(StopAsyncIteration):
            while True:
                yield self.wait_for(following)


def blocking(
    method: Callable[Concatenate[Any, Arguments], Coroutine[Any, Any, Answer]],
    if_held_up: Callable[[Answer], Answer] | None = None,
) -> Callable[Concatenate[Blocking[Any], Arguments], Answer]:
    @wraps(method)
    def call(self: Blocking[Any], /, *arguments: Any, **options: Any) -> Answer:
        return self.wait_for(partial(method, self.wrapped, *arguments), if_held_up, **options)

    return call


def _serve(loop: asyncio.AbstractEventLoop, close: Close) -> None:
    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        runner.get_loop().run_forever()
        for task in asyncio.all_tasks(loop):
            task.cancel()
        runner.run(close())
