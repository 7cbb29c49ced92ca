"""`paraph terminal`: puts the parts together as the settings say."""

import asyncio
import logging
import os
import socket
from collections.abc import Callable
from contextlib import AsyncExitStack
from functools import partial

from paraph.places import TLS_CERTIFICATE, TLS_KEY, Places
from paraph.service import Watchdog, notify
from paraph.settings import Settings
from paraph.settings.panel import PANEL_KEY
from paraph.settings.terminal import TerminalSettings
from paraph.web.guard import OtherOrigins
from paraph.web.server import Job, address, listen, load_certificate, serving, until_stopped
from paraph_terminal.api.sales import Sales
from paraph_terminal.badge_reader import BadgeReader
from paraph_terminal.badges import Badges
from paraph_terminal.keys import load_keys
from paraph_terminal.outputs import Hook, open_relay
from paraph_terminal.routes import API_PREFIX, api_app, local_app
from paraph_terminal.screen_pad import open_screen_pad
from paraph_terminal.terminal import Terminal

log = logging.getLogger(__name__)


async def run(places: Places, everything: Settings) -> None:
    settings, screen_pad = everything.terminal, everything.capture.screen
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        # The door is locked before anything else can fail.
        relay = await enter(open_relay(settings.relay)) if settings.relay else None
        keys = load_keys(places)
        terminal = Terminal(settings, screen_pad=screen_pad.name if screen_pad else None)
        sales = await enter(Sales(terminal))
        jobs: list[Callable[[], Job]] = [terminal.watch, sales.forget_old, _feed_watchdog]
        if relay:
            terminal.on_notice.append(relay.hear)
            jobs.append(relay.report)
        jobs += await _attach_devices(terminal, places, settings, stack)
        screen = await enter(open_screen_pad(places)) if screen_pad else None
        api, origins = api_app(terminal, sales, keys), OtherOrigins(settings.origins, API_PREFIX)
        if tls := settings.tls:
            certificate = load_certificate(places.secret(TLS_CERTIFICATE), places.secret(TLS_KEY))
            await enter(serving(api, listen(tls.port, tls.address), origins, certificate))
            log.info("the API listens with TLS on %s, port %d", tls.address, tls.port)
        listener = _listener(settings.port)
        await enter(serving(local_app(terminal, api, keys, screen), listener, origins))
        log.info("listening at %s", address(listener.getsockname()[1]))
        async with terminal:
            notify("READY=1")
            await until_stopped(*(job() for job in jobs))
            notify("STOPPING=1")


async def _attach_devices(
    terminal: Terminal, places: Places, settings: TerminalSettings, stack: AsyncExitStack
) -> list[Callable[[], Job]]:
    """Returns the jobs that they need."""
    if settings.hook:
        hook = Hook(settings.hook, terminal.metrics.hook_failures.inc)
        terminal.on_notice.append(hook.hear)
        stack.push_async_callback(hook.finish)
    if settings.panel:
        from paraph_terminal.panel import Panel

        panel = Panel(settings.panel, places.secret(PANEL_KEY))
        terminal.panel = await stack.enter_async_context(panel)
    if not settings.badge:
        return []
    badges = Badges(terminal, places.config / settings.badge.list)
    reader = BadgeReader(settings.badge.reader)

    async def check_reader() -> bool:
        return reader.is_connected

    terminal.checks = {"badge_reader": check_reader, "badge_list": badges.check_list}
    return [partial(reader.run, badges.present)]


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
