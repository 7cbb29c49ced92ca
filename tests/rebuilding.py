"""Signatures rebuilt from live ink, as someone who watches the signer's page could."""

import numpy as np

from paraph.messages.base import LIVE_INK_PERIOD_S
from paraph.signature import Point, Signature

PERIOD_S = 0.01
LEAST_LIFT_S = 0.03


def by_spacing(batches):
    """`batches` are pairs of an arrival time and its points. Each point takes one sample's time."""
    points = [point for _, batch in batches for point in batch]
    return _signature(points, PERIOD_S * np.arange(len(points)))


def by_arrival(batches):
    """Each batch is spread over the time in which it was written."""
    times_s = [
        np.linspace(arrived_s - LIVE_INK_PERIOD_S, arrived_s, len(batch) + 1)[1:]
        for arrived_s, batch in batches
    ]
    points = [point for _, batch in batches for point in batch]
    return _signature(points, np.maximum.accumulate(np.concatenate(times_s)))


def _signature(points, times_s):
    x, y, starts = np.array(points).T
    strokes, free_s = [], -np.inf
    for span in np.split(np.arange(len(points)), np.flatnonzero(starts)[1:]):
        own_s = times_s[span] + max(free_s - times_s[span[0]], 0)
        ticks_s = np.arange(own_s[0], own_s[-1] + 1e-9, PERIOD_S)
        places = (np.interp(ticks_s, own_s, axis[span]).tolist() for axis in (x, -y))
        strokes.append(list(map(Point, ticks_s.tolist(), *places)))
        free_s = own_s[-1] + LEAST_LIFT_S
    return Signature.from_strokes(strokes)
