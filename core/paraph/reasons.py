"""The closed list of reasons why a request did not succeed. Programs rely on their codes."""

from enum import Enum, StrEnum, auto
from typing import Self

from paraph.outcome import Outcome


class Category(Enum):
    """Who can do something about it."""

    DECISION = auto()  # nothing is wrong: this is the answer
    MISTAKE = auto()  # the caller must ask differently
    NO_PAD = auto()
    NO_VERIFIER = auto()
    FAULT = auto()


class Reason(StrEnum):
    """`text` is said where there is nothing more particular to say.

    `outcome` is how an attempt ends for this reason.
    """

    category: Category
    text: str
    outcome: Outcome

    def __new__(
        cls, code: str, category: Category, text: str = "", outcome: Outcome = Outcome.ERROR
    ) -> Self:
        reason = str.__new__(cls, code)
        reason._value_ = code
        reason.category, reason.text, reason.outcome = category, text, outcome
        return reason

    @classmethod
    def _missing_(cls, value: object) -> "Reason":
        """A newer peer's reason. Its message still tells the cause."""
        return cls.FAULT

    @property
    def is_fault(self) -> bool:
        return self.category not in (Category.DECISION, Category.MISTAKE)

    # How an attempt ends.
    MISMATCH = "mismatch", Category.DECISION, "the signature does not match", Outcome.REJECT
    REPLAY = "replay", Category.DECISION, "this is a copy of an earlier signature", Outcome.REJECT
    NEEDS_REVIEW = (
        "needs-review",
        Category.DECISION,
        "a person should check this scan",
        Outcome.UNCERTAIN,
    )
    REVIEW_QUEUE_FULL = (
        "review-queue-full",
        Category.DECISION,
        "a person should check this scan",
        Outcome.UNCERTAIN,
    )
    DELAYED = "delayed", Category.DECISION, "too many failures", Outcome.LOCKED
    RATE_LIMIT = "rate-limit", Category.DECISION, "too many attempts at this pad", Outcome.LOCKED
    NEEDS_ADMIN = (
        "needs-admin",
        Category.DECISION,
        "too many failures; an admin must unlock this id",
        Outcome.LOCKED,
    )
    UNKNOWN_ID = (
        "unknown-id",
        Category.DECISION,
        "nobody is enrolled under this id",
        Outcome.NOT_ENROLLED,
    )
    EXPIRED = (
        "expired",
        Category.DECISION,
        "the profile has expired; enroll again",
        Outcome.NOT_ENROLLED,
    )
    SCANS_ONLY = (
        "scans-only",
        Category.DECISION,
        "the profile has no pen references",
        Outcome.NOT_ENROLLED,
    )
    SUSPENDED = "suspended", Category.DECISION, "this person is suspended", Outcome.NOT_ENROLLED
    NOT_STARTED = (
        "before-first-day",
        Category.DECISION,
        "this person's first day has not come",
        Outcome.NOT_ENROLLED,
    )
    LEFT = (
        "after-last-day",
        Category.DECISION,
        "this person's last day has passed",
        Outcome.NOT_ENROLLED,
    )
    WRONG_DOOR = (
        "wrong-door",
        Category.DECISION,
        "this person may not use this door",
        Outcome.NOT_ENROLLED,
    )
    WITHDRAWN_BADGE = (
        "withdrawn-badge",
        Category.DECISION,
        "this badge has been withdrawn",
        Outcome.NOT_ENROLLED,
    )
    UNKNOWN_BADGE = (
        "unknown-badge",
        Category.DECISION,
        "nobody holds this badge",
        Outcome.NOT_ENROLLED,
    )
    WRONG_PIN = "wrong-pin", Category.DECISION, "the PIN is wrong", Outcome.REJECT
    PIN = "pin", Category.DECISION, "a PIN was typed instead of a signature", Outcome.ACCEPT
    PEN_ONLY = "pen-only", Category.DECISION, "the profile has no scans", Outcome.NOT_ENROLLED
    NO_SIGNATURE = "no-signature", Category.DECISION, "nobody signed in time", Outcome.TIMEOUT
    UNFINISHED = (
        "unfinished",
        Category.DECISION,
        "time ran out before the signature was complete",
        Outcome.TIMEOUT,
    )
    TIMEOUT = "timeout", Category.DECISION, "nobody signed in time", Outcome.TIMEOUT
    CANCELLED = "cancelled", Category.DECISION, "the attempt was cancelled", Outcome.CANCELLED
    WIPED = "wiped", Category.DECISION, "the signature was begun again", Outcome.CANCELLED
    CLIENT_GONE = "client-gone", Category.DECISION, "the client has gone", Outcome.CANCELLED

    # Why a signature is asked for again.
    LOST_SAMPLES = (
        "lost-samples",
        Category.DECISION,
        "the pad lost part of that signature; please sign again",
    )
    TOO_LONG = (
        "too-long",
        Category.DECISION,
        "that took too long for a signature; please sign again",
    )
    STRAY_TAP = (
        "stray-tap",
        Category.DECISION,
        "that was too little for a signature; please sign again",
    )
    ONCE_MORE = "once-more", Category.DECISION, "please sign once more"

    # Why references are not enrolled.
    TOO_SIMPLE = "too-simple", Category.DECISION
    DUPLICATE = "duplicate", Category.DECISION
    ODD = "odd", Category.DECISION
    INCONSISTENT = "inconsistent", Category.DECISION
    PROFILE_CHANGED = (
        "profile-changed",
        Category.DECISION,
        "the profile changed meanwhile; try again",
    )

    # Slips in a request.
    BAD_REQUEST = "bad-request", Category.MISTAKE
    BAD_FILE = "bad-file", Category.MISTAKE
    NO_FILES = "no-files", Category.MISTAKE
    UNUSABLE = "unusable", Category.MISTAKE
    NO_CONSENT = "no-consent", Category.MISTAKE, "say how the person gave consent"
    MIXED_KINDS = "mixed-kinds", Category.MISTAKE, "enroll pen signatures first, then add the scans"
    TOO_FEW = "too-few", Category.MISTAKE
    TOO_MANY = "too-many", Category.MISTAKE
    TOO_LARGE = "too-large", Category.MISTAKE
    ALREADY_ENROLLED = "already-enrolled", Category.MISTAKE
    NOT_ENROLLED = "not-enrolled", Category.MISTAKE
    NO_REVIEW = "no-review", Category.MISTAKE, "this scan is no longer in the queue"
    KEY_EXISTS = "key-exists", Category.MISTAKE
    NO_KEY = "no-key", Category.MISTAKE
    SEVERAL_PADS = "several-pads", Category.MISTAKE
    WRONG_PAD = "wrong-pad", Category.MISTAKE
    TOO_MANY_PADS = "too-many-pads", Category.MISTAKE

    # Why a till is turned down.
    UNAUTHORIZED = "unauthorized", Category.MISTAKE, "this key is unknown, or has been revoked"
    MISSING_SCOPE = "missing-scope", Category.MISTAKE
    TICKET_EXPIRED = "ticket-expired", Category.MISTAKE, "this ticket is too old; get a new one"
    TICKET_SPENT = "ticket-spent", Category.MISTAKE, "this ticket has been used"
    UNKNOWN_REFERENCE = "unknown-reference", Category.MISTAKE, "no sale has that reference"
    REFERENCE_REUSED = (
        "reference-reused",
        Category.MISTAKE,
        "that reference belongs to another request",
    )
    SALE_ENDED = "sale-ended", Category.MISTAKE, "another attempt has ended this sale"
    SALE_ERASED = "sale-erased", Category.MISTAKE, "that sale has ended, and has been erased"

    # Something is missing or broken.
    NO_PAD = "no-pad", Category.NO_PAD
    PAD_UNPLUGGED = (
        "pad-unplugged",
        Category.NO_PAD,
        "the pad was unplugged, or its capture daemon stopped",
    )
    NO_VERIFIER = "no-verifier", Category.NO_VERIFIER
    VERIFIER_LOST = (
        "verifier-lost",
        Category.NO_VERIFIER,
        "the verifier stopped answering; try again",
    )
    NOT_PERMITTED = "not-permitted", Category.FAULT
    KEY_REFUSED = (
        "key-refused",
        Category.FAULT,
        "this key has been revoked; ask an admin for a new one",
    )
    PAD_BUSY = (
        "pad-busy",
        Category.FAULT,
        "the pad is taking another signature; try again in a moment",
    )
    LATE = "late", Category.FAULT, "the decision came too long after the signature; try again"
    BUSY = "busy", Category.FAULT
    FAULT = "fault", Category.FAULT
