"""Messages that only the admin socket takes. Times are seconds since the Unix epoch."""

from datetime import date
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from paraph.messages.base import Message, Note, PadName, Role
from paraph.messages.client import FromClient, Reference, Result, Timeout, ToClient
from paraph.messages.doors import Doors, GetReport, ListDoors, Report, RetireDoor
from paraph.messages.people import (
    ChangePerson,
    Details,
    ImportPeople,
    ImportPlan,
    NewPin,
    PersonState,
    SetPin,
)
from paraph.messages.sales import Key, Sale, Scope
from paraph.outcome import Outcome
from paraph.scan import Scan, Specimen
from paraph.signature import Signature

MIN_REFERENCES = 3
DEFAULT_REFERENCES = 5
MAX_REFERENCES = 12  # of each kind
MAX_ENROLLED_PIXELS = 48_000_000  # in one request
MAX_PAGE = 1000

PageSize = Annotated[int, Meta(ge=1, le=MAX_PAGE)]
Serial = Annotated[int, Meta(ge=0, le=2**62)]
EnrollMode = Literal["new", "add", "replace"]
Days = Annotated[float, Meta(gt=0, le=36_500)]

AUDIT_ACTIONS = (
    *("verify", "try", "verify-file", "capture", "show-review", "review"),
    *("enroll", "unlock", "set-expiry", "export", "erase", "expire", "bring-back"),
    *("issue-key", "revoke-key", "rotate-key", "backup", "restore", "prune", "confirm-date"),
    *("add-till", "revoke-till", "till-enroll", "evidence", "erase-sale"),
    *("change", "set-pin", "retire-door", "damaged"),
)


class Enroll(Message, frozen=True):
    """Enroll from `specimens`, or if there are none from `count` signatures on the pad."""

    user: str
    consent: Note
    specimens: tuple[Specimen, ...] = ()
    mode: EnrollMode = "new"
    count: Annotated[int, Meta(ge=1, le=MAX_REFERENCES)] = DEFAULT_REFERENCES
    pad: PadName | None = None
    timeout_s: Timeout | None = None
    expires_in_days: Days | None = None


class Submit(Message, frozen=True):
    user: str
    specimen: Specimen
    reference: Reference | None = None


class Capture(Message, frozen=True):
    """Take one signature from a pad and hand it over, unscored and unstored."""

    pad: PadName | None = None
    timeout_s: Timeout | None = None


class ListUsers(Message, frozen=True):
    """With `everyone`, also the people who are not enrolled yet."""

    after: str = ""
    limit: PageSize = MAX_PAGE
    everyone: bool = False


class FindPeople(Message, frozen=True):
    """`text` is a badge, or words of a name or an id, whatever their case and accents."""

    text: Note = ""
    state: PersonState | None = None
    door: PadName | None = None
    offset: Serial = 0
    limit: PageSize = 50


class ReadHistory(Message, frozen=True):
    """All the records of one person, or else everyone's decisions, below the serial `before`."""

    user: str | None = None
    door: PadName | None = None
    day: date | None = None
    outcomes: tuple[Outcome, ...] = ()
    before: Serial | None = None
    limit: PageSize = 50


class ShowUser(Message, frozen=True):
    user: str


class Unlock(Message, frozen=True):
    user: str


class SetExpiry(Message, frozen=True):
    """With no days, the profile never expires."""

    user: str
    expires_in_days: Days | None


class CheckDate(Message, frozen=True):
    """With `confirmed`, the admin vouches that the verifier's date is about that."""

    confirmed: float | None = None


class Export(Message, frozen=True):
    user: str


class Erase(Message, frozen=True):
    user: str


class ReadAudit(Message, frozen=True):
    """Records past the serial number `after`, oldest first unless `newest_first`."""

    user: str | None = None
    action: Note | None = None
    outcome: Note | None = None
    pad: Note | None = None
    since: float | None = None
    until: float | None = None
    after: Serial | None = None
    newest_first: bool = False
    limit: PageSize = MAX_PAGE


class CheckAudit(Message, frozen=True):
    earlier_head: Note | None = None


class ListReviews(Message, frozen=True):
    pass


class ShowReview(Message, frozen=True):
    review: Note


class CloseReview(Message, frozen=True):
    """Record a person's verdict on an uncertain scan, and erase the scan."""

    review: Note
    verdict: Literal["accept", "reject", "discard"]


class IssueKey(Message, frozen=True):
    """Admit a CURVE public key. The secret half never reaches the verifier."""

    name: PadName
    role: Role
    public_key: Annotated[str, Meta(min_length=40, max_length=40)]
    pad: PadName | None = None


class RevokeKey(Message, frozen=True):
    name: PadName


class ListKeys(Message, frozen=True):
    pass


class AddTill(Message, frozen=True):
    name: PadName
    scopes: tuple[Scope, ...]
    key: Key


class RevokeTill(Message, frozen=True):
    name: PadName


class ListTills(Message, frozen=True):
    pass


class ShowSale(Message, frozen=True):
    """`serial`, from the receipt, chooses among the sales of several tills."""

    reference: Reference
    serial: Serial | None = None


