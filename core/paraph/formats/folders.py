"""Folders of signature files, as people keep them."""

import re
from pathlib import Path

NOT_SPECIMENS = {"thumbs.db", "desktop.ini"}


def natural_order(name: Path | str) -> list[str | int]:
    words = re.split(r"([0-9]+)", str(name).lower())
    return [int(word) if index % 2 else word for index, word in enumerate(words)]
