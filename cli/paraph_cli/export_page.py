"""A person's export as one page that they can read. It needs no other file, and runs no script."""

import time

from paraph.messages.admin import AuditRecord, Exported, KeptSale
from paraph.trail_text import what_happened
from paraph_cli.people_text import details_in_words, state_in_words
from paraph_cli.standalone_page import page, paragraph, pictures, table


def export_page(exported: Exported, raw_name: str) -> str:
    person = exported.profile
    facts = {"Id": person.user, **details_in_words(person.details)}
    facts["Withdrawn badges"] = ", ".join(person.details.withdrawn_badges) or "none"
    facts["PIN"] = f"until {person.pin_last_day}" if person.pin_last_day else "none"
    facts["State"] = state_in_words(person)
    facts["Erased on"] = _when(person.expires_at) if person.expires_at else "no set day"
    title = f"What is stored about {person.details.name or person.user}"
    raw = f" The file {raw_name} holds the same data in full, for programs."
    consents = [(_when(each.time), each.note) for each in person.consents]
    parts = [
        paragraph(f"This page was made on {_when(time.time())}.{raw}"),
        table((), facts.items()),
        _section("Your consent", "", table(("Time", "Note"), consents)),
        _section(
            "Signatures that you enrolled",
            "A signature from a pad is stored with its timing and pressure.",
            pictures(exported.references),
        ),
        _section(
            "Recent signatures",
            "A few accepted signatures are kept, to follow your handwriting as it changes.",
            pictures(exported.refreshed),
        ),
        _section("Scans that wait for a check", "", pictures(exported.scans_in_review)),
        _section("Sales that you signed for", "", "".join(map(_sale, exported.sales))),
        _section(
            "Digests",
            "A digest of each earlier signature lets a copy of it be recognised.",
            paragraph(f"Number kept: {len(exported.fingerprints)}.")
            if exported.fingerprints
            else "",
        ),
        _section(
            "History",
            "The higher a score, the more the signature was like yours.",
            table(("Time", "What happened", "Door", "Score", "By"), map(_row, exported.audit)),
        ),
    ]
    return page(title, *parts)


def _when(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M %Z", time.localtime(seconds))


def _sale(kept: KeptSale) -> str:
    about = (kept.sale.reference, kept.sale.detail, kept.till, kept.result.outcome)
    return paragraph(", ".join(filter(None, about))) + pictures(kept.specimens)


def _row(record: AuditRecord) -> tuple[str, ...]:
    score = "" if record.score is None else f"{record.score:.2f}"
    if record.pass_mark is not None:
        score += f" (needed {record.pass_mark:.2f})"
    what = what_happened(record) + (f" ({record.reference})" if record.reference else "")
    return _when(record.time), what, record.pad or "", score, record.actor or ""


def _section(heading: str, text: str, content: str) -> str:
    return f"<h2>{heading}</h2>" + (paragraph(text) + content if content else paragraph("None."))
