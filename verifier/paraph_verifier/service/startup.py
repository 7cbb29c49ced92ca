"""Starting the verifier: nothing listens until the store opens and the kernels are compiled."""

import asyncio
import gc
import os
from contextlib import suppress

from paraph.errors import Fault
from paraph.places import Places
from paraph.settings.verifier import VerifierSettings
from paraph_verifier.matching.matcher import Matcher
from paraph_verifier.service.server import Server
from paraph_verifier.store.store import open_store, sole_use


def serve(places: Places, settings: VerifierSettings) -> None:
    os.umask(0o077)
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
        asyncio.run(server.run())
        with suppress(Fault), store.writing():
            pass  # saves the store's clock
