"""Requests to verify: what is checked before a pad is armed, or a file is read."""

import logging
import math

from paraph.messages.admin import Submit
from paraph.messages.base import PadInfo
from paraph.messages.client import Claim, Result
from paraph.names import plain_text, user_id
from paraph.reasons import Reason
from paraph.scan import Scan
from paraph.settings.verifier import VerifierSettings
from paraph_verifier.claims import Case
from paraph_verifier.file_judge import FileJudge
from paraph_verifier.judge import Judge
from paraph_verifier.policy.rate_limit import RateLimit
from paraph_verifier.service.attempt import Attempt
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
        caller = session.caller
        case = Case(
            user_id(claim.user),
            claim.user,
            caller.actor,
            at_pad=True,
            pad=caller.own_pad or (claim.pad and plain_text(claim.pad, "a pad's name")),
            reference=claim.reference and plain_text(claim.reference, "a reference"),
            picture=claim.picture,
            conceal=claim.conceal,
        )
        pad: PadInfo | Ended
        try:
            pad = self._pads.choose(claim.pad, caller.own_pad)
            case = case._replace(pad=pad.name)
        except Ended as ended:
            pad = ended
        if wait_s := self.rate_limit.take(pad.name if isinstance(pad, PadInfo) else None):
            # Not audited: a flood must not push real decisions out of a bounded trail.
            return pad.result if isinstance(pad, Ended) else _rate_limited(pad, wait_s)
        deadline = session.began + (claim.timeout_s or self._settings.timeout_s)
        result = await self._refusal(case, pad)
        if result is None and isinstance(pad, PadInfo):
            try:
                async with self._pads.hold(session, pad, deadline) as lease:
                    return await Attempt(case, lease, self._judge, self._workers, deadline).run()
            except Ended as ended:
                result = ended.result
        assert result
        return await self._workers.run_door(self._judge.close, case, result)

    async def submit(self, session: Session, request: Submit) -> Result:
        case = Case(
            user_id(request.user),
            request.user,
            session.caller.actor,
            at_pad=False,
            reference=request.reference and plain_text(request.reference, "a reference"),
            is_scan=isinstance(request.specimen, Scan),
        )
        return await self._workers.run_admin(self._file_judge.decide, case, request.specimen)

    async def _refusal(self, case: Case, pad: PadInfo | Ended) -> Result | None:
        trouble = pad.result if isinstance(pad, Ended) else None
        if trouble and trouble.reason is Reason.WRONG_PAD:
            return trouble
        return await self._workers.run_door(self._judge.refusal, case) or trouble


def _rate_limited(pad: PadInfo, wait_s: float) -> Result:
    log.warning("the pad %r is over its rate limit", pad.name)
    message = f"{Reason.RATE_LIMIT.text}; try again in {math.ceil(wait_s)} s"
    return Result.of(Reason.RATE_LIMIT, message, retry_after_s=wait_s)
