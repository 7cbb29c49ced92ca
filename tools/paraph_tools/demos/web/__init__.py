"""`paraph demo --web`: the signer's page and the desk, beside a pad to draw on."""

import asyncio
import signal
import tempfile
from pathlib import Path

from paraph.errors import importing_extra
from paraph.service import stop_on_sigterm
from paraph_tools.simulated.sandbox import Sandbox


def run_web_demo(port: int = 0) -> None:
    with importing_extra("terminal", "the web demo"):
        from paraph.web.server import listen
        from paraph_tools.demos.web.service import serve
    stop_on_sigterm()
    # A visitor's signature must not outlive the demo, even if its window is just closed.
    signal.signal(signal.SIGHUP, signal.getsignal(signal.SIGTERM))
    with listen(port) as listener, tempfile.TemporaryDirectory(prefix="paraph-") as home:
        print("Starting the verifier and a simulated pad...", flush=True)
        with Sandbox(Path(home)) as sandbox:
            asyncio.run(serve(sandbox, listener))
    print("The demo is over, and all its signatures are deleted.")
