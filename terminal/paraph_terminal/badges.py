"""From a badge to an attempt."""

import asyncio
import logging
from pathlib import Path

from paraph.badges import canonical
from paraph.errors import InputError
from paraph.messages.client import Claim
from paraph_terminal.badge_list import OldList
from paraph_terminal.screens import Screen, State
from paraph_terminal.signing_request import SigningRequest
from paraph_terminal.terminal import Terminal

SHOWN_DIGITS = 4

log = logging.getLogger(__name__)


class Badges:
    """The verifier knows who holds a badge. A list that is not yet imported narrows that."""

    def __init__(self, terminal: Terminal, list_path: Path) -> None:
        self._terminal = terminal
        self._list = OldList(list_path, terminal.pad)
        self._list.holders()

    async def check_list(self) -> bool:
        try:
            await asyncio.to_thread(self._list.holders)
        except InputError as error:
            log.error("no badge works until this is mended: %s", error)
            return False
        return True

    async def present(self, typed: str) -> None:
        terminal, badge = self._terminal, canonical(typed)
        try:
            holders = await asyncio.to_thread(self._list.holders)
        except InputError:
            self._turn_away("no_badges")
            return
        if terminal.panel and not terminal.panel.is_online:
            self._turn_away("no_panel")
            return
        # Someone who badged and walked away must not hold up the next person.
        waiting = terminal.attempt
        is_other_badge = waiting and waiting.badge and canonical(waiting.badge) != badge
        if waiting and is_other_badge and not (terminal.feed.has_ink or waiting.is_typing):
            terminal.cancel()
            await waiting.ended.wait()
        # A name would mark the badge as a known one, and tell its finder what to sign.
        caption = terminal.texts.badge.replace("{digits}", f"…{typed[-SHOWN_DIGITS:]}")
        listed = holders.get(badge) if holders else None
        claim = Claim(
            listed.user if listed else "",
            terminal.pad,
            terminal.settings.timeout_s,
            conceal=True,
            badge=badge,
            has_list=holders is not None,
        )
        terminal.begin(SigningRequest(caption, listed and listed.name, badge=typed), claim)

    def _turn_away(self, state: State) -> None:
        if not self._terminal.attempt:
            self._terminal.announce(Screen(state))
