"""What a profile tells the pad, so that it can end a signature early."""

from collections.abc import Sequence
from itertools import pairwise

from paraph.messages.pad import EndingHint
from paraph.signature import Signature


def hint_for(references: Sequence[Signature]) -> EndingHint | None:
    timed = [(r.time_s, r.stroke_spans()) for r in references if r.time_s]
    if len(timed) < 2:
        return None
    ink_s = min(sum(t[s.stop - 1] - t[s.start] for s in spans) for t, spans in timed)
    pauses_s = [t[b.start] - t[a.stop - 1] for t, spans in timed for a, b in pairwise(spans)]
    return EndingHint(0.8 * ink_s, 0.25 + 1.5 * max(pauses_s, default=0))
