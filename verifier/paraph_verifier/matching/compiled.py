"""The one way in which kernels are compiled."""

import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered, so that they vectorise; infinity and NaN keep their meaning.
REORDER = {"reassoc", "contract", "nsz", "arcp"}


def _import_numba() -> Any:
    """numba loads SciPy only to see whether it is there, which costs 0.25 s and 13 MB."""
    hidden = sys.modules.setdefault("scipy", cast(Any, None)) is None
    try:
        import_module("numba.np.arraymath")
    finally:
        if hidden:
            sys.modules.pop("scipy", None)
    return import_module("numba")


numba = _import_numba()


def kernel(function: Function) -> Function:
    """Compile on first call, cache on disk, and let other threads run meanwhile."""
    options: dict[str, Any] = {"nogil": True, "fastmath": REORDER, "error_model": "numpy"}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # no folder that this user can write
        return cast(Function, numba.njit(**options)(function))
