"""`paraph capture`."""

from paraph.places import Places
from paraph.service import start_logging, stop_on_sigterm
from paraph.settings import load_settings
from paraph_daemon.service import CaptureDaemon


def capture() -> None:
    """Run the capture daemon: read the pads, and send each signature to the verifier that asks."""
    start_logging()
    stop_on_sigterm()
    places = Places.find()
    try:
        CaptureDaemon(places, load_settings(places)).run()
    except KeyboardInterrupt:
        raise SystemExit(130) from None


def app(arguments: list[str], prog_name: str) -> None:
    # The argument parser would be a tenth of the daemon's memory, and there is nothing to parse.
    if not arguments:
        capture()
        return
    from paraph_cli.common import new_app

    parser = new_app()
    parser.command()(capture)
    parser(arguments, prog_name=prog_name)
