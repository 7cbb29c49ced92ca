"""Starts and finds the sales of tills.

The store holds each sale that has ended. The terminal holds the open ones, and for a while those
that have ended here, since a fault may have kept their outcome out of the store.
"""

import asyncio
import time
from collections import OrderedDict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from paraph.channel import Unreachable
from paraph.client import Answer, Refused
from paraph.errors import Fault
from paraph.messages import sales as m
from paraph.messages.base import Message
from paraph.messages.client import Result
from paraph.reasons import Reason
from paraph.scan import Specimen
from paraph.web.exchange import Problem
from paraph_terminal.client import TerminalClient
from paraph_terminal.signing_request import SigningRequest
from paraph_terminal.terminal import STATUS_LIMIT_S, Terminal

MAX_REMEMBERED = 10_000
MAX_SUBMISSIONS = 8  # that wait for the verifier
RECORDED_S = 15 * 60
UNRECORDED_S = 24 * 3600


@dataclass
class _Remembered:
    request: SigningRequest
    keys: set[str]  # those that the verifier has let read it
    started: float = field(default_factory=time.monotonic)


class Sales:
    def __init__(self, terminal: Terminal, home: Path | None = None) -> None:
        self._terminal = terminal
        self._asker, self._submitter = TerminalClient(home), TerminalClient(home)
        self._remembered: OrderedDict[str, _Remembered] = OrderedDict()
        self._submissions: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.gather(*self._submissions)
        await asyncio.gather(self._asker.aclose(), self._submitter.aclose())

    async def ask(self, request: Message, kind: type[Answer]) -> Answer:
        try:
            return await asyncio.wait_for(self._asker.ask(request, kind), STATUS_LIMIT_S)
        except TimeoutError:
            raise Unreachable(Reason.VERIFIER_LOST) from None

    def find_open(self, key: str, reference: str) -> SigningRequest | None:
        """Without the verifier, so that a sale can be cancelled while that stalls."""
        request = self._recall(key, reference)
        return request if request and request.result is None else None

    async def find(self, key: str, reference: str) -> SigningRequest:
        try:
            found = await self.ask(m.FindSale(key, reference), m.FoundSale)
        except Fault as fault:
            return self._recall_unrecorded(key, reference, fault)
        return self._known(key, found) or self._recall_unrecorded(
            key, reference, Refused(Reason.UNKNOWN_REFERENCE)
        )

    async def start(
        self, key: str, sale: m.Sale, specimens: tuple[Specimen, ...] = ()
    ) -> tuple[SigningRequest, bool]:
        """The request, and whether it is new."""
        try:
            found = await self.ask(m.FindSale(key, sale=sale), m.FoundSale)
            request = self._known(key, found)
        except Fault as fault:
            if key.startswith(m.TERMINAL_KEY_PREFIX) and not self._recall(key, sale.reference):
                reason = fault.reason if isinstance(fault, Unreachable) else Reason.FAULT
                request = _ended(sale, Result.of(reason, str(fault)))
                # Not under the sale's own name, so that a repeat finds what the store may hold.
                self._remember(f"unchecked {sale.reference}", key, request)
                return request, True
            request = self._recall_unrecorded(key, sale.reference, fault)
        if request is None:
            return self._begin(found.name, key, sale, specimens), True
        if key.startswith(m.TICKET_PREFIX):
            raise Refused(Reason.TICKET_SPENT)
        if request.sale != sale:
            raise Refused(Reason.REFERENCE_REUSED)
        return request, False

    async def forget_old(self) -> None:
        while True:
            await asyncio.sleep(10)
            for name, remembered in list(self._remembered.items()):
                result, age_s = remembered.request.result, time.monotonic() - remembered.started
                if result and age_s > (RECORDED_S if result.receipt else UNRECORDED_S):
                    del self._remembered[name]

    def _recall(self, key: str, reference: str) -> SigningRequest | None:
        for remembered in reversed(self._remembered.values()):
            sale = remembered.request.sale
            if sale and sale.reference == reference and key in remembered.keys:
                return remembered.request
        return None

    def _recall_unrecorded(self, key: str, reference: str, otherwise: Exception) -> SigningRequest:
        """What the store holds comes only from there, since it may have been erased."""
        request = self._recall(key, reference)
        if request is None or (request.result and request.result.receipt):
            raise otherwise
        return request

    def _remember(self, name: str, key: str, request: SigningRequest) -> None:
        self._remembered[name] = _Remembered(request, {key})
        if len(self._remembered) > MAX_REMEMBERED:
            self._remembered.popitem(last=False)

    def _known(self, key: str, found: m.FoundSale) -> SigningRequest | None:
        here = self._remembered.get(found.name)
        if here:
            if found.sale and here.request.sale and not found.sale.asks_for(here.request.sale):
                raise Refused(Reason.REFERENCE_REUSED)
            here.keys.add(key)
            if here.request.result is None or found.result is None:
                return here.request
        return _ended(found.sale, found.result) if found.sale and found.result else None

    def _begin(
        self, name: str, key: str, sale: m.Sale, specimens: tuple[Specimen, ...]
    ) -> SigningRequest:
        terminal, who = self._terminal, sale.name or sale.user
        request = SigningRequest(who, who, sale=sale)
        if sale.own_ink:
            self._submit(request, m.StartSale(key, sale, specimens=specimens))
        else:
            page_open = terminal.feed.viewers > 0
            if sale.kind == "enroll" and not page_open:
                raise Problem(409, "no-page", "no signer's page is open to show the consent")
            start = m.StartSale(key, sale, terminal.pad, page_open, terminal.settings.timeout_s)
            if not terminal.begin(request, start):
                raise Problem(409, "busy", "another attempt is open; repeat the request after it")
        self._remember(name, key, request)
        return request

    def _submit(self, request: SigningRequest, message: m.StartSale) -> None:
        if len(self._submissions) >= MAX_SUBMISSIONS:
            raise Problem(429, "too-many-submissions", f"{MAX_SUBMISSIONS} are waiting already")

        async def submit() -> None:
            started = time.monotonic()
            request.end(result := await self._submitter.attempt(message))
            self._terminal.metrics.count_attempt("api", result.outcome, time.monotonic() - started)

        self._submissions.add(task := asyncio.create_task(submit()))
        task.add_done_callback(self._submissions.discard)


def _ended(sale: m.Sale, result: Result) -> SigningRequest:
    request = SigningRequest(None, sale=sale)
    request.end(result)
    return request
