"""What happens at a door: consecutive signatures under the verifier's own policy and lockout."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from paraph.errors import InputError
from paraph.settings.verifier import LockoutSettings
from paraph.signature import Signature
from paraph_tools.evaluation.corpora import CorpusFile
from paraph_tools.evaluation.protocols import Enrollment, Plan, Protocol, Truth, enrollments
from paraph_tools.evaluation.rates import Rate, share_of_counts
from paraph_tools.evaluation.scoring import Fold
from paraph_tools.evaluation.trials import Runner
from paraph_verifier.matching.pipeline import LOWEST_SCORE, Pipeline, ReferenceSet
from paraph_verifier.policy.lockout import Lockout
from paraph_verifier.policy.looks import enough_ink_s, ink_at_each_lift, is_worth_a_look
from paraph_verifier.policy.weighing import Verdict, look_passes, weigh

DEFAULT_RULES = LockoutSettings()


class Scores(NamedTuple):
    """Of one signature: at each look, and when it is complete."""

    looks: Sequence[float]
    final: float


class DoorProfile(NamedTuple):
    """What was tried against one writer's references, in the order of writing."""

    genuine: Sequence[Scores]
    skilled: Sequence[Scores]


class Tactic(Enum):
    """What a signer does on being asked to sign once more."""

    SIGN_AGAIN = auto()
    START_AFRESH = auto()
    CLEAR = auto()  # each further signature after its looks, to keep the near miss in play


class DoorRun(NamedTuple):
    tries: int
    waited: bool


Runs = Sequence[Sequence[DoorRun | None]]  # for each profile, how each run ended

TITLES = {
    "forger_in_before_wait": "A skilled forger is in before the first wait",
    "forger_in_before_lock": "A skilled forger is in before the lock",
    "owner_not_in_before_wait": "The owner is not in before the first wait",
    "owner_in_at_once": "The owner is in with the first signature",
}


def profiles_of(folds: Sequence[Fold], plan: Plan, runner: Runner) -> list[DoorProfile]:
    """The first signatures enroll. A writer with an unusable reference is left out."""
    plan = replace(plan, protocol=Protocol.CROSS_SESSION, strangers=0)
    tasks = [
        (pipeline, each)
        for writers, pipeline in folds
        for each in enrollments(writers, pipeline.method, plan)
    ]
    found = runner.map(lambda task: _profile(*tasks[task], runner), range(len(tasks)), "Looking")
    return [each for each in found if each]


def _profile(pipeline: Pipeline, enrollment: Enrollment, runner: Runner) -> DoorProfile | None:
    def read(sample: CorpusFile) -> Signature:
        if not isinstance(specimen := runner.read(sample.path), Signature):
            raise InputError("a door takes pen signatures")
        return specimen

    try:
        signatures = [read(sample) for sample in enrollment.references]
        references = pipeline.prepare([pipeline.features(each) for each in signatures])
    except InputError:
        return None
    enough_s, profile = enough_ink_s(signatures), {truth: list[Scores]() for truth in Truth}
    for sample, truth in enrollment.probes:
        try:
            profile[truth].append(_scores(references, read(sample), enough_s))
        except InputError:
            profile[truth].append(Scores((), LOWEST_SCORE))
    return DoorProfile(profile[Truth.GENUINE], profile[Truth.SKILLED])


def _scores(references: ReferenceSet, signature: Signature, enough_s: float) -> Scores:
    pipeline = references.pipeline

    def score(ink: Signature) -> float:
        return pipeline.decide(references, pipeline.features(ink)).score

    final, looks = score(signature), list[float]()
    *partial, whole = ink_at_each_lift(signature)
    for ink in partial:
        if is_worth_a_look(ink, enough_s, len(looks)):
            with suppress(InputError):  # a dot so far
                looks.append(score(ink))
    if is_worth_a_look(whole, enough_s, len(looks)):
        looks.append(final)
    return Scores(looks, final)


def entry_of(
    signatures: Sequence[Scores], pass_mark: float, rules: LockoutSettings, tactic: Tactic
) -> DoorRun | None:
    """When the signer gets in, sitting out every wait. None if the lock or the end comes first."""
    lockout, clock_s, earlier = Lockout(), 0.0, list[float]()
    for tries, (looks, final) in enumerate(signatures, 1):
        if (wait_s := lockout.wait_s(rules, clock_s)) == math.inf:
            return None
        clock_s += wait_s
        failures = lockout.failures - len(earlier)
        lockout = lockout.after_failure(clock_s)
        may_go_on = not lockout.wait_s(rules, clock_s)
        if any(look_passes([*earlier, look], failures, pass_mark) for look in looks):
            return DoorRun(tries, clock_s > 0)
        if earlier and may_go_on and tactic is Tactic.CLEAR:
            continue
        verdict = weigh([*earlier, final], failures, pass_mark)
        if verdict is Verdict.ACCEPT:
            return DoorRun(tries, clock_s > 0)
        goes_on = verdict is Verdict.ONCE_MORE and may_go_on and tactic is not Tactic.START_AFRESH
        earlier = [*earlier, final] if goes_on else []
    return None


def door_rates(
    profiles: Sequence[DoorProfile], pass_mark: float, rules: LockoutSettings = DEFAULT_RULES
) -> dict[str, Rate]:
    """Each signature starts one run, which goes on through the others and uses none twice.

    The forgers' rates are those of the tactic that serves them best.
    """

    def runs(truth: Truth, tactic: Tactic) -> Runs:
        return [
            [entry_of(run, pass_mark, rules, tactic) for run in _rotations(profile[truth])]
            for profile in profiles
        ]

    found = {}
    if any(profile.skilled for profile in profiles):
        forgers = [runs(Truth.SKILLED, tactic) for tactic in Tactic]
        found["forger_in_before_wait"] = max(_share(each, _before_wait) for each in forgers)
        found["forger_in_before_lock"] = max(_share(each, bool) for each in forgers)
    owners = runs(Truth.GENUINE, Tactic.SIGN_AGAIN)
    found["owner_not_in_before_wait"] = _share(owners, lambda entry: not _before_wait(entry))
    found["owner_in_at_once"] = _share(owners, lambda entry: bool(entry and entry.tries == 1))
    return found


def _rotations(tried: Sequence[Scores]) -> list[list[Scores]]:
    return [[*tried[start:], *tried[:start]] for start in range(len(tried))]


def _before_wait(entry: DoorRun | None) -> bool:
    return entry is not None and not entry.waited


def _share(runs: Runs, counts: Callable[[DoorRun | None], bool]) -> Rate:
    hits = [sum(map(counts, entries)) for entries in runs]
    return share_of_counts(np.array(hits), np.array([len(entries) for entries in runs]))
