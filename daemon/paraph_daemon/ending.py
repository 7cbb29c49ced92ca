"""How long a pause must last to end a signature. benchmarks/ending.py measures these rules."""

from collections.abc import Sequence

from paraph.messages.pad import EndingHint

QUICK_PAUSE_S = 0.25

# Shares of the writer's usual ink time.
BEGUN, UNFINISHED, NEARLY_ALL = 0.15, 0.75, 0.88

PATIENCE = 1.6  # times the full pause
LATE_PAUSE_MARGIN_S, LATE_PAUSE_FACTOR = 0.35, 1.5
LAST_STROKE_FACTOR, LAST_STROKE_MARGIN_S = 1.35, 0.02


def closing_pause_s(strokes_s: Sequence[float], hint: EndingHint | None, full_s: float) -> float:
    """The pause that ends a signature whose strokes so far took `strokes_s`."""
    if hint is None:
        return full_s
    ink_s = sum(strokes_s)
    if ink_s < NEARLY_ALL * hint.ink_s:
        # Someone who stops halfway is more likely thinking than done.
        is_halfway = BEGUN * hint.ink_s < ink_s < UNFINISHED * hint.ink_s
        return PATIENCE * full_s if is_halfway else full_s
    if len(strokes_s) >= hint.strokes and _are_alike(strokes_s[-1], hint.last_stroke_s):
        return min(QUICK_PAUSE_S, full_s)
    return min(LATE_PAUSE_MARGIN_S + LATE_PAUSE_FACTOR * hint.late_pause_s, full_s)


def _are_alike(one_s: float, other_s: float) -> bool:
    return max(one_s, other_s) <= LAST_STROKE_FACTOR * min(one_s, other_s) + LAST_STROKE_MARGIN_S
