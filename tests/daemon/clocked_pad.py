"""A pad and its armings on a simulated clock."""

from paraph.messages.pad import Arm, Lifted, PadInk
from paraph.settings.capture import CaptureSettings
from paraph_daemon.arming import Arming, Contact
from paraph_drivers.samples import Pen, Sample, Surface

NONCE = bytes(16)
PERIOD_S = 0.01


class ClockedPad:
    def __init__(self, **settings):
        self.now_s = 0.0
        self.sent = []
        self.arming = None
        self._contact = Contact()
        self._settings = CaptureSettings(**settings)

    def arm(self, timeout_s=100, **options):
        arm, surface = Arm("pad", NONCE, timeout_s, **options), Surface(10000, 5000, 100, True)
        self.arming = Arming(
            arm, surface, self._contact, self._settings, self.sent.append, self.now_s
        )
        return self

    def sample(self, pen, x=0, y=0):
        self.wait(PERIOD_S)
        sample = Sample(self.now_s, pen, x, y, 0.5)
        if self.arming:
            self.arming.feed([sample])
        else:
            self._contact.follow(sample)
        return self

    def write(self, duration_s, speed=20, end=Pen.UP):
        for tick in range(round(duration_s / PERIOD_S)):
            self.sample(Pen.INK, 1000 + speed * tick, 2000)
        return self.sample(end) if end else self

    def wait(self, duration_s):
        end_s = self.now_s + duration_s
        while self.arming and self.arming.due_s <= end_s:
            self.now_s = max(self.now_s, self.arming.due_s)
            if not self.arming.advance(self.now_s):
                self.arming = None
        self.now_s = end_s
        return self

    @property
    def story(self):
        """What was sent, but for live ink and the ink at each lift."""
        told = [message for message in self.sent if not isinstance(message, PadInk | Lifted)]
        return [getattr(message, "reason", type(message).__name__) for message in told]

    def all_of(self, kind):
        return [message for message in self.sent if isinstance(message, kind)]

    @property
    def strokes(self):
        """How many samples each stroke of the last signature has."""
        return [len(stroke) for stroke in self.sent[-1].signature.strokes()]
