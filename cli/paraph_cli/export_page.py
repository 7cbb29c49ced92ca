"""A person's export as one page that they can read. It needs no other file, and runs no script."""

import time
from collections.abc import Iterable, Sequence
from html import escape

from paraph.formats.data_url import picture_url
from paraph.messages.admin import AuditRecord, Exported, KeptSale
from paraph.scan import Specimen
from paraph.trail_text import what_happened
from paraph_cli.people_text import details_in_words, state_in_words

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body { max-width: 56rem; margin: 2rem auto; padding: 0 1rem; font: 1rem/1.5 sans-serif; }
table { width: 100%; border-collapse: collapse; }
th, td { padding: 0.3rem 1rem 0.3rem 0; border-top: 1px solid #ddd; text-align: start; }
img { width: 16rem; height: 8rem; margin: 0.2rem; border: 1px solid #ddd; object-fit: contain; }
</style>
"""


def export_page(exported: Exported, raw_name: str) -> str:
    person = exported.profile
    facts = {"Id": person.user, **details_in_words(person.details)}
    facts["Withdrawn badges"] = ", ".join(person.details.withdrawn_badges) or "none"
    facts["PIN"] = f"until {person.pin_last_day}" if person.pin_last_day else "none"
    facts["State"] = state_in_words(person)
    facts["Erased on"] = _when(person.expires_at) if person.expires_at else "no set day"
    title = escape(f"What is stored about {person.details.name or person.user}")
    raw = f" The file {raw_name} holds the same data in full, for programs."
    consents = [(_when(each.time), each.note) for each in person.consents]
    parts = [
        f"{_HEAD}<title>{title}</title><h1>{title}</h1>",
        _text(f"This page was made on {_when(time.time())}.{raw}"),
        _table((), facts.items()),
        _section("Your consent", "", _table(("Time", "Note"), consents)),
        _section(
            "Signatures that you enrolled",
            "A signature from a pad is stored with its timing and pressure.",
            _pictures(exported.references),
        ),
        _section(
            "Recent signatures",
            "A few accepted signatures are kept, to follow your handwriting as it changes.",
            _pictures(exported.refreshed),
        ),
        _section("Scans that wait for a check", "", _pictures(exported.scans_in_review)),
        _section("Sales that you signed for", "", "".join(map(_sale, exported.sales))),
        _section(
            "Digests",
            "A digest of each earlier signature lets a copy of it be recognised.",
            _text(f"Number kept: {len(exported.fingerprints)}.") if exported.fingerprints else "",
        ),
        _section(
            "History",
            "The higher a score, the more the signature was like yours.",
            _table(("Time", "What happened", "Door", "Score", "By"), map(_row, exported.audit)),
        ),
    ]
    return "\n".join(parts)


def _when(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M %Z", time.localtime(seconds))


def _sale(kept: KeptSale) -> str:
    about = (kept.sale.reference, kept.sale.detail, kept.till, kept.result.outcome)
    return _text(", ".join(filter(None, about))) + _pictures(kept.specimens)


def _row(record: AuditRecord) -> tuple[str, ...]:
    score = "" if record.score is None else f"{record.score:.2f}"
    if record.pass_mark is not None:
        score += f" (needed {record.pass_mark:.2f})"
    what = what_happened(record) + (f" ({record.reference})" if record.reference else "")
    return _when(record.time), what, record.pad or "", score, record.actor or ""


def _section(heading: str, text: str, content: str) -> str:
    return f"<h2>{heading}</h2>" + (_text(text) + content if content else _text("None."))


def _text(text: str) -> str:
    return f"<p>{escape(text)}</p>" if text else ""


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f"<{tag}><bdi>{escape(cell)}</bdi></{tag}>" for cell in cells)

    body = "\n".join(line("td", row) for row in rows)
    return body and f"<table>{line('th', header) if header else ''}\n{body}</table>"


def _pictures(specimens: Iterable[Specimen]) -> str:
    return "".join(f'<img alt="A signature" src="{picture_url(each)}">' for each in specimens)
