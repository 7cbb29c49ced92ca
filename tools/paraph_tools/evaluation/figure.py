"""What the plots share."""

from pathlib import Path

from matplotlib.figure import Figure

from paraph.errors import InputError
from paraph.files import private_file

# Told apart with any colour vision.
BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#8c8c8c"


def save(figure: Figure, path: Path) -> None:
    """The file is private, since it may show a signature."""
    try:
        with private_file(path, replace=True) as stream:
            figure.savefig(stream, format=path.suffix[1:].lower(), dpi=120)
    except PermissionError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
