"""The course of a till's sale: a verification, a capture or an enrollment."""

from collections.abc import Callable
from functools import partial
from typing import Any

from paraph.client import Refused
from paraph.errors import InputError
from paraph.messages import sales as m
from paraph.messages.admin import Enroll
from paraph.messages.base import Message
from paraph.messages.client import Result
from paraph.names import plain_text, user_id
from paraph.outcome import Outcome
from paraph.reasons import Reason
from paraph.scan import Specimen
from paraph.settings.verifier import VerifierSettings
from paraph_verifier.claims import Case
from paraph_verifier.file_judge import FileJudge
from paraph_verifier.sale_judge import SaleJudge
from paraph_verifier.service.enrollments import Enrollments
from paraph_verifier.service.lease import PadLease
from paraph_verifier.service.requests import Handler
from paraph_verifier.service.session import Session
from paraph_verifier.service.verifying import Verifying
from paraph_verifier.service.workers import Workers
from paraph_verifier.tills import Tills

READING_S = 60.0  # for the consent, before the first signature


class Selling:
    def __init__(
        self,
        tills: Tills,
        sale_judge: SaleJudge,
        file_judge: FileJudge,
        verifying: Verifying,
        enrollments: Enrollments,
        workers: Workers,
        settings: VerifierSettings,
    ) -> None:
        self._tills, self._sale_judge, self._file_judge = tills, sale_judge, file_judge
        self._verifying, self._enrollments = verifying, enrollments
        self._workers, self._settings = workers, settings

    def handlers(self) -> dict[type[Message], Handler]:
        reads: dict[type[Message], Callable[[Any], Message]] = {
            m.CheckKey: self._tills.check,
            m.FindSale: self._tills.find,
            m.IssueTicket: self._tills.issue_ticket,
            m.LookUp: self._tills.look_up,
        }
        return {m.StartSale: self._start} | {
            kind: partial(self._read, work) for kind, work in reads.items()
        }

    async def _read(self, work: Callable[[Any], Message], _: Session, request: Message) -> Message:
        return await self._workers.run_door(work, request)

    async def _start(self, session: Session, request: m.StartSale) -> Result:
        opened, sale = await self._workers.run_door(self._tills.open, request), request.sale
        case = Case(
            user_id(sale.user) if sale.user else "",
            sale.user,
            f"till {opened.till}" if opened.till else session.caller.actor,
            "scan" if sale.scan else "app" if sale.own_ink else "pad",
            None if sale.own_ink else request.pad,
            sale.reference,
            sale.picture or sale.kind == "capture",
            conceal=sale.kind == "verify" and not sale.own_ink,
            is_scan=sale.scan,
            sale=opened,
            attempt=request.attempt,
        )
        if request.came_late:
            return await self._take_back(case)
        timeout_s = sale.timeout_s or request.timeout_s or self._settings.timeout_s
        if sale.own_ink and (limited := self._verifying.over_limit(case.actor)):
            return limited
        if sale.kind == "enroll":
            return await self._enroll(session, case, sale, request.specimens, timeout_s)
        if sale.own_ink:
            if len(request.specimens) != 1:
                raise Refused(Reason.BAD_REQUEST, "only an enrollment takes several signatures")
            decide = self._file_judge.decide if sale.kind == "verify" else self._sale_judge.capture
            return await self._workers.run_admin(decide, case, request.specimens[0])
        if sale.kind == "verify":
            return await self._verifying.verify(session, case, timeout_s)
        return await self._verifying.at_pad(session, case, timeout_s, self._capture)

    async def _take_back(self, case: Case) -> Result:
        if limited := self._verifying.over_limit(case.actor):
            return limited
        return await self._workers.run_door(self._sale_judge.close, case, Result.of(Reason.LATE))

    async def _capture(self, case: Case, lease: PadLease, deadline: float) -> Result:
        signature = await lease.take(deadline, lease.prompt())
        return await self._workers.run_door(self._sale_judge.capture, case, signature)

    async def _enroll(
        self,
        session: Session,
        case: Case,
        sale: m.Sale,
        specimens: tuple[Specimen, ...],
        timeout_s: float,
    ) -> Result:
        judge, run = self._sale_judge, self._workers.run_admin
        request = Enroll(case.user, plain_text(sale.consent or "", "the consent"), specimens)

        async def sign(case: Case, lease: PadLease, _: float) -> Result:
            try:
                taken = await self._enrollments.collect(lease, application, timeout_s, READING_S)
                return await run(judge.enroll, case, application, taken)
            except InputError as error:
                return await run(judge.close, case, _refused(error))

        try:
            application = await run(judge.open_enrollment, case, request)
            if specimens:
                await run(self._enrollments.check_files, application)
                return await run(judge.enroll, case, application, specimens)
        except InputError as error:
            return await run(judge.close, case, _refused(error))
        return await self._verifying.at_pad(session, case, timeout_s, sign)


def _refused(error: InputError) -> Result:
    reason = error.reason if isinstance(error, Refused) else Reason.UNUSABLE
    return Result(Outcome.REFUSED, reason, str(error))
