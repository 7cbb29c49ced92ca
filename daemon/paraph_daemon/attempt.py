"""One arming of one pad, from `Arm` to the last message. It has no I/O and no clock."""

from collections.abc import Callable, Iterable
from math import inf

from paraph.messages.pad import Arm, Armed, FromPad, PadInk, Resumed, Signed, Spoiled
from paraph.reasons import Reason
from paraph.settings.capture import CaptureSettings
from paraph_daemon.draft import Draft, is_stray_tap
from paraph_drivers.samples import Pen, Sample, Surface
from paraph_drivers.strokes import to_signature

RESEND_S = 0.5


class Contact:
    """All that an unarmed pad remembers: whether the pen is down, and when it was last lifted."""

    def __init__(self) -> None:
        self.down = False
        self.lifted_s = -inf

    def follow(self, sample: Sample) -> None:
        if sample.pen is Pen.INK:
            self.down = True
        elif self.down and sample.pen is not Pen.LOST:
            self.down, self.lifted_s = False, sample.time_s


class Attempt:
    """Waits for the pen to rest, takes ink, then delivers it. Call `advance` by `due_s`."""

    def __init__(
        self,
        arm: Arm,
        surface: Surface,
        contact: Contact,
        settings: CaptureSettings,
        send: Callable[[FromPad], object],
        now_s: float,
    ) -> None:
        self.nonce = arm.nonce
        self.received = False
        self._arm, self._surface, self._contact = arm, surface, contact
        self._settings, self._send = settings, send
        self._deadline_s = now_s + arm.timeout_s
        self._draft: Draft | None = None
        self._stale_stroke = False
        self._signed: Signed | None = None
        self._resend_s = inf
        self._grace_ends_s = -inf
        if not arm.after_pause:
            self._begin()

    @property
    def is_signed(self) -> bool:
        return self._signed is not None

    @property
    def due_s(self) -> float:
        if self._signed:
            due_s = self._grace_ends_s if self.received else self._resend_s
        elif self._draft:
            due_s = self._draft.due_s
        else:
            due_s = inf if self._contact.down else self._contact.lifted_s + self._settings.pause_s
        return min(due_s, self._deadline_s)

    def feed(self, samples: Iterable[Sample]) -> None:
        for sample in samples:
            if self._draft:
                self._write(self._draft, sample)
            elif sample.pen is Pen.INK and sample.time_s < self._grace_ends_s:
                self._grace_ends_s = -inf
                self._send(Resumed(self.nonce))
            self._contact.follow(sample)
        if self._draft:
            for points in self._draft.live_ink.take():
                self._send(PadInk(self.nonce, points))

    def advance(self, now_s: float) -> bool:
        """Whether the attempt goes on. Feed it all that has arrived first."""
        if now_s >= self._deadline_s:
            return False
        if self._draft and self._draft.is_too_long(now_s):
            self._spoil(Reason.TOO_LONG)
        if now_s < self.due_s:
            return True
        if self.received:
            return False
        if self._signed:
            self._deliver(self._signed, now_s)
        elif self._draft:
            self._finish(self._draft, now_s)
        else:
            self._begin()
        return True

    def _begin(self) -> None:
        self._draft = Draft(self._surface, self._arm.hint, self._settings)
        self._stale_stroke = self._contact.down
        self._send(Armed(self.nonce))

    def _write(self, draft: Draft, sample: Sample) -> None:
        if sample.pen is Pen.LOST:
            # Even before any ink: the first stroke may be what was lost.
            self._contact.lifted_s = sample.time_s
            self._spoil(Reason.LOST_SAMPLES)
        elif not self._stale_stroke:
            draft.add(sample)
        elif sample.pen is not Pen.INK:
            self._stale_stroke = False

    def _spoil(self, reason: Reason) -> None:
        self._draft = None
        self._send(Spoiled(self.nonce, reason))

    def _finish(self, draft: Draft, now_s: float) -> None:
        signature = to_signature(draft.samples, self._surface, self._arm.pad)
        if is_stray_tap(signature, self._surface):
            self._spoil(Reason.STRAY_TAP)
            return
        self._draft = None
        self._grace_ends_s = self._contact.lifted_s + self._settings.pause_s
        grace_s = min(max(self._grace_ends_s - now_s, 0.0), self._settings.pause_s)
        self._signed = Signed(self.nonce, signature, grace_s)
        self._deliver(self._signed, now_s)

    def _deliver(self, signed: Signed, now_s: float) -> None:
        self._resend_s = now_s + RESEND_S
        self._send(signed)
