"""The desk's two connections to the verifier: one for the pad, one for all else."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Self, TypeVar

from starlette.requests import Request

from paraph.admin import AsyncAdmin
from paraph.client import OnEvent
from paraph.errors import InputError
from paraph.messages.client import Event, Ink
from paraph.web.exchange import Problem
from paraph.web.feed import Feed
from paraph_desk.session import DeskAccess

SIGNING_TIME_S = 120  # for each signature; people at a desk ask questions
NOBODY_SIGNS: dict[str, object] = {"prompt": None}

Answer = TypeVar("Answer")


class Desk:
    def __init__(
        self, session: DeskAccess, pad: str | None = None, home: Path | None = None
    ) -> None:
        self.session = session
        self.pad = pad
        self.feed = Feed(NOBODY_SIGNS)
        self.signer = AsyncAdmin(home)
        self.admin = AsyncAdmin(home)
        self.is_pad_taken = False

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.session.end()
        self.feed.close()
        self.signer.cancel()
        await asyncio.gather(self.signer.aclose(), self.admin.aclose())

    async def use_pad(
        self, page: Request, title: str, work: Callable[[AsyncAdmin, OnEvent], Awaitable[Answer]]
    ) -> Answer:
        """Run `work`, while the page shows its prompts and ink under `title`."""
        if self.is_pad_taken:
            raise Problem(409, "busy", "the pad is taking another signature")
        # Once the page has gone, the next signature on the pad may be anyone's.
        gone = asyncio.ensure_future(page.receive())
        gone.add_done_callback(lambda _: None if gone.cancelled() else self.signer.cancel())

        def on_event(event: Event) -> None:
            self.session.touch()
            if gone.done():
                self.signer.cancel()
            elif isinstance(event, Ink):
                self.feed.draw(event.points)
            else:
                self.feed.show({"title": title, "prompt": event})

        self.is_pad_taken, ending = True, "was cut off by a fault. Check whether it was saved"
        try:
            answer = await work(self.signer, on_event)
        except InputError:
            ending = "did not finish. Nothing was saved"
            raise
        else:
            ending = "is complete"
            return answer
        finally:
            gone.cancel()
            self.is_pad_taken = False
            self.feed.show(NOBODY_SIGNS | {"ended": f"{title} {ending}."})
