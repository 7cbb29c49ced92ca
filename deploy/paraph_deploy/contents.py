"""Which files make up this copy of Paraph and the environment that it runs in."""

import os
from collections.abc import Iterator
from functools import cache
from importlib import import_module, metadata
from pathlib import Path

from packaging.requirements import Requirement

from paraph.errors import InputError
from paraph_deploy.layout import shipped

PACKAGES = (
    "paraph",
    "paraph_drivers",
    "paraph_daemon",
    "paraph_verifier",
    "paraph_terminal",
    "paraph_desk",
    "paraph_deploy",
    "paraph_tools",
    "paraph_cli",
)
# What leads out of the environment, and kernels that numba has cached in it.
LEFT_OUT = (".pth", "direct_url.json", ".nbc", ".nbi")

# Each file by its place under site-packages.
Files = dict[Path, Path]


@cache
def has_extra(extra: str) -> bool:
    return all(
        any(metadata.distributions(name=need.name))
        for need in map(Requirement, metadata.requires("paraph") or ())
        if need.marker and need.marker.evaluate({"extra": extra})
    )


def site_packages() -> Path:
    sites = {Path(str(each.locate_file(""))).resolve() for each in metadata.distributions()}
    if len(sites) != 1:
        raise InputError(
            f"this Python takes libraries from {' and '.join(sorted(map(str, sites)))}; install "
            "Paraph in a virtual environment without --system-site-packages"
        )
    return sites.pop()


def environment_files() -> Files:
    return dict(_files(site_packages(), Path())) | own_files()


def own_files() -> Files:
    """Found by import, since an editable install leaves them outside the environment."""
    folders = {Path(name): Path(import_module(name).__path__[0]) for name in PACKAGES}
    folders |= {Path("paraph_deploy", name): shipped(name) for name in ("systemd", "udev")}
    files = (file for place, folder in folders.items() for file in _files(folder, place))
    return dict(sorted(file for file in files if "__pycache__" not in file[0].parts))


def _files(folder: Path, place: Path) -> Iterator[tuple[Path, Path]]:
    for entry in os.scandir(folder):
        if entry.is_dir():
            yield from _files(folder / entry.name, place / entry.name)
        elif not entry.name.endswith(LEFT_OUT):
            yield place / entry.name, folder / entry.name
