"""`paraph convert`"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from paraph.errors import InputError
from paraph.formats import (
    FORMATS,
    ReadOptions,
    decode_signature,
    encode_signature,
    format_for,
    read_signature,
    write_signature,
)
from paraph.settings.capture import Axes
from paraph.signature import Signature
from paraph_cli.common import JsonOption, YesOption, check_output, new_app, report
from paraph_cli.reading import reads_files
from paraph_drivers.axes import UPRIGHT
from paraph_drivers.recordings import is_recording, read_recording

app = new_app()

Writable = Literal["paraph", "iso", "inkml", "signature-pad", "csv", "svg", "png"]


@app.command()
@reads_files
def convert(
    source: Annotated[Path, typer.Argument(metavar="SOURCE", help="A signature or a recording.")],
    target: Annotated[
        Path,
        typer.Argument(metavar="TARGET", help="Ends in .json, .iso, .inkml, .csv, .svg or .png."),
    ],
    to: Annotated[
        Writable | None, typer.Option(help="The format, whatever TARGET ends in.")
    ] = None,
    axes: Annotated[
        Axes | None,
        typer.Option(help="The ways in which a recorded panel's x and y grow, as it is mounted."),
    ] = None,
    yes: YesOption = False,
    as_json: JsonOption = False,
    *,
    reading: ReadOptions,
) -> None:
    """Write a signature in another format, and say what that format cannot keep."""
    name = to or format_for(target)
    signature = _read(source, reading, axes)
    lost = _losses(signature, name)
    exists = target.exists()
    if exists and target.samefile(source):
        raise InputError(f"{target} is the source itself; choose another name")
    if exists and not target.is_file():
        raise InputError(f"{target} is not a plain file; name the file to write")
    check_output(target, yes=yes)
    write_signature(target, signature, name, replace=exists)
    text = f"Wrote {FORMATS[name].title}." + (f" Not kept: {', '.join(lost)}." if lost else "")
    report({"format": name, "lost": lost}, text, as_json=as_json)


def _read(source: Path, reading: ReadOptions, axes: Axes | None) -> Signature:
    if is_recording(source):
        return read_recording(source).upright(axes or UPRIGHT).signature()
    if axes and source.exists():
        raise InputError(f"--axes is for a recording of a device, which {source} is not")
    return read_signature(source, reading)


def _losses(before: Signature, name: str) -> list[str]:
    """Found by a trial round trip, which also refuses what would not read back."""
    if name in ("svg", "png"):
        return ["time", "pressure"]
    after = decode_signature(encode_signature(before, name), name)
    lost = {
        "the pen's path in the air": before.down.count(False) > after.down.count(False),
        "pressure": before.pressure is not None and after.pressure is None,
        "the pad's name": before.pad != after.pad,
        "precision beyond 16 bits a value": name == "iso",
    }
    return [what for what, is_lost in lost.items() if is_lost]
