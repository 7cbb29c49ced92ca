"""`paraph capture`."""

from paraph.places import Places
from paraph.service import start_logging, stop_on_sigterm
from paraph.settings import load_settings
from paraph_daemon.service import CaptureDaemon
from paraph_tools.cli.common import new_app

app = new_app()


@app.command()
def capture() -> None:
    """Run the capture daemon: read the pads, and send each signature to the verifier that asks."""
    start_logging()
    stop_on_sigterm()
    places = Places.find()
    CaptureDaemon(places, load_settings(places)).run()
