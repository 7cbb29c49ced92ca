"""The synthetic people who are enrolled when the demo opens."""

from contextlib import suppress

from paraph.admin import Admin
from paraph.errors import InputError
from paraph.messages.admin import DEFAULT_REFERENCES
from paraph.outcome import Outcome
from paraph_tools.synthetic import Writer

CAST = {"Ada": Writer(7), "Grace": Writer(4)}
MOST_SCANS = 12


def enroll_cast(admin: Admin) -> None:
    for name, writer in CAST.items():
        references = [writer.genuine(n) for n in range(DEFAULT_REFERENCES)]
        admin.enroll(name, references, consent="a synthetic person")


def queue_a_scan(admin: Admin) -> None:
    """Send scans of Grace's name until one is uncertain. Without the `scans` extra, none."""
    with suppress(ImportError, InputError):
        from paraph_verifier.matching.scans.rendering import render

        for n in range(MOST_SCANS):
            outcome = admin.submit("Grace", render(CAST["Grace"].forgery(n))).outcome
            admin.unlock("Grace")
            if outcome is Outcome.UNCERTAIN:
                return
