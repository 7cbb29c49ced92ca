"""A release: a root-owned copy of Paraph's environment, which the services run from.

Whoever owns the environment that Paraph was installed into could otherwise change the code that
opens the door. A release never changes once it has its name.

pip fills the environment, but cannot fill a release: it needs wheels or an index, and `install`
promises to work with neither.
"""

import hashlib
import os
import shutil
import stat
import sys
from contextlib import suppress
from importlib import metadata
from importlib.util import cache_from_source
from pathlib import Path

from paraph.errors import Fault, InputError
from paraph_deploy import contents
from paraph_deploy.layout import PACKAGED, RELEASES, Target
from paraph_deploy.programs import call

PYTHON = f"python{sys.version_info.major}.{sys.version_info.minor}"
SITE_PACKAGES = Path("lib", PYTHON, "site-packages")
HIDDEN_FROM_SERVICES = ("/home", "/root", "/run/user", "/tmp", "/var/tmp")

# -I: neither PYTHONPATH nor a user's own packages can add code.
LAUNCHER = """#!{release}/bin/python -I
from paraph_cli.main import main

main()
"""


def build_release(target: Target) -> Path:
    """Copy this Paraph, unless that has been done. Gives the path as the target will see it."""
    release = RELEASES / release_name()
    if target.path(release).is_dir():
        return release
    files, draft = contents.environment_files(), target.path(RELEASES / "draft")
    shutil.rmtree(draft, ignore_errors=True)
    try:
        _make_environment(draft, release)
        previous = target.current_release()
        _copy(files, draft / SITE_PACKAGES, previous and target.path(previous / SITE_PACKAGES))
        _compile(draft, files)
        if target.is_live:
            os.sync()  # a power cut must not leave a named release with empty files
        draft.rename(target.path(release))
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return release


def system_python() -> Path:
    """A Python of this version that root alone can change and that the services can reach."""
    own = Path(sys.executable).resolve()
    for python in (own, Path("/usr/bin", PYTHON), Path("/usr/local/bin", PYTHON)):
        if python.exists() and _is_trusted(python.resolve()):
            return python
    raise InputError(
        f"the services cannot run on {own}, as it is private or not root's, and the system has no "
        f"{PYTHON}; install Paraph in an environment made by `/usr/bin/python3 -m venv`"
    )


def _is_trusted(path: Path) -> bool:
    return not any(map(path.is_relative_to, HIDDEN_FROM_SERVICES)) and all(
        status.st_uid == 0 and status.st_mode & 0o023 == stat.S_IXOTH
        for status in map(Path.stat, (path, *path.parents))
    )


def release_name() -> str:
    """The version, and a digest that tells apart two builds of it."""
    digest = hashlib.sha256(bytes(system_python().resolve()))
    for library in sorted(contents.site_packages().glob("*.dist-info")):
        digest.update(f"{library.name}\0".encode())
    for place, source in contents.own_files().items():
        digest.update(bytes(place) + hashlib.sha256(source.read_bytes()).digest())
    return f"{metadata.version('paraph')}-{digest.hexdigest()[:10]}"


def _copy(files: contents.Files, site: Path, previous_site: Path | None) -> None:
    """Sharing files spares a small board's flash some hundred megabytes at each upgrade."""
    # Only root can change the package's files, and dpkg never writes into one.
    is_packaged = contents.site_packages().is_relative_to(PACKAGED)
    for folder in {place.parent for place in files}:
        (site / folder).mkdir(parents=True, exist_ok=True)
    for place, source in files.items():
        twin = source if is_packaged else previous_site and previous_site / place
        copy, status = site / place, source.stat()
        if twin and _link_if_unchanged(twin, status, copy):
            continue
        shutil.copyfile(source, copy)
        # A compiled file stays valid only while its source keeps its time.
        os.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))
        if status.st_mode & stat.S_IXUSR:
            copy.chmod(0o755)


def _link_if_unchanged(twin: Path, source: os.stat_result, copy: Path) -> bool:
    with suppress(OSError):
        status = twin.stat()
        if (status.st_size, status.st_mtime_ns) == (source.st_size, source.st_mtime_ns):
            os.link(twin, copy)
            return True
    return False


def _make_environment(draft: Path, release: Path) -> None:
    call(system_python(), "-I", "-m", "venv", "--without-pip", draft)
    for script in draft.glob("bin/[Aa]ctivate*"):  # they name the draft
        script.unlink()
    # The release's own path, so that a running process never mixes two releases' modules.
    (draft / "bin/paraph").write_text(LAUNCHER.format(release=release))
    (draft / "bin/paraph").chmod(0o755)


def _compile(draft: Path, files: contents.Files) -> None:
    """The services cannot write here, and would compile each module at every start."""
    lacking = "\n".join(
        str(draft / SITE_PACKAGES / place)
        for place in files
        if place.suffix == ".py" and Path(cache_from_source(place)) not in files
    )
    with suppress(Fault):  # a library may hold files for another Python, which pip skips too
        call(draft / "bin/python", "-I", "-m", "compileall", "-q", "-i", "-", input=lacking)
