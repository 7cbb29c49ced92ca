"""`paraph serve`"""

from paraph.places import Places
from paraph.service import start_logging
from paraph.settings import load_settings
from paraph_cli.common import new_app

app = new_app()


@app.command()
def serve() -> None:
    """Run the verifier until it is stopped."""
    from paraph_verifier.service.startup import serve

    places = Places.find()
    settings = load_settings(places)
    start_logging()
    serve(places, settings.verifier)
