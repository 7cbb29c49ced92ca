"""Which files make up this copy of Paraph and the libraries that it needs."""

from collections.abc import Iterator
from functools import cache
from importlib import import_module, metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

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
RUNTIME_EXTRAS = ("scans", "plots", "terminal", "postgres")

# Each file by its place under site-packages.
Files = dict[Path, Path]
Libraries = dict[str, metadata.Distribution]


@cache
def installed_extras() -> list[str]:
    extras = []
    for extra in RUNTIME_EXTRAS:
        try:
            _gather("paraph", {extra}, {}, set())
        except metadata.PackageNotFoundError:
            continue
        extras.append(extra)
    return extras


@cache
def libraries() -> Libraries:
    """All that Paraph and its installed extras need, and nothing else in the environment."""
    found: Libraries = {}
    try:
        _gather("paraph", {"", *installed_extras()}, found, set())
    except metadata.PackageNotFoundError as error:
        raise InputError(f"Paraph needs {error.name}; install Paraph again with pip") from None
    del found["paraph"]
    return dict(sorted(found.items()))


def _gather(name: str, extras: set[str], found: Libraries, seen: set[tuple[str, str]]) -> None:
    name = canonicalize_name(name)
    if name not in found:
        found[name] = metadata.distribution(name)
    fresh = [extra for extra in extras if (name, extra) not in seen]
    seen.update((name, extra) for extra in fresh)
    for extra in fresh:
        for need in map(Requirement, found[name].requires or ()):
            if need.marker.evaluate({"extra": extra}) if need.marker else not extra:
                _gather(need.name, {"", *need.extras}, found, seen)


def library_files(library: metadata.Distribution) -> Files:
    if library.read_text("RECORD") is None:
        raise InputError(
            f"{library.name} comes from the system's packages, which cannot be copied; "
            "install Paraph in a virtual environment without --system-site-packages"
        )
    listed = {Path(file): Path(file.locate()) for file in library.files or ()}
    return {
        place: source
        for place, source in listed.items()
        # Scripts lie outside site-packages, and compiled files may have been cleaned away.
        if place.parts[0] != ".." and (place.suffix != ".pyc" or source.exists())
    }


def own_files() -> Files:
    """Found by import and not by pip's record, which an editable install leaves empty."""
    folders = {Path(name): _package_folder(name) for name in PACKAGES}
    folders |= {Path("paraph_deploy", name): shipped(name) for name in ("systemd", "udev")}
    files = {
        place / source.relative_to(folder): source
        for place, folder in folders.items()
        for source in _sources(folder)
    }
    for file in metadata.files("paraph") or ():
        if file.parts[0].endswith(".dist-info") and file.name in ("METADATA", "LICENSE"):
            files[Path(file)] = Path(file.locate())
    return dict(sorted(files.items()))


def _package_folder(name: str) -> Path:
    return Path(import_module(name).__path__[0])


def _sources(folder: Path) -> Iterator[Path]:
    return (
        path for path in folder.rglob("*") if "__pycache__" not in path.parts and path.is_file()
    )
