"""Audit records in words."""

from paraph.messages.admin import AuditRecord
from paraph.reasons import Reason

_REASONS = {reason.value: reason.text for reason in Reason} | {
    Reason.ONCE_MORE: "a near miss, so another signature was asked for",
    Reason.NO_PAD: "the pad was not connected",
    Reason.WRONG_PAD: "the key is for another pad",
    Reason.SEVERAL_PADS: "no pad was named",
    Reason.UNUSABLE: "the signature could not be scored",
    Reason.FAULT: "the verifier met a fault",
}
_OUTCOMES = {
    "accept": "Accepted",
    "reject": "Rejected",
    "not-enrolled": "Not admitted",
    "timeout": "Timed out",
    "error": "Fault",
}
_ACTIONS = {
    "enroll": "Enrollment",
    "unlock": "Unlocked",
    "change": "Details changed",
    "set-pin": "PIN",
    "set-expiry": "Expiry set",
    "export": "Data exported",
    "show-review": "A scan was looked at",
    "review": "A scan was checked",
    "till-enroll": "Enrollment at a till",
    "evidence": "A sale was looked up",
    "erase-sale": "A sale was erased",
    "bring-back": "Brought back from a backup",
}
_DECISIONS = ("verify", "verify-file", "try")


def heading_of(record: AuditRecord) -> str:
    if record.action not in _DECISIONS:
        return _ACTIONS.get(record.action, _plain(record.action).capitalize())
    outcome = record.outcome or ""
    return _OUTCOMES.get(outcome, _plain(outcome).capitalize())


def cause_of(record: AuditRecord) -> str:
    reason = record.reason or ""
    if record.action in _DECISIONS:
        return _REASONS.get(reason) or _plain(reason)
    if record.action == "change":
        return ", ".join(map(_plain, reason.split()))
    outcome = "" if record.outcome == "done" else record.outcome
    return ", ".join(filter(None, (outcome, reason if " " in reason else _plain(reason))))


def what_happened(record: AuditRecord) -> str:
    return ": ".join(filter(None, (heading_of(record), cause_of(record))))


def _plain(code: str) -> str:
    return code.replace("-", " ")
