"""The admin role: enroll, submit files, see scores, export and erase."""

import secrets
from collections.abc import AsyncIterator, Iterator, Sequence
from datetime import date
from typing import Any, Literal

import msgspec

from paraph.blocking import blocking
from paraph.client import AsyncClient, Client, OnEvent, Refused
from paraph.messages import admin as m
from paraph.messages.base import Role
from paraph.messages.client import Result
from paraph.messages.doors import Door, Doors, GetReport, ListDoors, Report, RetireDoor
from paraph.messages.people import Change, ChangePerson, ImportPeople, ImportPlan, NewPin, SetPin
from paraph.messages.sales import TILL_KEY_PREFIX, Scope
from paraph.reasons import Reason
from paraph.scan import Scan, Specimen
from paraph.signature import Signature


class AsyncAdmin(AsyncClient):
    """A refusal raises `Refused` and a fault `Fault`, except where the answer is a `Result`."""

    _role = Role.ADMIN
    _incoming = m.ToAdmin

    async def enroll(
        self,
        user: str,
        specimens: Sequence[Specimen] = (),
        *,
        consent: str,
        mode: m.EnrollMode = "new",
        count: int = m.DEFAULT_REFERENCES,
        pad: str | None = None,
        timeout_s: float | None = None,
        expires_in_days: float | None = None,
        on_event: OnEvent | None = None,
    ) -> m.User:
        """Enroll from `specimens`, or without any from `count` signatures on the pad."""
        # The verifier would hang up on a message past its size limit, and not say why.
        if len(specimens) > m.MAX_REFERENCES:
            message = f"{len(specimens)} references are too many; the limit is {m.MAX_REFERENCES}"
            raise Refused(Reason.TOO_MANY, message)
        if sum(len(s.grey) for s in specimens if isinstance(s, Scan)) > m.MAX_ENROLLED_PIXELS:
            raise Refused(Reason.TOO_LARGE, "together the scans are too large; crop them")
        request = m.Enroll(
            user, consent, tuple(specimens), mode, count, pad, timeout_s, expires_in_days
        )
        return await self._ask(request, m.User, on_event)

    async def submit(
        self, user: str, specimen: Specimen, *, reference: str | None = None
    ) -> Result:
        """Verify a signature from a file. One that cannot be scored raises `Refused`."""
        return await self._decision(m.Submit(user, specimen, reference))

    async def capture(
        self,
        *,
        pad: str | None = None,
        timeout_s: float | None = None,
        on_event: OnEvent | None = None,
    ) -> Signature:
        return (await self._ask(m.Capture(pad, timeout_s), m.Captured, on_event)).signature

    async def users(self, *, everyone: bool = False) -> list[m.User]:
        """Those who are enrolled or, with `everyone`, also those who are not yet."""
        users: list[m.User] = []
        after: str | None = ""
        while after is not None:
            page = await self._ask(m.ListUsers(after, everyone=everyone), m.UserPage)
            users += page.users
            after = page.after
        return sorted(users, key=lambda user: user.user)

    async def user(self, user: str) -> m.User:
        return await self._ask(m.ShowUser(user), m.User)

    async def find_people(self, /, **wanted: Any) -> m.FoundPeople:
        """By the fields of `FindPeople`."""
        return await self._ask(m.FindPeople(**wanted), m.FoundPeople)

    async def change_person(self, /, user: str, *, is_new: bool = False, **fields: Any) -> m.User:
        """Set the given fields of `Change`."""
        return await self._ask(ChangePerson(Change(user, **fields), is_new), m.User)

    async def plan_import(
        self, changes: Sequence[Change], *, door: str | None = None, suspend_missing: bool = False
    ) -> ImportPlan:
        """What `import_people` would change."""
        return await self._ask(ImportPeople(tuple(changes), door, suspend_missing), ImportPlan)

    async def import_people(
        self,
        changes: Sequence[Change],
        digest: str,
        *,
        door: str | None = None,
        suspend_missing: bool = False,
    ) -> ImportPlan:
        """Make all the changes of the plan with this digest, or none."""
        request = ImportPeople(tuple(changes), door, suspend_missing, digest)
        return await self._ask(request, ImportPlan)

    async def set_pin(self, user: str, last_day: date) -> NewPin:
        return await self._ask(SetPin(user, last_day), NewPin)

    async def end_pin(self, user: str) -> None:
        await self._ask(SetPin(user, None), m.Done)

    async def history(self, /, **wanted: Any) -> m.History:
        """By the fields of `ReadHistory`."""
        return await self._ask(m.ReadHistory(**wanted), m.History)

    async def report(self, /, month: date, by: Literal["door", "person"], **page: Any) -> Report:
        return await self._ask(GetReport(month, by, **page), Report)

    async def doors(self) -> tuple[Door, ...]:
        return (await self._ask(ListDoors(), Doors)).doors

    async def retire_door(self, name: str, replaced_by: str | None = None) -> None:
        await self._ask(RetireDoor(name, replaced_by), m.Done)

    async def unlock(self, user: str) -> m.User:
        return await self._ask(m.Unlock(user), m.User)

    async def set_expiry(self, user: str, expires_in_days: float | None) -> m.User:
        return await self._ask(m.SetExpiry(user, expires_in_days), m.User)

    async def check_date(self, confirmed: float | None = None) -> m.DateCheck:
        return await self._ask(m.CheckDate(confirmed), m.DateCheck)

    async def export(self, user: str) -> m.Exported:
        return await self._ask(m.Export(user), m.Exported)

    async def erase(self, user: str) -> None:
        await self._ask(m.Erase(user), m.Done)

    async def audit_pages(
        self, *, limit: int | None = None, **filters: Any
    ) -> AsyncIterator[Sequence[m.AuditRecord]]:
        """The records that match the fields of `ReadAudit`."""
        request = m.ReadAudit(**filters)
        while limit is None or limit > 0:
            size = min(limit or m.MAX_PAGE, m.MAX_PAGE)
            records = (
                await self._ask(msgspec.structs.replace(request, limit=size), m.AuditPage)
            ).records
            yield records
            if len(records) < size:
                return
            limit = limit and limit - size
            request = msgspec.structs.replace(request, after=records[-1].serial)

    async def check_audit(self, earlier_head: str | None = None) -> m.AuditCheck:
        return await self._ask(m.CheckAudit(earlier_head), m.AuditCheck)

    async def reviews(self) -> tuple[m.ReviewInfo, ...]:
        return (await self._ask(m.ListReviews(), m.Reviews)).reviews

    async def review(self, review: str) -> m.Review:
        return await self._ask(m.ShowReview(review), m.Review)

    async def close_review(
        self, review: str, verdict: Literal["accept", "reject", "discard"]
    ) -> None:
        await self._ask(m.CloseReview(review, verdict), m.Done)

    async def issue_key(self, name: str, role: Role, public_key: str, pad: str | None) -> None:
        await self._ask(m.IssueKey(name, role, public_key, pad), m.Done)

    async def revoke_key(self, name: str) -> None:
        await self._ask(m.RevokeKey(name), m.Done)

    async def keys(self) -> m.Keys:
        return await self._ask(m.ListKeys(), m.Keys)

    async def add_till(self, name: str, scopes: Sequence[Scope]) -> str:
        """Returns the till's key, which cannot be read again."""
        key = TILL_KEY_PREFIX + secrets.token_urlsafe(32)
        await self._ask(m.AddTill(name, tuple(scopes), key), m.Done)
        return key

    async def revoke_till(self, name: str) -> None:
        await self._ask(m.RevokeTill(name), m.Done)

    async def tills(self) -> tuple[m.TillInfo, ...]:
        return (await self._ask(m.ListTills(), m.TillList)).tills

    async def sale(self, reference: str, serial: int | None = None) -> m.SaleEvidence:
        return await self._ask(m.ShowSale(reference, serial), m.SaleEvidence)

    async def erase_sale(self, reference: str, serial: int | None = None) -> None:
        await self._ask(m.EraseSale(reference, serial), m.Done)


