"""`paraph evidence`"""

import re
from pathlib import Path
from typing import Annotated

import typer

from paraph.admin import Admin
from paraph.files import write_private
from paraph_cli.common import (
    JsonOption,
    YesOption,
    check_output,
    confirm,
    new_app,
    report,
    visible,
)

app = new_app()


@app.command()
def evidence(
    reference: Annotated[str, typer.Argument(help="The till's reference for the sale.")],
    out: Annotated[
        Path | None, typer.Option(help="The page to write; else evidence-REFERENCE.html.")
    ] = None,
    serial: Annotated[
        int | None,
        typer.Option(min=1, help="The receipt's serial, where several tills used the reference."),
    ] = None,
    erase: Annotated[
        bool, typer.Option("--erase", help="Erase what is kept of the sale instead.")
    ] = False,
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Write one self-contained page about a sale, for a dispute."""
    if erase:
        confirm(f"Erase all that is kept of the sale {visible(reference)}?", yes=yes)
        with Admin() as admin:
            admin.erase_sale(reference, serial)
        report({"erased": reference}, f"Erased {visible(reference)}.", as_json=as_json)
        return
    from paraph_cli.evidence_page import evidence_page

    plain = re.sub(r"[^\w-]+", "_", reference)[:60]
    out = out or Path(f"evidence-{plain}.html")
    check_output(out, yes=yes)
    with Admin() as admin:
        found = admin.sale(reference, serial)
    write_private(out, evidence_page(found).encode(), replace=True)
    has_ink = bool(found.kept.specimens)
    text = f"Wrote {out}. " + (
        "It shows how the person signs, so guard it." if has_ink else "No pen data is kept of it."
    )
    report({"file": str(out), "has_ink": has_ink}, text, as_json=as_json)
