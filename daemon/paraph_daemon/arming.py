"""One arming of one pad, from `Arm` to the last message. It has no I/O and no clock."""

from collections.abc import Callable, Iterable
from math import inf

from paraph.messages.pad import LIFT_S, Arm, Armed, FromPad, Lifted, PadInk, Signed, Spoiled
from paraph.reasons import Reason
from paraph.settings.capture import CaptureSettings
from paraph.signature import Signature
from paraph_daemon.draft import Draft, is_stray_tap
from paraph_drivers.samples import Pen, Sample, Surface
from paraph_drivers.strokes import to_signature

RESEND_S = 0.5
WAKE_S = 0.5  # an armed pad is tended this often, so a longer gap means that the daemon stalled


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


class Arming:
    """Takes ink, sends it at each lift, then delivers it whole. Call `advance` by `due_s`."""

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
        self._arm, self._surface, self._contact = arm, surface, contact
        self._settings, self._send = settings, send
        self._armed_s = self._tended_s = now_s
        self._draft: Draft | None = None
        self._signed: Signed | None = None
        self._resend_s = inf
        self._begin()

    @property
    def is_signed(self) -> bool:
        return self._signed is not None

    @property
    def due_s(self) -> float:
        due_s = min(self._tended_s + WAKE_S, self._armed_s + self._arm.timeout_s)
        if draft := self._draft:
            return min(due_s, draft.due_s, draft.live_ink.due_s, self._look_due_s(draft))
        return min(due_s, self._resend_s if self._signed else self._rested_s)

    def feed(self, samples: Iterable[Sample]) -> None:
        for sample in samples:
            if self._draft:
                self._write(self._draft, sample)
            self._contact.follow(sample)

    def advance(self, now_s: float) -> bool:
        """Whether the arming goes on. Feed it all that has arrived first."""
        self._tended_s = now_s
        if now_s >= self._armed_s + self._arm.timeout_s:
            return False
        if self._draft:
            self._tend(self._draft, now_s)
        elif self._signed and now_s >= self._resend_s:
            self._deliver(self._signed, now_s)
        elif not self._signed and now_s >= self._rested_s:
            self._begin()
        return True

    def finish(self, now_s: float) -> None:
        """The signer has pressed Done. On an empty sheet that means nothing."""
        if self._draft and self._draft.samples:
            self._complete(self._draft, now_s)

    @property
    def _rested_s(self) -> float:
        return inf if self._contact.down else self._contact.lifted_s + self._settings.pause_s

    def _look_due_s(self, draft: Draft) -> float:
        is_new = self._settings.end_early and draft.lifted_s != self._sent_lift_s
        return draft.lift_lasts_s(LIFT_S) if is_new else inf

    def _begin(self) -> None:
        self._draft = Draft(self._surface, self._settings)
        self._stale_stroke = self._contact.down
        self._sent_lift_s: float | None = None
        self._unread_s = 0.0
        self._send(Armed(self.nonce))

    def _write(self, draft: Draft, sample: Sample) -> None:
        if sample.pen is Pen.LOST:
            # Even before any ink: the first stroke may be what was lost.
            self._contact.lifted_s = sample.time_s
            self._spoil(Reason.LOST_SAMPLES)
        elif self._stale_stroke:
            self._stale_stroke = sample.pen is Pen.INK
        else:
            if sample.pen is Pen.INK:
                # A serial pad's samples bear the time of reading, however long they lay unread.
                self._unread_s = max(sample.time_s - self._tended_s - WAKE_S, 0.0)
            draft.add(sample)

    def _tend(self, draft: Draft, now_s: float) -> None:
        if draft.is_too_long(now_s):
            self._spoil(Reason.TOO_LONG)
        elif now_s >= draft.due_s:
            self._complete(draft, now_s)
        else:
            if now_s >= self._look_due_s(draft):
                self._sent_lift_s = draft.lifted_s
                if signature := self._signature_of(draft):
                    self._send(
                        Lifted(self.nonce, signature, self._elapsed_s(draft.lift_lasts_s(0)))
                    )
            if now_s >= draft.live_ink.due_s:
                self._show(draft)

    def _show(self, draft: Draft) -> None:
        for points in draft.live_ink.take():
            self._send(PadInk(self.nonce, points))

    def _spoil(self, reason: Reason) -> None:
        self._draft = None
        self._send(Spoiled(self.nonce, reason))

    def _complete(self, draft: Draft, now_s: float) -> None:
        if (signature := self._signature_of(draft)) is None:
            self._spoil(Reason.STRAY_TAP)
            return
        self._show(draft)
        self._draft = None
        self._signed = Signed(self.nonce, signature, self._elapsed_s(min(now_s, draft.due_s)))
        self._deliver(self._signed, now_s)

    def _signature_of(self, draft: Draft) -> Signature | None:
        signature = to_signature(draft.samples, self._surface, self._arm.pad)
        return None if is_stray_tap(signature, self._surface) else signature

    def _elapsed_s(self, time_s: float) -> float:
        return max(time_s - self._unread_s - self._armed_s, 0.0)

    def _deliver(self, signed: Signed, now_s: float) -> None:
        self._resend_s = now_s + RESEND_S
        self._send(signed)