class Admin(Client):
    """`AsyncAdmin` for programs without asyncio."""

    _wrapped = AsyncAdmin
    wrapped: AsyncAdmin

    enroll = blocking(AsyncAdmin.enroll)
    submit = blocking(AsyncAdmin.submit)
    capture = blocking(AsyncAdmin.capture)
    users = blocking(AsyncAdmin.users)
    user = blocking(AsyncAdmin.user)
    find_people = blocking(AsyncAdmin.find_people)
    change_person = blocking(AsyncAdmin.change_person)
    plan_import = blocking(AsyncAdmin.plan_import)
    import_people = blocking(AsyncAdmin.import_people)
    set_pin = blocking(AsyncAdmin.set_pin)
    end_pin = blocking(AsyncAdmin.end_pin)
    history = blocking(AsyncAdmin.history)
    report = blocking(AsyncAdmin.report)
    doors = blocking(AsyncAdmin.doors)
    retire_door = blocking(AsyncAdmin.retire_door)
    unlock = blocking(AsyncAdmin.unlock)
    set_expiry = blocking(AsyncAdmin.set_expiry)
    check_date = blocking(AsyncAdmin.check_date)
    export = blocking(AsyncAdmin.export)
    erase = blocking(AsyncAdmin.erase)
    check_audit = blocking(AsyncAdmin.check_audit)
    reviews = blocking(AsyncAdmin.reviews)
    review = blocking(AsyncAdmin.review)
    close_review = blocking(AsyncAdmin.close_review)
    issue_key = blocking(AsyncAdmin.issue_key)
    revoke_key = blocking(AsyncAdmin.revoke_key)
    keys = blocking(AsyncAdmin.keys)
    add_till = blocking(AsyncAdmin.add_till)
    revoke_till = blocking(AsyncAdmin.revoke_till)
    tills = blocking(AsyncAdmin.tills)
    sale = blocking(AsyncAdmin.sale)
    erase_sale = blocking(AsyncAdmin.erase_sale)

    def audit(self, *, limit: int | None = None, **filters: Any) -> Iterator[m.AuditRecord]:
        for page in self.each(self.wrapped.audit_pages(limit=limit, **filters)):
            yield from page
