"""What an admin is told of the verifier's date, and vouching for it."""

from paraph.client import Refused
from paraph.messages.admin import DateCheck
from paraph.reasons import Reason
from paraph_verifier.store import audit
from paraph_verifier.store.clock import EARLIEST_DATE, TOLERANCE_S
from paraph_verifier.store.records import Transaction


def check_date(transaction: Transaction) -> DateCheck:
    calendar, clock_s = transaction.moment.calendar, transaction.clock_s
    return DateCheck(
        date=transaction.machine_date,
        is_lost=transaction.machine_date < EARLIEST_DATE,
        ahead_s=calendar.unproved_s(clock_s),
        behind_s=calendar.lag_s,
        wait_s=calendar.wait_s(clock_s),
    )


def confirm_date(transaction: Transaction, date: float, actor: str) -> None:
    """`date` is the one that the admin was shown."""
    if transaction.machine_date < EARLIEST_DATE:
        raise Refused(Reason.BAD_REQUEST, "the verifier's machine has lost the date; set it first")
    if not abs(transaction.machine_date - date) <= TOLERANCE_S:
        raise Refused(Reason.BAD_REQUEST, "the verifier's date has moved since; look again")
    transaction.moment.calendar.confirm(transaction.clock_s)
    transaction.save_calendar()
    audit.append(transaction, audit.Entry("confirm-date", None, "done", actor=actor))
