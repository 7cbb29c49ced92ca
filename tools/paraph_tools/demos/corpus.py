"""Real signatures through a pad, the daemon, ZeroMQ and the verifier, checked against `compare`."""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import msgspec
from rich.console import Console
from rich.progress import Progress

from paraph.admin import Admin
from paraph.client import OnEvent, Refused
from paraph.errors import InputError
from paraph.formats import ReadOptions, read_signature
from paraph.formats.folders import natural_order
from paraph.messages.admin import DEFAULT_REFERENCES
from paraph.messages.client import Event, Prompt, Result
from paraph.outcome import Outcome
from paraph.reasons import Reason
from paraph.settings.capture import CaptureSettings
from paraph.signature import Signature
from paraph_tools.evaluation.corpora import CorpusFile, find_writers
from paraph_tools.simulated.pad import SimulatedPad
from paraph_tools.simulated.sandbox import Sandbox
from paraph_verifier.comparing import Comparer
from paraph_verifier.matching.matcher import Matcher

MOST_PADS = 10
REST_S = CaptureSettings().pause_s + 1
REQUIRED_AGREEMENT = 0.97
SETTINGS = """
[verifier]
refresh = false
attempts_per_pad_per_minute = 1_000_000
"""
CONDITIONS = (
    "Refresh and the rate limit were off, and failures were cleared, since `compare` keeps "
    "no state. The replay check, enrollment's checks and the looks at each lift were as by default."
)


class Played(msgspec.Struct, frozen=True):
    file: str
    genuine: bool
    pad: Outcome
    compare: Outcome
    reason: str | None


class CorpusReport(msgspec.Struct):
    """`passed_over` tells why each writer who could not enroll from their first files did not."""

    writers: int
    agreed: int
    attempts: list[Played]
    passed_over: dict[str, str]

    @property
    def passed(self) -> bool:
        return self.agreed >= REQUIRED_AGREEMENT * len(self.attempts) > 0

    def summary(self) -> str:
        lines = [f"{'':10}{'played':>8}{'accepted: pad':>16}{'compare':>9}"]
        for title, genuine in (("genuine", True), ("forged", False)):
            own = [attempt for attempt in self.attempts if attempt.genuine == genuine]
            on_pad = sum(attempt.pad is Outcome.ACCEPT for attempt in own)
            as_files = sum(attempt.compare is Outcome.ACCEPT for attempt in own)
            lines.append(f"{title:10}{len(own):8}{on_pad:16}{as_files:9}")
        lines += [f"Passed over writer {name}: {why}" for name, why in self.passed_over.items()]
        lines += [
            f"{a.file}: {a.pad} on the pad{f' ({a.reason})' if a.reason else ''}, "
            f"but {a.compare} from `compare`"
            for a in self.attempts
            if a.pad != a.compare
        ]
        verdict = (
            f"{self.agreed} of {len(self.attempts)} signatures from {self.writers} writers got "
            "the outcome that `compare` gives their files."
        )
        return "\n".join([*lines, CONDITIONS, verdict])


class _Cast(NamedTuple):
    """One writer's part: the first signatures enroll; the last ones and forgeries are tried."""

    name: str
    references: list[Path]
    probes: list[tuple[Path, bool]]  # and whether each is genuine


def play_corpus(
    home: Path, corpus: Path, count: int, probes: int, reading: ReadOptions
) -> CorpusReport:
    """`count` writers each enroll, and try `probes` genuine signatures and as many forgeries."""
    waiting = deque(_casts(corpus, probes))
    count = min(count, len(waiting))
    pads = {f"pad-{n}": SimulatedPad(home / f"pad-{n}") for n in range(min(count, MOST_PADS))}
    serial = (f"[[capture.serial]]\nport = '{p.port}'\nname = '{n}'" for n, p in pads.items())
    with ExitStack() as stack:
        progress = stack.enter_context(Progress(console=Console(stderr=True)))
        task = progress.add_task("Signing", total=count * 2 * probes)
        sandbox = stack.enter_context(Sandbox(home, SETTINGS + "\n".join(serial), pad=False))
        for pad in pads.values():
            stack.enter_context(pad)
        sandbox.start("capture")
        sandbox.wait_for(lambda status: len(status.pads) == len(pads))
        run = _Run(waiting, count, reading, lambda: progress.advance(task))
        seats = [_Seat(name, pad, sandbox.admin()) for name, pad in pads.items()]
        with ThreadPoolExecutor(len(seats)) as pool:
            try:
                for worker in as_completed([pool.submit(run.work, seat) for seat in seats]):
                    worker.result()
            finally:
                run.stopped.set()
                for seat in seats:
                    seat.admin.cancel()
    return run.report()


