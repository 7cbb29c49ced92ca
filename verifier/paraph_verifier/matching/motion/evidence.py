"""What the classifier weighs: how far the probe strays, beside how far the references do."""

import math
from typing import NamedTuple

import numpy as np

from paraph_verifier.matching.arrays import Floats
from paraph_verifier.matching.motion.features import MEASURES
from paraph_verifier.matching.statistics import ReferenceStatistics

DISTANCE, TRAITS, VELOCITY, JERK, BEND = range(5)
OF_PRESSURE = slice(MEASURES.index("pressure"), None)

TIMING = ("pace", "slowness", "effort")
# These two may count either way. All other evidence is a doubt, of which more is worse.
OF_REFERENCES = ("looseness", "count")
EVIDENCE = (
    *("distance", "traits", "jerk", "nearest distance", "pressure", "pressing"),
    *(*TIMING, "proportions", "coarseness", *OF_REFERENCES),
)

# The references' own spread excuses a gap only in part, since one sitting says little of the next.
SPREAD_POWER = 0.45
# A single reference offers no parts to choose from, so every gap to it is larger. It is given a
# typical writer's spread and this logarithm more, or its owner would be taken for a stranger.
SINGLE_ALLOWANCE = 0.45
USUAL_PRESSURE_GAPS = np.array([0.175, 0.3])  # among references, where that of the traits is 1
# Where pressure cannot be compared, it is taken to stray as the traits do. If only the probe
# lacks it, it strays by this logarithm further, so that hiding it gains nothing.
WITHHELD = 0.15
# Logarithms of the ratio to the references' times.
MOST_HASTE = 0.25  # forgers are slow, but to be quicker than this earns nothing more
USUAL_SLOWNESS = 0.35  # an owner on a slow day stays below it


class Habits(NamedTuple):
    """What the references show together."""

    spread: Floats | None  # the log of each one's gaps to the parts of the others, on average
    overall: Floats
    has_pressure: bool
    coarseness: float


class Findings(NamedTuple):
    parts: Floats
    overall: Floats
    has_pressure: bool
    habits: Habits


def evidence_of(each: Floats, found: Findings, statistics: ReferenceStatistics) -> Floats:
    """One value for each of `EVIDENCE`. `each` holds the gaps to each whole reference."""
    habits, gaps = found.habits, np.log(found.parts)
    own = habits.spread
    if own is None:
        own = np.log(statistics.spread) + SINGLE_ALLOWANCE
    doubts = gaps - SPREAD_POWER * own
    nearest = math.log(each[:, DISTANCE].min()) - SPREAD_POWER * own[DISTANCE]
    if habits.has_pressure and found.has_pressure:
        pressure = doubts[OF_PRESSURE] - (1 - SPREAD_POWER) * np.log(USUAL_PRESSURE_GAPS)
    else:
        pressure = np.full(2, doubts[TRAITS] + WITHHELD * habits.has_pressure)
    on_paper, duration, proportions, effort = (found.overall - habits.overall).tolist()
    timing = max(duration, -MOST_HASTE), max(on_paper - USUAL_SLOWNESS, 0), max(effort, 0)
    # Who varies the shape while the traits hold steady is hard to imitate. The reverse is not.
    looseness = (own[VELOCITY] + own[BEND]) / 2 - own[TRAITS]
    # Where the traits stand in for pressure, what a coarse pad does to them counts twice.
    coarseness = habits.coarseness * (1 if habits.has_pressure else 2)
    return np.array(
        [
            *(doubts[DISTANCE], doubts[TRAITS], doubts[JERK], nearest, *pressure),
            *(*timing, abs(proportions), coarseness, looseness, math.log(statistics.count)),
        ]
    )
