"""How long a pause must last to end a signature."""

from paraph.messages.pad import EndingHint
from paraph_drivers.samples import Sample


class Ending:
    """Follows the ink. The full pause holds until it amounts to the writer's usual signature."""

    def __init__(self, hint: EndingHint | None, full_pause_s: float) -> None:
        self._hint = hint
        self._full_pause_s = full_pause_s
        self._ink_s = 0.0

    def add_stroke(self, stroke: list[Sample]) -> None:
        self._ink_s += stroke[-1].time_s - stroke[0].time_s

    def pause_s(self) -> float:
        if self._hint is None or self._ink_s < self._hint.ink_s:
            return self._full_pause_s
        return min(self._hint.pause_s, self._full_pause_s)
