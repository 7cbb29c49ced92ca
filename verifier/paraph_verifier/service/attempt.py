"""One attempt on an armed pad: count, look, weigh, and perhaps ask once more."""

import asyncio
from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace

from paraph.errors import InputError
from paraph.messages.client import Fresh, Result
from paraph.outcome import Outcome
from paraph.reasons import Reason
from paraph_verifier.claims import Case
from paraph_verifier.evidence import Evidence, Examiner
from paraph_verifier.judge import Counted, Judge
from paraph_verifier.policy.looks import is_worth_a_look
from paraph_verifier.policy.weighing import LOOK_MARGIN, Verdict, look_passes, needed_score, weigh
from paraph_verifier.service.lease import PadLease, PinEntry, Writing
from paraph_verifier.service.session import Ended
from paraph_verifier.service.workers import Workers

LEAST_TIME_TO_SIGN_S = 5.0  # with less left, a near miss is not asked for once more
# Where an unknown id is concealed, any rejection takes this long, however little work it was.
CONCEALED_REJECTION_S = 0.2


@dataclass
class Try:
    """One signature, which has been counted."""

    sheet: int | None  # None for a PIN
    counted: Counted
    looks: int = 0
    score: float | None = None
    is_copy: bool = False  # for good, or each further look would be a chance to slip through