def _casts(corpus: Path, count: int) -> list[_Cast]:
    casts = []
    for writer in find_writers(corpus):
        genuine, forgeries = _pen(writer.genuine), _pen(writer.forgeries)
        if len(genuine) >= DEFAULT_REFERENCES + count and len(forgeries) >= count:
            probes = [(path, True) for path in genuine[-count:]]
            probes += [(path, False) for path in forgeries[:count]]
            name = f"{writer.corpus}/{writer.name}"
            casts.append(_Cast(name, genuine[:DEFAULT_REFERENCES], probes))
    if not casts:
        raise InputError(
            f"no writer in {corpus} has {DEFAULT_REFERENCES + count} genuine pen signatures "
            f"and {count} forgeries; try fewer --probes"
        )
    return casts


def _pen(samples: Sequence[CorpusFile]) -> list[Path]:
    return [sample.path for sample in samples if sample.kind is Signature]


class _Seat(NamedTuple):
    name: str
    pad: SimulatedPad
    admin: Admin

    def enroll(self, user: str, references: Sequence[Signature]) -> str | None:
        """Why not, if it fails. Signing again would part the references from their files."""
        asked_again: list[str] = []

        def on_event(event: Event) -> None:
            if isinstance(event, Prompt) and event.reason:
                asked_again.append(event.message or event.reason)
                self.admin.cancel()
            else:
                play(event)

        try:
            with self.signing(*references) as play:
                self.admin.enroll(user, consent="demo", pad=self.name, on_event=on_event)
        except Refused as refusal:
            return asked_again[0] if asked_again else str(refusal)
        return None

    def verify(self, user: str, probe: Signature) -> Result:
        """As a first signature: a near miss is not signed once more, and costs the next nothing."""

        def on_event(event: Event) -> None:
            if isinstance(event, Prompt) and event.reason is Reason.ONCE_MORE:
                self.admin.cancel()
            else:
                play(event)

        self.admin.unlock(user)
        with self.signing(probe, probe) as play:
            result = self.admin.verify(user, pad=self.name, on_event=on_event)
        return Result.of(Reason.MISMATCH) if result.reason is Reason.CANCELLED else result

    @contextmanager
    def signing(self, *signatures: Signature) -> Iterator[OnEvent]:
        """One at each prompt. Asked again, the hand finishes and rests first, as a person does."""
        waiting, done = list(signatures), threading.Event()

        def sign(signature: Signature, rest_s: float) -> None:
            if not done.wait(rest_s):
                self.pad.play(signature)

        def on_event(event: Event) -> None:
            if isinstance(event, Prompt) and waiting:
                hand.submit(sign, waiting.pop(0), REST_S if event.reason else 0)

        with ThreadPoolExecutor(1) as hand:
            try:
                yield on_event
            except BaseException:
                self.pad.stop()
                raise
            finally:
                done.set()


class _Run:
    def __init__(
        self, waiting: deque[_Cast], count: int, reading: ReadOptions, advance: Callable[[], None]
    ) -> None:
        self._waiting, self._reading, self._advance = waiting, reading, advance
        self._places = threading.Semaphore(count)
        self._played: list[tuple[_Cast, list[Result]]] = []
        self._passed_over: dict[str, str] = {}
        self.stopped = threading.Event()

    def work(self, seat: _Seat) -> None:
        while not self.stopped.is_set() and self._places.acquire(blocking=False):
            try:
                cast = self._waiting.popleft()
            except IndexError:
                return
            if why_not := seat.enroll(cast.name, list(map(self._read, cast.references))):
                self._passed_over[cast.name] = why_not
                self._places.release()
            else:
                self._played.append((cast, list(self._try_probes(seat, cast))))

    def _read(self, path: Path) -> Signature:
        signature = read_signature(path, self._reading)
        if signature.time_s is None:
            raise InputError(f"{path} has no times, so it cannot be played; pass --rate")
        return signature

    def _try_probes(self, seat: _Seat, cast: _Cast) -> Iterator[Result]:
        for path, _ in cast.probes:
            if self.stopped.is_set():
                return
            probe = self._read(path)
            result = seat.verify(cast.name, probe)
            self._advance()
            yield result

    def report(self) -> CorpusReport:
        comparer, attempts = Comparer(Matcher(), self._reading), []
        for cast, results in sorted(self._played, key=lambda played: natural_order(played[0].name)):
            for (path, genuine), result in zip(cast.probes, results, strict=True):
                _, decision = comparer.decide(list(map(str, cast.references)), str(path))
                outcomes = (result.outcome, decision.outcome)
                attempts.append(Played(str(path), genuine, *outcomes, result.reason))
        agreed = sum(attempt.pad == attempt.compare for attempt in attempts)
        return CorpusReport(len(self._played), agreed, attempts, self._passed_over)
