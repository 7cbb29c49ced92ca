"""`paraph receipt`"""

from pathlib import Path
from typing import Annotated

import typer

from paraph.errors import InputError
from paraph.outcome import Outcome
from paraph.receipts import BadReceipt, check_answer
from paraph_cli.common import JsonOption, new_app, report, visible
from paraph_cli.main import EXIT_REFUSED

app = new_app()


@app.command()
def receipt(
    file: Annotated[Path, typer.Argument(help="A JSON answer that holds a receipt.")],
    key: Annotated[str, typer.Option(help="The receipt key that `paraph status` shows.")],
    as_json: JsonOption = False,
) -> None:
    """Check that a receipt, with its picture if any, proves an accept. This needs no verifier."""
    try:
        stated = check_answer(file.read_text(encoding="utf-8-sig"), key)
    except BadReceipt as error:
        report({"valid": False, "reason": str(error)}, f"Not valid: {error}.", as_json=as_json)
        raise typer.Exit(EXIT_REFUSED) from None
    except (OSError, ValueError) as error:
        raise InputError(f"cannot check a receipt in {file}: {error}") from None
    accepted = stated.outcome is Outcome.ACCEPT
    facts = f"{stated.outcome} for {stated.id or 'nobody'} at {stated.time} on {stated.reference}"
    text = f"Valid: {facts}" if accepted else f"Not an accept. The verifier signed: {facts}"
    report(
        {"valid": True, "accepted": accepted, "statement": stated}, visible(text), as_json=as_json
    )
    raise typer.Exit(0 if accepted else EXIT_REFUSED)
