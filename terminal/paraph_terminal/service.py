"""`paraph terminal`: puts the parts together as the settings say."""

import asyncio
import logging
import os
import socket
from contextlib import AsyncExitStack

from paraph.places import Places
from paraph.service import Watchdog, notify
from paraph.settings.terminal import TerminalSettings
from paraph.web.server import address, listen, serving, until_stopped
from paraph_terminal.api import Api
from paraph_terminal.badge_reader import BadgeReader
from paraph_terminal.badges import Badges
from paraph_terminal.keys import load_keys
from paraph_terminal.outputs import Hook, open_relay
from paraph_terminal.routes import terminal_app
from paraph_terminal.terminal import Output, Terminal

log = logging.getLogger(__name__)


async def run(places: Places, settings: TerminalSettings) -> None:
    async with AsyncExitStack() as stack:
        outputs: list[Output] = []
        # The door is locked before anything else can fail.
        relay = None
        if settings.relay:
            relay = await stack.enter_async_context(open_relay(settings.relay))
        keys = load_keys(places)
        terminal = Terminal(settings, outputs)
        api = Api(terminal)
        jobs = [api.forget_old, _feed_watchdog]
        if relay:
            outputs.append(relay.pulse)
            jobs.append(relay.report)
        if settings.hook:
            hook = Hook(settings.hook, terminal.metrics.hook_failures.inc)
            outputs.append(hook.start)
            stack.push_async_callback(hook.finish)
        check_devices = None
        if settings.badge:
            badges = Badges(terminal, places.config / settings.badge.list, keys.api)
            reader = BadgeReader(settings.badge.reader)
            jobs.append(lambda: reader.run(badges.present))

            async def check_devices() -> dict[str, bool]:
                has_list = await badges.holders() is not None
                return {"badge_reader": reader.is_connected, "badge_list": has_list}

        jobs.append(lambda: terminal.watch(check_devices))
        listener = _listener(settings.port)
        async with serving(terminal_app(terminal, api, keys, check_devices), listener), terminal:
            log.info("listening at %s", address(listener.getsockname()[1]))
            notify("READY=1")
            await until_stopped(*(job() for job in jobs))
            notify("STOPPING=1")


def _listener(port: int) -> socket.socket:
    """The socket that systemd holds for us, which no other user can take over a restart."""
    if (os.environ.get("LISTEN_PID"), os.environ.get("LISTEN_FDS")) == (str(os.getpid()), "1"):
        return socket.socket(fileno=3)
    return listen(port)


async def _feed_watchdog() -> None:
    watchdog = Watchdog()
    while True:
        watchdog.feed()
        await asyncio.sleep(1)
