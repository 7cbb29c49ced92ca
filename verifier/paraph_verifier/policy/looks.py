"""When the ink so far is worth scoring. The service and `evaluate` both decide by this."""

from collections.abc import Iterator, Sequence
from statistics import median

from paraph.messages.pad import LIFT_S
from paraph.signature import Signature

ENOUGH_SHARE = 0.6  # of the time that the references spend on paper
MOST_LOOKS = 8  # at one signature


def time_on_paper_s(signature: Signature) -> float:
    times_s = signature.time_s
    spans = signature.stroke_spans()
    return sum(times_s[span.stop - 1] - times_s[span.start] for span in spans) if times_s else 0.0


def enough_ink_s(references: Sequence[Signature]) -> float:
    return ENOUGH_SHARE * median(map(time_on_paper_s, references))


def is_worth_a_look(ink: Signature, enough_s: float, looks_taken: int) -> bool:
    return looks_taken < MOST_LOOKS and time_on_paper_s(ink) >= enough_s


def ink_at_each_lift(signature: Signature) -> Iterator[Signature]:
    """What a pad sends while `signature` is being written. The last is the whole of it."""
    strokes = signature.strokes()
    for count, stroke in enumerate(strokes, 1):
        lifted_s = stroke[-1].time_s or 0.0
        if count == len(strokes) or (strokes[count][0].time_s or 0.0) - lifted_s >= LIFT_S:
            yield Signature.from_strokes(strokes[:count], signature.pad, signature.units_per_mm)
