"""The one way in which kernels are compiled."""

import hashlib
import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import serialize

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered, so that they vectorise; infinity and NaN keep their meaning.
REORDER = {"reassoc", "contract", "nsz", "arcp"}
_DIGEST_BYTES = 32


def kernel(function: Function) -> Function:
    """Compile on first call, cache on disk, and let other threads run meanwhile."""
    return _cached(_compiled(function, nogil=True))


def brief_kernel(function: Function) -> Function:
    """For work of a few microseconds, less than a change of thread would cost."""
    return _cached(_compiled(function))


def exact_kernel(function: Function) -> Function:
    """A brief kernel that rounds as it is written, and so alike on every processor."""
    return _cached(_compiled(function, fastmath=False))


def inlined(function: Function) -> Function:
    """A part of other kernels, which costs no call. Python cannot call it."""
    return _compiled(function, forceinline=True, no_cpython_wrapper=True)


def _compiled(function: Function, **options: Any) -> Function:
    usual: dict[str, Any] = {"fastmath": REORDER, "error_model": "numpy", "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(**usual | options)(function))


def _cached(function: Function) -> Function:
    dispatcher: Any = function
    with suppress(RuntimeError):  # no folder that this user can write
        dispatcher.enable_caching()
        cache = dispatcher._cache
        stamp = cache._impl.locator.get_source_stamp()
        cache._cache_file = _CheckedFiles(Path(cache.cache_path, cache._impl.filename_base), stamp)
    return function


class _CheckedFiles:
    """A file for each compiled form of a kernel, under a checksum that also covers its source.

    numba neither flushes its files nor checks them, so after a power cut it would fail on one that
    is empty, and run one that is torn. It has no public way to change that.
    """

    def __init__(self, stem: Path, source_stamp: object) -> None:
        self._stem, self._source = stem, (numba.__version__, source_stamp)

    def load(self, key: object) -> Any:
        with suppress(OSError):
            content = self._path(key).read_bytes()
            if content[:_DIGEST_BYTES] == self._digest(key, content[_DIGEST_BYTES:]):
                return pickle.loads(content[_DIGEST_BYTES:])
        return None

    def save(self, key: object, data: object) -> None:
        content = serialize.dumps(data)
        with suppress(OSError):  # a full disk costs the next start some time, and no more
            self._path(key).write_bytes(self._digest(key, content) + content)

    def _path(self, key: object) -> Path:
        return Path(f"{self._stem}.{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}.nbc")

    def _digest(self, key: object, content: bytes) -> bytes:
        return hashlib.sha256(repr((key, self._source)).encode() + content).digest()
