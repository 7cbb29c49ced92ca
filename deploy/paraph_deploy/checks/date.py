"""Whether the store has reason to doubt the machine's date."""

from collections.abc import Iterator

from paraph.messages.admin import DateCheck
from paraph_deploy.checks.finding import Finding, fault, warning

HOUR_S = 3600
LONG_S = 7 * 24 * HOUR_S  # a machine that is off for the night or the weekend is nothing to tell


def doubt_in_words(check: DateCheck) -> str | None:
    if check.is_lost:
        return "the machine has lost the date, so ages grow only while a verifier runs"
    if not (check.ahead_s or check.behind_s):
        return None
    back, ahead = f"back by {_span(check.behind_s)}", f"ahead by {_span(check.ahead_s)}"
    return (
        f"the date has jumped {back if check.behind_s else ahead}, which erases nothing until "
        f"it is confirmed, or verifiers have run for {_span(check.wait_s)} more"
    )


def date_findings(check: DateCheck) -> Iterator[Finding]:
    doubt = doubt_in_words(check)
    if doubt and check.is_lost:
        yield fault("date", doubt, "set the date, and turn on NTP if there is a network")
    elif doubt and (check.behind_s or check.ahead_s > LONG_S):
        yield warning("date", doubt, "set the date or, if it is right, run `paraph date --confirm`")


def _span(seconds: float) -> str:
    hours = seconds / HOUR_S
    return f"{hours:.1f} hours" if hours < 48 else f"{hours / 24:.0f} days"
