"""The closed list of ways in which an attempt ends."""

from enum import StrEnum


class Outcome(StrEnum):
    ACCEPT = "accept"
    REJECT = "reject"
    UNCERTAIN = "uncertain"
    LOCKED = "locked"
    NOT_ENROLLED = "not-enrolled"
    TIMEOUT = "timeout"
    CANCELLED = "cancelled"
    ERROR = "error"
    # Only for sales in which nobody is verified.
    CAPTURED = "captured"
    ENROLLED = "enrolled"
    REFUSED = "refused"
