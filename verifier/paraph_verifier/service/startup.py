"""Starting the verifier: nothing listens until the store opens and the kernels are compiled."""

import asyncio
import ctypes
import gc
import os
from contextlib import suppress

from paraph.errors import Fault
from paraph.places import Places
from paraph.settings.verifier import VerifierSettings
from paraph_verifier.matching.matcher import Matcher
from paraph_verifier.service.server import Server
from paraph_verifier.store.store import open_store, sole_use

_M_ARENA_MAX = -8


def serve(places: Places, settings: VerifierSettings) -> None:
    os.umask(0o077)
    # glibc would keep a heap for each thread, which grows the process by some 25 MB.
    _ask_glibc("mallopt", _M_ARENA_MAX, 1)
    places.state.mkdir(parents=True, exist_ok=True)
    model = places.config / settings.model if settings.model else None
    matcher = Matcher(settings.method, model, settings.strictness)
    with (
        sole_use(places.state, f"another verifier, or a restore, is using {places.state}"),
        open_store(places, settings, create=True) as store,
    ):
        matcher.warm_up()
        server = Server(places, settings, store, matcher)
        # A full collection over all that numba has loaded would stall a decision.
        gc.freeze()
        _ask_glibc("malloc_trim", 0)
        asyncio.run(server.run())
        with suppress(Fault), store.writing():
            pass  # saves the store's clock


def _ask_glibc(name: str, *arguments: int) -> None:
    if function := getattr(ctypes.CDLL(None), name, None):
        function(*arguments)
