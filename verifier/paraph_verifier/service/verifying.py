"""Requests to verify: what is checked before a pad is armed, or a file is read."""

import logging
import math
from collections.abc import Awaitable, Callable

from msgspec.structs import replace

from paraph.badges import canonical
from paraph.messages.admin import Submit
from paraph.messages.client import Claim, Result
from paraph.names import plain_text, user_id
from paraph.reasons import Reason
from paraph.scan import Scan
from paraph.settings.verifier import VerifierSettings
from paraph_verifier.claims import Badge, Case
from paraph_verifier.file_judge import FileJudge
from paraph_verifier.judge import Judge
from paraph_verifier.policy.rate_limit import RateLimit
from paraph_verifier.service.attempt import Attempt
from paraph_verifier.service.lease import PadLease
from paraph_verifier.service.pads import ConnectedPads
from paraph_verifier.service.session import Ended, Session
from paraph_verifier.service.workers import Workers

log = logging.getLogger(__name__)


class Verifying:
    def __init__(
        self,
        judge: Judge,
        file_judge: FileJudge,
        pads: ConnectedPads,
        workers: Workers,
        settings: VerifierSettings,
    ) -> None:
        self._judge, self._file_judge = judge, file_judge
        self._pads = pads
        self._workers = workers
        self._settings = settings
        self.rate_limit = RateLimit(settings.attempts_per_pad_per_minute)

    async def claim(self, session: Session, claim: Claim) -> Result:
        badge = None
        if claim.badge is None:
            user = user_id(claim.user)
        else:
            listed_as = user_id(claim.user) if claim.has_list and claim.user else None
            badge = Badge(canonical(claim.badge), claim.has_list, listed_as)
            user = await self._workers.run_door(self._judge.holder_of, badge)
        case = Case(
            user,
            None if badge else claim.user,
            session.caller.actor,
            "pad",
            claim.pad,
            claim.reference and plain_text(claim.reference, "a reference"),
            claim.picture,
            claim.conceal,
            badge=badge,
        )
        return await self.verify(session, case, claim.timeout_s)

    async def verify(self, session: Session, case: Case, timeout_s: float | None) -> Result:
        def attempt(case: Case, lease: PadLease, deadline: float) -> Awaitable[Result]:
            return Attempt(case, lease, self._judge, self._workers, deadline).run()

        return await self.at_pad(session, case, timeout_s, attempt, self._judge.refusal)

    async def at_pad(
        self,
        session: Session,
        case: Case,
        timeout_s: float | None,
        sign: Callable[[Case, PadLease, float], Awaitable[Result]],
        refusal: Callable[[Case], Result | None] = lambda _: None,
    ) -> Result:
        """Hold the pad for `sign`, which records its outcome. Any other ending is recorded here."""
        own_pad, wanted = session.caller.own_pad, case.pad and plain_text(case.pad, "a pad's name")
        try:
            pad = self._pads.choose(wanted, own_pad)
        except Ended as ended:
            if self.rate_limit.take(None):
                return ended.result
            case, result = replace(case, pad=own_pad or wanted), ended.result
            if ended.reason is not Reason.WRONG_PAD:
                barred = await self._workers.run_door(refusal, case)
                result = barred or result
            return await self._workers.run_door(self._judge.close, case, result)
        session.pad = pad.name
        if limited := self.over_limit(f"the pad {pad.name!r}"):
            return limited
        case = replace(case, pad=pad.name, ink_from="screen" if pad.is_screen else "pad")
        deadline = session.began + (timeout_s or self._settings.timeout_s)
        if (refused := await self._workers.run_door(refusal, case)) is None:
            try:
                async with self._pads.hold(session, pad, deadline) as lease:
                    return await sign(case, lease, deadline)
            except Ended as ended:
                refused = ended.result
        return await self._workers.run_door(self._judge.close, case, refused)

    def over_limit(self, source: str) -> Result | None:
        """Not to be audited: a flood must not push real decisions out of a bounded trail."""
        if not (wait_s := self.rate_limit.take(source)):
            return None
        log.warning("%s is over its rate limit", source)
        message = f"{Reason.RATE_LIMIT.text}; try again in {math.ceil(wait_s)} s"
        return Result.of(Reason.RATE_LIMIT, message, retry_after_s=wait_s)

    async def submit(self, session: Session, request: Submit) -> Result:
        case = Case(
            user_id(request.user),
            request.user,
            session.caller.actor,
            "file",
            reference=request.reference and plain_text(request.reference, "a reference"),
            is_scan=isinstance(request.specimen, Scan),
        )
        return await self._workers.run_admin(self._file_judge.decide, case, request.specimen)
