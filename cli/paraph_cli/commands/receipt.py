"""`paraph receipt`"""

from pathlib import Path
from typing import Annotated

import msgspec
import typer

from paraph.errors import InputError
from paraph.messages.client import Receipt
from paraph.receipts import BadReceipt, check_receipt
from paraph_cli.common import JsonOption, new_app, report
from paraph_cli.main import EXIT_REFUSED

app = new_app()


class Answer(msgspec.Struct):
    """What `verify --json` and the terminal's API return."""

    receipt: Receipt
    picture_svg: str | None = None


@app.command()
def receipt(
    file: Annotated[Path, typer.Argument(help="A JSON answer that holds a receipt.")],
    key: Annotated[str, typer.Option(help="The receipt key that `paraph status` shows.")],
    as_json: JsonOption = False,
) -> None:
    """Check a receipt, and its picture if there is one. This needs no verifier."""
    try:
        answer = msgspec.json.decode(file.read_text(encoding="utf-8-sig"), type=Answer)
    except (OSError, ValueError, msgspec.DecodeError) as error:
        raise InputError(f"cannot read a receipt from {file}: {error}") from None
    try:
        stated = check_receipt(answer.receipt, key, answer.picture_svg)
    except BadReceipt as error:
        report({"valid": False, "reason": str(error)}, f"Not valid: {error}.", as_json=as_json)
        raise typer.Exit(EXIT_REFUSED) from None
    text = f"Valid: {stated.outcome} for {stated.id} at {stated.time} on {stated.reference}"
    report({"valid": True, "statement": stated}, text, as_json=as_json)