class EraseSale(ShowSale, frozen=True):
    pass


class Done(Message, frozen=True):
    pass


class DatedConsent(msgspec.Struct, frozen=True):
    time: float
    note: str
    mode: EnrollMode


class User(Message, frozen=True):
    """`consent` was given at `enrolled_at`. `consents` holds every one, oldest first.

    A person who is not enrolled yet has none, and no `enrolled_at`.
    """

    user: str
    pen_references: int
    scan_references: int
    refreshed_references: int
    enrolled_at: float | None
    consent: str
    expires_at: float | None
    failures: int
    locked: bool
    retry_after_s: float | None
    consents: tuple[DatedConsent, ...] = ()
    expired: bool = False
    scan_failures: int = 0
    scans_locked: bool = False
    state: PersonState = "ready"
    details: Details = Details()
    pin_last_day: date | None = None


class FoundPeople(Message, frozen=True):
    """One page of the `total` who match, in order of name."""

    users: tuple[User, ...]
    total: int


class DateCheck(Message, frozen=True):
    """Jumps of the date that are not yet proved, and how long verifiers must run until they are."""

    date: float
    is_lost: bool
    ahead_s: float
    behind_s: float
    wait_s: float


class UserPage(Message, frozen=True):
    """`after` fetches the next page; it is absent from the last."""

    users: tuple[User, ...]
    after: str | None


class Captured(Message, frozen=True):
    signature: Signature


class AuditRecord(msgspec.Struct, frozen=True):
    """`user` is absent once the pseudonym has been unlinked."""

    serial: int
    time: float
    action: str
    pseudonym: str | None
    user: str | None
    outcome: str | None
    reason: str | None
    score: float | None
    pad: str | None
    actor: str | None
    reference: str | None
    pass_mark: float | None = None  # what this score had to reach


class AuditPage(Message, frozen=True):
    records: tuple[AuditRecord, ...]


class History(Message, frozen=True):
    """Newest first. `names` holds the name of each id."""

    records: tuple[AuditRecord, ...]
    has_more: bool
    names: dict[str, str]


class AuditCheck(Message, frozen=True):
    """`head` names the newest record; kept elsewhere, it shows a later rollback."""

    intact: bool
    records: int
    head: str
    problem: str | None = None
    pruned: int = 0


class KeptSale(msgspec.Struct, frozen=True):
    """`specimens` are there until `kept_until`, if the till asked for that."""

    sale: Sale
    till: str | None
    result: Result
    specimens: tuple[Specimen, ...]
    kept_until: float | None


class SaleEvidence(Message, frozen=True):
    """`references` were enrolled at `enrolled_at`. `links` are the record's and the one before."""

    kept: KeptSale
    references: tuple[Specimen, ...]
    enrolled_at: float | None
    record: AuditRecord | None
    links: dict[int, str]
    chain: AuditCheck
    receipt_key: str


class Exported(Message, frozen=True):
    """All that the store holds about one person."""

    profile: User
    references: tuple[Specimen, ...]
    refreshed: tuple[Signature, ...]
    fingerprints: tuple[bytes, ...]
    scans_in_review: tuple[Scan, ...]
    audit: tuple[AuditRecord, ...]
    sales: tuple[KeptSale, ...] = ()


class ReviewInfo(msgspec.Struct, frozen=True):
    review: str
    user: str
    time: float
    expires_at: float
    score: float
    reference: str | None = None
    pass_mark: float | None = None


class Reviews(Message, frozen=True):
    reviews: tuple[ReviewInfo, ...]


class Review(Message, frozen=True):
    info: ReviewInfo
    scan: Scan
    references: tuple[Specimen, ...]


class KeyInfo(msgspec.Struct, frozen=True):
    name: str
    role: Role
    pad: str | None
    issued_at: float


class Keys(Message, frozen=True):
    keys: tuple[KeyInfo, ...]
    verifier_key: str


class TillInfo(msgspec.Struct, frozen=True):
    name: str
    scopes: tuple[Scope, ...]
    added_at: float


class TillList(Message, frozen=True):
    tills: tuple[TillInfo, ...]


FromAdmin = (
    FromClient
    | Enroll
    | Submit
    | Capture
    | ListUsers
    | FindPeople
    | ChangePerson
    | SetPin
    | ImportPeople
    | ReadHistory
    | GetReport
    | ListDoors
    | RetireDoor
    | ShowUser
    | Unlock
    | SetExpiry
    | CheckDate
    | Export
    | Erase
    | ReadAudit
    | CheckAudit
    | ListReviews
    | ShowReview
    | CloseReview
    | IssueKey
    | RevokeKey
    | ListKeys
    | AddTill
    | RevokeTill
    | ListTills
    | ShowSale
    | EraseSale
)
ToAdmin = (
    ToClient
    | Done
    | User
    | UserPage
    | FoundPeople
    | NewPin
    | ImportPlan
    | History
    | Report
    | Doors
    | DateCheck
    | Captured
    | AuditPage
    | AuditCheck
    | Exported
    | Reviews
    | Review
    | Keys
    | TillList
    | SaleEvidence
)
