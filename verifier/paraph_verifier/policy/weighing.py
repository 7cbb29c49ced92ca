"""From the scores of an attempt to a verdict. The service and `evaluate` both decide by this."""

from collections.abc import Sequence
from enum import Enum, auto
from statistics import fmean

MOST_SIGNATURES = 3  # in one attempt
# Scores are log-likelihood ratios, and these are distances from the pass mark.
NEAR_MISS = 4.0
LOOK_MARGIN = 1.2
# A mean of several signatures is less often lucky than one, so it may be lower: by half of this
# for two signatures, and by two thirds for three.
EASING = 1.4
# Each failure is a chance that a forger has had, so it raises the bar. Another person's failures
# must not keep the owner out, so the rise is shared among the signatures of an attempt, and ends
# at a score that most of an owner's signatures reach alone.
RISE_A_FAILURE = 1.4
MOST_RISE = 2.8


class Verdict(Enum):
    ACCEPT = auto()
    ONCE_MORE = auto()
    REJECT = auto()


def weigh(scores: Sequence[float], failures: int, pass_mark: float) -> Verdict:
    """`scores` are those of this attempt's signatures, oldest first.

    `failures` counts the other signatures that were judged since the last accept.
    """
    evidence = fmean(scores)
    if evidence >= _needed_mean(len(scores), failures, pass_mark):
        return Verdict.ACCEPT
    if len(scores) < MOST_SIGNATURES and evidence >= pass_mark - NEAR_MISS:
        return Verdict.ONCE_MORE
    return Verdict.REJECT


def _needed_mean(count: int, failures: int, pass_mark: float) -> float:
    rise = min(RISE_A_FAILURE * failures, MOST_RISE) / count
    return pass_mark + rise - EASING * (1 - 1 / count)


def needed_score(earlier: Sequence[float], failures: int, pass_mark: float) -> float:
    """What the signature after the `earlier` ones of its attempt must reach, once it is whole."""
    count = len(earlier) + 1
    return count * _needed_mean(count, failures, pass_mark) - sum(earlier)


def look_passes(scores: Sequence[float], failures: int, pass_mark: float) -> bool:
    """Whether to accept although the last of `scores` is of a signature that may go on."""
    return weigh([*scores[:-1], scores[-1] - LOOK_MARGIN], failures, pass_mark) is Verdict.ACCEPT
