"""From a badge to an attempt."""

import asyncio
import hmac
import logging
from pathlib import Path

from paraph.errors import InputError
from paraph_terminal.badge_list import BadgeList, Holder, canonical
from paraph_terminal.screens import Screen
from paraph_terminal.signing_request import SigningRequest
from paraph_terminal.terminal import Terminal

SHOWN_DIGITS = 4

log = logging.getLogger(__name__)


class Badges:
    def __init__(self, terminal: Terminal, list_path: Path, secret: str) -> None:
        self._terminal = terminal
        self._list = BadgeList(list_path)
        self._secret = secret.encode()
        self._list.holders()

    async def holders(self) -> dict[str, Holder] | None:
        try:
            return await asyncio.to_thread(self._list.holders)
        except InputError as error:
            log.error("no badge works until this is mended: %s", error)
            return None

    async def present(self, typed: str) -> None:
        terminal, holders = self._terminal, await self.holders()
        if holders is None:
            if not terminal.attempt:
                terminal.announce(Screen("no_badges"))
            return
        attempt = self._attempt_for(typed, holders)
        # Someone who badged and walked away must not hold up the next person.
        waiting = terminal.attempt
        is_other_badge = waiting and waiting.source == "badge" and waiting.user != attempt.user
        if waiting and is_other_badge and not terminal.feed.has_ink:
            terminal.cancel()
            await waiting.ended.wait()
        terminal.begin(attempt)

    def _attempt_for(self, typed: str, holders: dict[str, Holder]) -> SigningRequest:
        # A name would mark the badge as a known one, and tell its finder what to sign.
        caption = self._terminal.texts.badge.replace("{digits}", f"…{typed[-SHOWN_DIGITS:]}")
        badge = canonical(typed)
        if holder := holders.get(badge):
            return SigningRequest(holder.user, "badge", caption, name=holder.name or holder.user)
        pseudonym = hmac.digest(self._secret, f"badge {badge}".encode(), "sha256").hex()[:16]
        return SigningRequest(f"unknown-badge-{pseudonym}", "badge", caption, is_unknown_badge=True)
