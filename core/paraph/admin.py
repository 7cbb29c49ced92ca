"""The admin role: enroll, submit files, see scores, export and erase."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

import msgspec

from paraph.client import Client, OnEvent, Refused
from paraph.messages import admin as m
from paraph.messages.base import Role
from paraph.messages.client import Result
from paraph.reasons import Reason
from paraph.scan import Scan, Specimen
from paraph.signature import Signature


class Admin(Client):
    """A refusal raises `Refused` and a fault `Fault`, except where the answer is a `Result`."""

    _role = Role.ADMIN
    _incoming = m.ToAdmin

    def enroll(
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
        return self._ask(request, m.User, on_event)

    def submit(self, user: str, specimen: Specimen) -> Result:
        """Verify a signature from a file. One that cannot be scored raises `Refused`."""
        return self._decision(m.Submit(user, specimen))

    def capture(
        self,
        *,
        pad: str | None = None,
        timeout_s: float | None = None,
        on_event: OnEvent | None = None,
    ) -> Signature:
        return self._ask(m.Capture(pad, timeout_s), m.Captured, on_event).signature

    def users(self) -> list[m.User]:
        users: list[m.User] = []
        after: str | None = ""
        while after is not None:
            page = self._ask(m.ListUsers(after), m.UserPage)
            users += page.users
            after = page.after
        return sorted(users, key=lambda user: user.user)

    def user(self, user: str) -> m.User:
        return self._ask(m.ShowUser(user), m.User)

    def unlock(self, user: str) -> m.User:
        return self._ask(m.Unlock(user), m.User)

    def set_expiry(self, user: str, expires_in_days: float | None) -> m.User:
        return self._ask(m.SetExpiry(user, expires_in_days), m.User)

    def check_date(self, confirmed: float | None = None) -> m.DateCheck:
        return self._ask(m.CheckDate(confirmed), m.DateCheck)

    def export(self, user: str) -> m.Exported:
        return self._ask(m.Export(user), m.Exported)

    def erase(self, user: str) -> None:
        self._ask(m.Erase(user), m.Done)

    def audit(self, *, limit: int | None = None, **filters: Any) -> Iterator[m.AuditRecord]:
        """The records that match the fields of `ReadAudit`, fetched page by page."""
        request = m.ReadAudit(**filters)
        while limit is None or limit > 0:
            size = min(limit or m.MAX_PAGE, m.MAX_PAGE)
            records = self._ask(msgspec.structs.replace(request, limit=size), m.AuditPage).records
            yield from records
            if len(records) < size:
                return
            limit = limit and limit - size
            request = msgspec.structs.replace(request, after=records[-1].serial)

    def check_audit(self, earlier_head: str | None = None) -> m.AuditCheck:
        return self._ask(m.CheckAudit(earlier_head), m.AuditCheck)

    def reviews(self) -> tuple[m.ReviewInfo, ...]:
        return self._ask(m.ListReviews(), m.Reviews).reviews

    def review(self, review: str) -> m.Review:
        return self._ask(m.ShowReview(review), m.Review)

    def close_review(self, review: str, verdict: Literal["accept", "reject", "discard"]) -> None:
        self._ask(m.CloseReview(review, verdict), m.Done)

    def issue_key(self, name: str, role: Role, public_key: str, pad: str | None) -> None:
        self._ask(m.IssueKey(name, role, public_key, pad), m.Done)

    def revoke_key(self, name: str) -> None:
        self._ask(m.RevokeKey(name), m.Done)

    def keys(self) -> m.Keys:
        return self._ask(m.ListKeys(), m.Keys)
