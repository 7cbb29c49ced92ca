"""The course of an enrollment, from files or signature by signature on a pad."""

import asyncio
from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from paraph.client import Refused
from paraph.errors import InputError
from paraph.messages.admin import Capture, Captured, Enroll, User
from paraph.messages.client import Prompt
from paraph.names import plain_text, user_id
from paraph.reasons import Reason
from paraph.scan import Specimen
from paraph.settings.verifier import VerifierSettings
from paraph.signature import Signature
from paraph_verifier.registrar import Application, Registrar
from paraph_verifier.service.lease import PadLease
from paraph_verifier.service.pads import ConnectedPads
from paraph_verifier.service.session import Ended, Session
from paraph_verifier.service.workers import Workers

MAX_REPEATS = 5  # signatures asked for again, before the enrollment is refused


class Enrollments:
    def __init__(
        self,
        registrar: Registrar,
        pads: ConnectedPads,
        workers: Workers,
        settings: VerifierSettings,
    ) -> None:
        self._registrar = registrar
        self._pads = pads
        self._workers = workers
        self._settings = settings

    async def enroll(self, session: Session, request: Enroll) -> User:
        consent = plain_text(request.consent, "the note of consent")
        request = replace(request, user=user_id(request.user), consent=consent)
        actor = session.caller.actor
        try:
            if request.specimens:
                return await self._workers.run_admin(self._from_files, request, actor)
            return await self._from_pad(session, request)
        except (Ended, InputError) as error:
            reason = _reason(error)
            await self._workers.run_admin(
                self._registrar.record_refusal, request.user, actor, reason
            )
            raise

    async def capture(self, session: Session, request: Capture) -> Captured:
        pad = self._pads.choose(request.pad, session.caller.own_pad)
        timeout_s = request.timeout_s or self._settings.timeout_s
        async with self._pads.hold(session, pad, session.began + timeout_s) as lease:
            signature = await lease.take(session.began + timeout_s, lease.prompt())
        await self._workers.run_admin(
            self._registrar.record_capture, pad.name, session.caller.actor
        )
        return Captured(signature)

    def check_files(self, application: Application) -> None:
        specimens = application.request.specimens
        if flaw := self._registrar.find_flaw(application, specimens, complete=True):
            raise Refused(flaw.reason, flaw.message, flaw.index)

    def _from_files(self, request: Enroll, actor: str) -> User:
        application = self._registrar.open(request, actor)
        self.check_files(application)
        return self._registrar.commit(application, request.specimens, None)

    async def _from_pad(self, session: Session, request: Enroll) -> User:
        caller = session.caller
        application = await self._workers.run_admin(self._registrar.open, request, caller.actor)
        pad = self._pads.choose(request.pad, caller.own_pad)
        timeout_s = request.timeout_s or self._settings.timeout_s
        async with self._pads.hold(session, pad, session.began + timeout_s) as lease:
            taken = await self.collect(lease, application, timeout_s)
        return await self._workers.run_admin(self._registrar.commit, application, taken, pad.name)

    async def collect(
        self, lease: PadLease, application: Application, timeout_s: float, reading_s: float = 0
    ) -> Sequence[Specimen]:
        count = application.request.count
        taken: list[Signature] = []
        prompt, repeats = lease.prompt(None, 1, count), 0
        while len(taken) < count:
            deadline = asyncio.get_running_loop().time() + timeout_s + (0 if taken else reading_s)
            taken.append(await lease.take(deadline, prompt))
            check = partial(self._registrar.find_flaw, complete=len(taken) == count)
            if (flaw := await self._workers.run_admin(check, application, taken)) is None:
                prompt = lease.prompt(None, len(taken) + 1, count)
                continue
            repeats += 1
            if flaw.index is None or repeats > MAX_REPEATS:
                raise Refused(flaw.reason, flaw.message)
            del taken[flaw.index]
            prompt = Prompt(lease.pad, len(taken) + 1, count, flaw.reason, flaw.message)
        return taken


def _reason(error: Ended | InputError) -> Reason:
    if isinstance(error, Ended):
        return error.as_refusal().reason
    return error.reason if isinstance(error, Refused) else Reason.UNUSABLE
