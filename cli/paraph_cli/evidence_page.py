"""The page that `paraph evidence` writes. It loads nothing and runs nothing."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape

import msgspec
import numpy as np

from paraph.errors import InputError
from paraph.messages.admin import SaleEvidence
from paraph.outcome import Outcome
from paraph.receipts import Statement, check_receipt
from paraph.scan import Specimen
from paraph_cli.prompts import local_time
from paraph_cli.standalone_page import page, paragraph, pictures, table
from paraph_verifier.matching.arrays import Floats
from paraph_verifier.matching.trajectory import RATE_HZ, trajectory_of

PLOT_WIDTH, PLOT_HEIGHT = 800, 160
_SUMMARIES = {
    Outcome.ACCEPT: "The signature matched the references of the person with this id.",
    Outcome.CAPTURED: "A signature was taken. Nobody was verified.",
    Outcome.ENROLLED: "A new person was enrolled. Nobody was verified.",
}
_SOURCES = {
    "pad": "a pad",
    "screen": "the signer's page",
    "app": "the till's own software, so Paraph did not see it being written",
    "scan": "a picture that the till sent, so only its shape was judged",
}


def evidence_page(found: SaleEvidence) -> str:
    result = found.kept.result
    assert result.receipt
    stated = check_receipt(result.receipt, found.receipt_key, result.picture_svg)
    sections = {
        "What happened": _facts(found, stated),
        "What was shown": _shown(stated),
        "The signature": _signature(found),
        "The references": _references(found),
        "Speed and pressure": _plots(found.kept.specimens[-1:], found.references),
        "The receipt": _receipt(found),
        "Its place in the audit trail": _chain(found, stated),
    }
    return page(
        f"Evidence for {stated.reference}",
        paragraph(_SUMMARIES.get(stated.outcome, "No signature was accepted.")),
        *(f"<h2>{heading}</h2>{body}" for heading, body in sections.items() if body),
    )


def _facts(found: SaleEvidence, stated: Statement) -> str:
    result, needed = found.kept.result, found.record.pass_mark if found.record else None
    return _table(
        {
            "Outcome": stated.outcome + (f": {result.message}" if result.message else ""),
            "Time": stated.time,
            "Id": stated.id,
            "Till": stated.till,
            "Pad": stated.pad,
            "The ink came from": _SOURCES.get(stated.ink_from),
            "Score": None if result.score is None else f"{result.score:.2f}",
            "The score needed": None if needed is None else f"{needed:.2f}",
        }
    )


def _shown(stated: Statement) -> str:
    assert stated.shown
    name, detail, consent, on_page = msgspec.structs.astuple(stated.shown)
    rows = {"Name": name, "Detail": detail, "Consent": consent}
    where = (
        "The signer's page was open, and was given these words."
        if on_page
        else "The till sent these words, but no signer's page showed them."
    )
    document = _table({"SHA-256 of the document": stated.document_sha256})
    return (paragraph(where) + _table(rows) if name or detail or consent else "") + document


def _signature(found: SaleEvidence) -> str:
    kept = found.kept
    if kept.specimens and kept.kept_until:
        until = paragraph(f"The store keeps it until {local_time(kept.kept_until)}.")
        return pictures(kept.specimens) + until
    picture = kept.result.picture_svg
    cause = "its time has passed" if kept.sale.keep_days else "the till did not ask for that"
    if kept.result.outcome not in (Outcome.ACCEPT, Outcome.CAPTURED):
        cause = "only that of an accept or a capture is"
    return pictures([picture] if picture else []) + paragraph(
        f"The pen data is not kept, since {cause}."
    )


def _references(found: SaleEvidence) -> str:
    if not found.references or found.enrolled_at is None:
        return ""
    text = f"These are the person's references today, enrolled at {local_time(found.enrolled_at)}"
    is_later = found.record and found.enrolled_at > found.record.time
    text += ", after this sale, which was judged against earlier ones." if is_later else "."
    return pictures(found.references) + paragraph(text)


def _plots(own: Sequence[Specimen], references: Sequence[Specimen]) -> str:
    if not (curves := _curves(own)):
        return ""
    others, plots = _curves(references), []
    for title in curves[0]:
        grey = [each[title] for each in others if title in each]
        plots.append(f"<h3>{title}</h3>{_plot(curves[0][title], grey)}")
    legend = "The dark line is this signature." + (
        " The grey ones are the references." if others else ""
    )
    return paragraph(legend) + "".join(plots)


def _curves(specimens: Iterable[Specimen]) -> list[dict[str, Floats]]:
    """Each as a share of its own average, since pads and sizes differ."""
    all_curves = []
    for specimen in specimens:
        try:
            x, y, pressure, down, _ = trajectory_of(specimen)
        except InputError:  # a scan, or ink without times
            continue
        curves = {"Speed": np.hypot(np.gradient(x), np.gradient(y)), "Pressure": pressure}
        all_curves.append(
            {
                title: values * down / (values[down].mean() or 1)
                for title, values in curves.items()
                if values is not None
            }
        )
    return all_curves


def _plot(own: Floats, others: list[Floats]) -> str:
    curves = [*others, own]
    longest, highest = max(map(len, curves)), max(curve.max() for curve in curves) or 1
    lines = ""
    for curve in curves:
        x, y = np.arange(len(curve)) * PLOT_WIDTH / longest, (1 - curve / highest) * PLOT_HEIGHT
        points = " ".join(map("{:.1f},{:.1f}".format, x, y))
        lines += f'<polyline class="{"own" * (curve is own)}" points="{points}"/>'
    scale = f"From 0 to {longest / RATE_HZ:.1f} s, and from 0 to {highest:.1f} times the average."
    return f'<svg viewBox="0 0 {PLOT_WIDTH} {PLOT_HEIGHT}">{lines}</svg>{paragraph(scale)}'


def _receipt(found: SaleEvidence) -> str:
    saved = msgspec.json.encode({"receipt": found.kept.result.receipt}).decode()
    advice = (
        "Its Ed25519 signature holds under this key. To check that yourself, compare the key with "
        "the one that the till stored at set-up, save the text below as receipt.json, and run "
        "the command: paraph receipt receipt.json --key KEY"
    )
    key = _table({"Key": found.receipt_key})
    return f'{paragraph(advice)}{key}<pre id="receipt">{escape(saved)}</pre>'


def _chain(found: SaleEvidence, stated: Statement) -> str:
    chain, serial = found.chain, stated.serial
    if found.record is None:
        state = "has been pruned by age or number" if serial <= chain.pruned else "is MISSING"
    else:
        agrees = (found.record.outcome, found.record.reference) == (
            stated.outcome,
            stated.reference,
        )
        state = "agrees with the receipt" if agrees else "DIFFERS from the receipt"
    return _table(
        {
            "Record": f"Number {serial}, which {state}",
            "Link of the record before": found.links.get(serial - 1),
            "Its own link": found.links.get(serial),
            "Newest record": chain.head,
            "The chain": f"Intact, in all {chain.records} records"
            if chain.intact
            else f"BROKEN: {chain.problem}",
        }
    )


def _table(rows: Mapping[str, str | None]) -> str:
    return table((), [(label, text) for label, text in rows.items() if text])
