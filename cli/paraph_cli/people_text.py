"""People and changes to them, in words."""

import math
from collections.abc import Iterator

from paraph.messages.admin import User
from paraph.messages.people import Details, Difference


def references_in_words(user: User) -> str:
    counts = {"pen": user.pen_references, "scan": user.scan_references}
    return (" and ".join(f"{n} {kind}" for kind, n in counts.items() if n) or "no") + " references"


def state_in_words(user: User) -> str:
    if user.state == "locked" and user.retry_after_s:
        return f"delayed for {math.ceil(user.retry_after_s)} s"
    if user.state == "ready":
        return "open, but not for scans" if user.scans_locked else "open"
    return user.state.replace("-", " ")


def details_in_words(details: Details) -> dict[str, str]:
    doors = "all" if details.doors is None else ", ".join(details.doors) or "none"
    return {
        "Name": details.name or "none",
        "Badges": ", ".join(details.badges) or "none",
        "Doors": doors + (" by badge, and all by id" if details.doors_for_badges_only else ""),
        "First day": str(details.first_day or "none"),
        "Last day": str(details.last_day or "none"),
        "Suspended": "yes" if details.suspended else "no",
    }


def difference_in_words(difference: Difference) -> Iterator[str]:
    before, after = (
        details_in_words(d or Details()) for d in (difference.before, difference.after)
    )
    for label, text in after.items():
        if difference.before is None and (text != before[label] or label == "Doors"):
            yield f"{label.lower()}: {text}"
        elif text != before[label]:
            yield f"{label.lower()}: {before[label]} -> {text}"
