"""Device oddities, which are data: see quirks.toml."""

import tomllib
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

import msgspec


class Quirks(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    ids: tuple[str, ...] = ()
    model: str = ""
    hidraw: str | None = None  # the driver that reads its reports
    unsupported: str | None = None
    is_pen: bool = False
    has_screen: bool = False
    position_axes: tuple[int, int] | None = None
    resolution_per_inch: bool = False
    press_release: tuple[int, int] | None = None


def format_ids(vendor: int, product: int) -> str:
    return f"{vendor:04x}:{product:04x}"


def quirks_of(ids: str) -> Quirks:
    fields: dict[str, Any] = {}
    for entry in _entries():
        if any(fnmatchcase(ids, pattern) for pattern in entry["ids"]):
            fields |= entry
    return msgspec.convert(fields, Quirks)


@cache
def _entries() -> list[dict[str, Any]]:
    text = Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
    return list(tomllib.loads(text)["quirk"])
