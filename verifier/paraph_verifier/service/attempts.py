"""The course of an attempt, from the claim to the outcome."""

import asyncio
import logging
import math
from contextlib import suppress

from paraph.client import Refused
from paraph.errors import InputError
from paraph.messages.admin import Submit
from paraph.messages.base import PadInfo
from paraph.messages.client import Claim, Result
from paraph.outcome import Outcome
from paraph.reasons import Reason
from paraph.settings.verifier import VerifierSettings
from paraph.signature import Signature
from paraph_verifier.judge import Case, Judge
from paraph_verifier.policy.decoys import Decoys
from paraph_verifier.policy.rate_limit import RateLimit
from paraph_verifier.policy.text import plain_text, user_id
from paraph_verifier.profiles import Profile
from paraph_verifier.service.pads import Pads
from paraph_verifier.service.session import Ended, Session
from paraph_verifier.service.sitting import Sitting
from paraph_verifier.service.workers import Workers

log = logging.getLogger(__name__)


class Attempts:
    def __init__(
        self, judge: Judge, pads: Pads, workers: Workers, settings: VerifierSettings
    ) -> None:
        self._judge = judge
        self._pads = pads
        self._workers = workers
        self._settings = settings
        self._decoys = Decoys(settings.lockout)
        self.rate_limit = RateLimit(settings.attempts_per_pad_per_minute)

    async def claim(self, session: Session, claim: Claim) -> Result:
        user = user_id(claim.user)
        reference = claim.reference and plain_text(claim.reference, "a reference")
        pad: PadInfo | Ended
        try:
            pad = self._pads.choose(claim.pad, session.caller.own_pad)
        except Ended as ended:
            pad = ended
        name = pad.name if isinstance(pad, PadInfo) else None
        if wait_s := self.rate_limit.take(name):
            # Not audited: a flood must not push real decisions out of a bounded trail.
            return pad.result if isinstance(pad, Ended) else _rate_limited(pad, wait_s)
        case = Case(user, session.caller.actor, True, name, reference, claim.picture)
        try:
            return await self._attempt(session, case, pad, claim)
        except Ended as ended:
            return await self._workers.run_door(self._judge.close, case, ended.result)

    async def submit(self, session: Session, request: Submit) -> Result:
        case = Case(user_id(request.user), session.caller.actor, at_pad=False)
        result = await self._workers.run_admin(self._judge_file, case, request)
        if result.reason is Reason.UNUSABLE:
            raise Refused(Reason.UNUSABLE, result.message)
        return result

    def _judge_file(self, case: Case, request: Submit) -> Result:
        profile = self._judge.admit(case)
        if isinstance(profile, Result):
            return self._judge.close(case, profile)
        return self._judge.decide(case, profile, request.specimen)

    async def _attempt(
        self, session: Session, case: Case, pad: PadInfo | Ended, claim: Claim
    ) -> Result:
        if isinstance(pad, Ended) and pad.result.reason is Reason.WRONG_PAD:
            raise pad
        profile = await self._workers.run_door(self._judge.admit, case)
        if isinstance(profile, Result):
            is_decoy = claim.conceal and profile.outcome is Outcome.NOT_ENROLLED
            if refusal := self._decoys.bar(case.user) if is_decoy else profile:
                return await self._workers.run_door(self._judge.close, case, refusal)
        if isinstance(pad, Ended):
            raise pad
        timeout_s = claim.timeout_s or self._settings.timeout_s
        with self._pads.hold(session, pad) as sitting:
            if isinstance(profile, Profile):
                return await self._hear(sitting, case, profile, timeout_s)
            await sitting.take(timeout_s, sitting.prompt())
        result = self._decoys.fail(case.user, profile)
        return await self._workers.run_door(self._judge.close, case, result)

    async def _hear(
        self, sitting: Sitting, case: Case, profile: Profile, timeout_s: float
    ) -> Result:
        self._workers.spawn(self._prepare_meanwhile(profile))
        signed = await sitting.take(timeout_s, sitting.prompt(), profile.hint)
        grace_ends = asyncio.get_running_loop().time() + signed.grace_s
        result = await self._workers.run_door(self._judge.decide, case, profile, signed.signature)
        # The failure is on record already, so hanging up now gains nothing.
        may_be_cut = result.reason is Reason.MISMATCH and signed.grace_s > 0
        if not (may_be_cut and await sitting.pen_returns(grace_ends)):
            return result
        await self._workers.run_door(self._judge.forgive, case)
        # No hint this time: the full pause ends the second signature.
        signed = await sitting.take(
            timeout_s, sitting.prompt(reason=Reason.CUT_SHORT), after_pause=True
        )
        return await self._workers.run_door(self._judge.decide, case, profile, signed.signature)

    async def _prepare_meanwhile(self, profile: Profile) -> None:
        with suppress(InputError):  # the decision meets it again, and reports it
            await self._workers.run_door(profile.prepared, Signature)


def _rate_limited(pad: PadInfo, wait_s: float) -> Result:
    log.warning("the pad %r is over its rate limit", pad.name)
    message = f"too many attempts at this pad; try again in {math.ceil(wait_s)} s"
    return Result.of(Reason.RATE_LIMIT, message, retry_after_s=wait_s)
