"""The synthetic people who are enrolled when the demo opens."""

import math
from contextlib import suppress

import msgspec

from paraph.admin import Admin
from paraph.errors import InputError
from paraph.messages.admin import DEFAULT_REFERENCES
from paraph.outcome import Outcome
from paraph.signature import Signature
from paraph_tools.synthetic import Writer

CAST = {"Ada": Writer(7), "Grace": Writer(4)}
MOST_SCANS = 20
CONSENT = "a synthetic person"


def enroll_cast(admin: Admin) -> None:
    for name, writer in CAST.items():
        references = [writer.genuine(n) for n in range(DEFAULT_REFERENCES)]
        admin.enroll(name, references, consent=CONSENT)


def queue_a_scan(admin: Admin, name: str = "Grace") -> None:
    """Leave one uncertain scan for the desk to judge. Without the `scans` extra, none."""
    with suppress(ImportError, InputError):
        from paraph_verifier.matching.scans.rendering import render

        writer = CAST[name]
        scans = [render(writer.genuine(n)) for n in range(DEFAULT_REFERENCES)]
        admin.enroll(name, scans, consent=CONSENT, mode="add")
        # The hand shakes more after an accept and less after a rejection, until neither comes.
        tremor = 0.05
        for n in range(DEFAULT_REFERENCES, DEFAULT_REFERENCES + MOST_SCANS):
            outcome = admin.submit(name, render(_shaken(writer.genuine(n), tremor))).outcome
            if outcome is Outcome.ACCEPT:
                tremor *= 1.4
            elif outcome is Outcome.REJECT:
                tremor /= 1.3
                admin.unlock(name)
            else:
                return


def _shaken(signature: Signature, tremor: float) -> Signature:
    """`tremor` is a share of the signature's height."""
    size = tremor * (max(signature.y) - min(signature.y))
    return msgspec.structs.replace(
        signature,
        x=tuple(x + size * math.cos(n / 7) for n, x in enumerate(signature.x)),
        y=tuple(y + size * math.sin(n / 5) for n, y in enumerate(signature.y)),
    )