class Attempt:
    def __init__(
        self, case: Case, lease: PadLease, judge: Judge, workers: Workers, deadline: float
    ) -> None:
        self._case, self._lease, self._judge, self._workers = case, lease, judge, workers
        self._deadline = deadline
        self._run = workers.run_door
        self._now = asyncio.get_running_loop().time
        self._try: Try | None = None
        self._is_try_open = False
        self._weighed: list[Evidence] = []  # near misses
        self._missed_mark: float | None = None  # by the last of them

    async def run(self) -> Result:
        self._lease.takes_pin = self._case.badge is not None
        self._lease.ask(self._deadline, self._lease.prompt())
        try:
            self._examiner: Examiner = await self._run(self._judge.examiner, self._case)
            while True:
                entry = await self._lease.next_input()
                if isinstance(entry, PinEntry):
                    return await self._take_pin(entry)
                if result := await self._consider(entry):
                    return result
        except InputError as error:
            return await self._close(Result.of(Reason.UNUSABLE, str(error)))
        except Ended as ended:
            if self._weighed and ended.reason.outcome is Outcome.TIMEOUT:
                self._case = replace(self._case, pass_mark=self._missed_mark)
                return await self._close(Result.of(Reason.MISMATCH, score=self._weighed[-1].score))
            return await self._close(ended.result)

    async def _consider(self, writing: Writing) -> Result | None:
        """None while the attempt goes on."""
        if not (writing.is_whole or self._is_worth_a_look(writing)):
            return None
        if self._now() > self._fresh_until(writing):
            raise Ended(Reason.LATE)
        features = await self._run(self._examiner.features, writing.ink)
        if self._is_wiped(writing):
            return None
        if features is None:
            if writing.is_whole:
                self._lease.ask(self._deadline, self._lease.prompt(Reason.STRAY_TAP))
            return None
        current = await self._count(writing.sheet)
        if isinstance(current, Result):
            return await self._close(current)
        current.looks += 1
        evidence = await self._run(self._examiner.examine, writing.ink, features, writing.is_whole)
        current.score = evidence.score
        verdict = self._verdict(writing, current, evidence)
        if verdict is not Verdict.REJECT and not current.is_copy:
            current.is_copy = await self._run(self._examiner.is_copy, evidence, self._weighed)
        if verdict is Verdict.ACCEPT and not current.is_copy and not self._is_wiped(writing):
            return await self._accept(writing, evidence)
        return await self._miss(writing, current, evidence, verdict)

    async def _take_pin(self, entry: PinEntry) -> Result:
        self._lease.decide()
        if isinstance(current := await self._count(None), Result):
            return await self._close(current)
        fresh_until = self._fresh_until(entry)
        result = await self._run(self._judge.check_pin, self._case, entry.typed.digits, fresh_until)
        self._vouch(result, fresh_until)
        return result

    def _vouch(self, result: Result, fresh_until: float) -> None:
        session = self._lease.session
        if result.accepted:
            session.caller.peer.send(Fresh(fresh_until - session.began))

    def _is_worth_a_look(self, writing: Writing) -> bool:
        looks = self._try.looks if self._try and self._try.sheet == writing.sheet else 0
        # What is kept must be the whole signature, so such an attempt answers only then.
        return not self._case.keeps_ink and is_worth_a_look(
            writing.ink, self._examiner.enough_s, looks
        )

    async def _count(self, sheet: int | None) -> Try | Result:
        if self._try and self._try.sheet == sheet:
            return self._try
        if self._try and self._is_try_open:
            await self._record_try(Result(Outcome.CANCELLED, Reason.WIPED, score=self._try.score))
        counted = await self._run(self._judge.count_try, self._case)
        if isinstance(counted, Result):
            return counted
        self._try, self._is_try_open = Try(sheet, counted), True
        return self._try

    def _verdict(self, writing: Writing, current: Try, evidence: Evidence) -> Verdict:
        scores = [each.score for each in (*self._weighed, evidence)]
        failures = max(current.counted.failures - len(scores), 0)
        needed = needed_score(scores[:-1], failures, self._examiner.pass_mark)
        self._case = replace(self._case, pass_mark=needed + LOOK_MARGIN * (not writing.is_whole))
        if writing.is_whole:
            return weigh(scores, failures, self._examiner.pass_mark)
        passes = look_passes(scores, failures, self._examiner.pass_mark)
        return Verdict.ACCEPT if passes else Verdict.REJECT

    async def _accept(self, writing: Writing, evidence: Evidence) -> Result:
        lease, examiner, fresh_until = self._lease, self._examiner, self._fresh_until(writing)
        lease.decide()
        weighed = [*self._weighed, evidence]
        result = await self._run(self._judge.accept, self._case, examiner, weighed, fresh_until)
        self._vouch(result, fresh_until)
        if not writing.is_whole:
            lease.session.answer(result)
            whole = await lease.whole_of(writing)
            if (
                whole
                and result.accepted
                and (features := await self._run(examiner.features, whole))
            ):
                completed = await self._run(examiner.examine, whole, features, True)
                await self._run(self._judge.keep_whole, self._case, examiner, evidence, completed)
        return result

    async def _miss(
        self, writing: Writing, current: Try, evidence: Evidence, verdict: Verdict
    ) -> Result | None:
        if writing.is_whole and self._case.conceal:
            await asyncio.sleep(writing.time + CONCEALED_REJECTION_S - self._now())
        if not writing.is_whole or self._is_wiped(writing):
            return None
        has_time = self._deadline - self._now() >= LEAST_TIME_TO_SIGN_S
        may_go_on = has_time and not (
            current.is_copy or current.counted.is_last or self._lease.session.ended
        )
        if verdict is Verdict.ONCE_MORE and may_go_on:
            self._weighed.append(evidence)
            self._missed_mark = self._case.pass_mark
            self._lease.ask(self._deadline, self._lease.prompt(Reason.ONCE_MORE))
            await self._record_try(Result(Outcome.REJECT, Reason.ONCE_MORE, score=evidence.score))
            return None
        reason = Reason.REPLAY if current.is_copy else Reason.MISMATCH
        return await self._close(Result.of(reason, score=evidence.score))

    async def _record_try(self, result: Result) -> None:
        self._is_try_open = False
        await self._run(self._judge.record_try, self._case, result)

    async def _close(self, result: Result) -> Result:
        self._lease.decide()
        if self._try and self._is_try_open and result.score is None:
            result = replace(result, score=self._try.score)
        return await self._run(
            partial(self._judge.close, counted=bool(self._try)), self._case, result
        )

    def _is_wiped(self, writing: Writing) -> bool:
        return writing.sheet != self._lease.sheet

    def _fresh_until(self, entry: Writing | PinEntry) -> float:
        return entry.time + self._workers.step_s
