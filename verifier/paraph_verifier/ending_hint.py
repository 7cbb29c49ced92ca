"""What a profile tells the pad, so that it can end a signature early."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from statistics import median, median_high

from paraph.messages.pad import EndingHint
from paraph.signature import Signature

LEAST_REFERENCES = 3  # fewer say too little about how this writer varies
LATE_SHARE = 0.6  # of the ink


def hint_for(references: Sequence[Signature]) -> EndingHint | None:
    rhythms = [_rhythm(reference) for reference in references if reference.time_s]
    if len(rhythms) < LEAST_REFERENCES:
        return None
    late_pauses_s = [
        pause_s
        for strokes_s, pauses_s in rhythms
        for ink_s, pause_s in zip(accumulate(strokes_s), pauses_s, strict=False)
        if ink_s > LATE_SHARE * sum(strokes_s)
    ]
    return EndingHint(
        strokes=median_high(len(strokes_s) for strokes_s, _ in rhythms),
        ink_s=median(sum(strokes_s) for strokes_s, _ in rhythms),
        last_stroke_s=median(strokes_s[-1] for strokes_s, _ in rhythms),
        late_pause_s=max(late_pauses_s, default=0.0),
    )


def _rhythm(signature: Signature) -> tuple[list[float], list[float]]:
    """How long each stroke took, and each pause between two."""
    times_s = signature.time_s or ()
    edges_s = [
        times_s[at] for span in signature.stroke_spans() for at in (span.start, span.stop - 1)
    ]
    spans_s = [later - earlier for earlier, later in pairwise(edges_s)]
    return spans_s[::2], spans_s[1::2]
