"""Work on all cores."""

import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import chain, islice
from multiprocessing import get_context, parent_process
from threading import Thread
from typing import Any, TypeVar

from paraph.errors import Fault

Item = TypeVar("Item")
Result = TypeVar("Result")

_work: Callable[[Any], Any]


def core_count() -> int:
    return len(os.sched_getaffinity(0))


def parallel_map(
    work: Callable[[Item], Result], items: Iterable[Item], jobs: int | None = None
) -> Iterator[Result]:
    """`map`, in order, reading only a few items ahead.

    The workers are forked, so `work` may be a closure over large data at no cost. The first
    item is done before that, so that they inherit the kernels that it loaded.
    """
    jobs = jobs or core_count()
    items = iter(items)
    yield from map(work, islice(items, 1))
    ahead = list(islice(items, jobs))
    jobs, items = len(ahead), chain(ahead, items)
    if jobs <= 1:
        yield from map(work, items)
        return
    pool = ProcessPoolExecutor(jobs, get_context("fork"), initializer=_adopt, initargs=(work,))
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(_run, item))
            if len(pending) > 4 * jobs:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenProcessPool:
        raise Fault("a worker was killed, perhaps for lack of memory; try --jobs 1") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _adopt(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_leave_with_parent, daemon=True).start()


def _leave_with_parent() -> None:
    """If the parent is killed, its workers would otherwise wait for work forever."""
    if parent := parent_process():
        parent.join()
        os._exit(1)


def _run(item: Any) -> Any:
    return _work(item)
