"""Serving an application on loopback, or with TLS, until a signal arrives."""

import asyncio
import os
import signal
import socket
import ssl
from collections.abc import AsyncIterator, Coroutine, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from paraph.client import Refused
from paraph.errors import Fault, InputError
from paraph.web.exchange import Problem
from paraph.web.guard import OtherOrigins, guarded

LOOPBACK = "127.0.0.1"
MAX_CONNECTIONS = 256

NO_OTHER_ORIGINS = OtherOrigins()

Job = Coroutine[Any, Any, object]


def application(page: Path, routes: Sequence[BaseRoute]) -> Starlette:
    """`page` at the root, its folder and the shared files under /static, and `routes`."""

    async def front(_: Request) -> Response:
        return FileResponse(page)

    files = StaticFiles(directory=page.parent, packages=[("paraph.web", "static")])
    return Starlette(
        routes=[Route("/", front), Mount("/static", files), *routes],
        exception_handlers=REFUSALS,
    )


async def _refuse(_: Request, error: Exception) -> Response:
    match error:
        case Problem():
            return error.response()
        case HTTPException():
            reason = error.detail.lower().replace(" ", "-")
            response = Problem(error.status_code, reason, error.detail).response()
            response.headers.update(error.headers or {})
            return response
        case Refused():
            return Problem(409, error.reason, str(error)).response()
        case InputError():
            return Problem(400, "bad-request", str(error)).response()
        case OSError():
            return Problem(503, "fault", f"{error.filename}: {error.strerror}").response()
    return Problem(503, "fault", str(error)).response()


REFUSALS: dict[Any, Any] = dict.fromkeys(
    (Problem, HTTPException, InputError, Fault, OSError), _refuse
)


def load_certificate(certificate: Path, key: Path) -> ssl.SSLContext:
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(certificate, key, password="")
    except OSError as error:
        raise InputError(
            f"TLS needs a certificate in {certificate} and its key in {key}, both PEM and with no "
            f"password: {error.strerror}"
        ) from None
    if key.stat().st_mode & 0o006:
        raise InputError(f"every user of this machine can open {key}; run: chmod 600 {key}")
    return context


def listen(port: int, host: str = LOOPBACK) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, dualstack_ipv6=host == "::")
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise Fault(f"cannot listen on {host}:{port}: {cause}; choose another port") from None


def address(port: int) -> str:
    return f"http://{LOOPBACK}:{port}/"


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals are ours, so that open attempts and streams end before the server does."""
        yield

    async def on_tick(self, counter: int) -> bool:
        # Silent connections need no key, and must not use up the files that the door needs.
        if len(self.server_state.connections) > MAX_CONNECTIONS:
            for connection in list(self.server_state.connections):
                connection.shutdown()  # one with a request in progress is left to finish it
        return await super().on_tick(counter)


@asynccontextmanager
async def serving(
    app: ASGIApp,
    listener: socket.socket,
    origins: OtherOrigins = NO_OTHER_ORIGINS,
    certificate: ssl.SSLContext | None = None,
) -> AsyncIterator[None]:
    # Connections inherit this. Without it, a line of ink can wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(
        guarded(app, origins),
        interface="asgi3",
        ws="none",
        backlog=MAX_CONNECTIONS,
        lifespan="off",
        log_config=None,
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=2,
    )
    config.load()
    config.ssl = certificate
    server = _Server(config)
    task = asyncio.create_task(server.serve([listener]))
    try:
        yield
    finally:
        server.should_exit = True
        await task


async def until_stopped(*jobs: Job) -> None:
    """Run `jobs` until one ends or fails, or until SIGINT or SIGTERM."""
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    tasks = [asyncio.create_task(job) for job in (*jobs, stop.wait())]
    ended, running = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    for task in running:
        task.cancel()
    await asyncio.gather(*running, return_exceptions=True)
    for task in ended:
        task.result()
