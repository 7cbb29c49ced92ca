"""The release, the files that `install` writes, and the state of the units."""

from collections.abc import Iterator

from paraph_deploy import layout
from paraph_deploy.checks.finding import Finding, fault, ok, warning, wrong_access
from paraph_deploy.installer import Setup
from paraph_deploy.layout import Target
from paraph_deploy.plan import InstallPlan
from paraph_deploy.programs import systemd_is_running, unit_state
from paraph_deploy.release import PYTHON

INSTALL_AGAIN = "run `sudo paraph install`"


def check_release(plan: InstallPlan) -> Iterator[Finding]:
    setup = Setup.found_on(Target())
    if setup.release is None:
        mend = f"{INSTALL_AGAIN}; or set PARAPH_HOME to check services that you run by hand"
        yield fault("install", "Paraph's services are not installed", mend)
        return
    python = setup.release / "bin/python"
    if not python.exists():
        mend = f"install Paraph in a new environment (this one has {PYTHON}), and {INSTALL_AGAIN}"
        yield fault("install", f"{python} is gone, as happens when the system is upgraded", mend)
        return
    problems = [
        problem
        for folder in (layout.PREFIX, layout.RELEASES, setup.release)
        for problem in wrong_access("install", folder, 0o755, "root:root")
    ]
    wanted = plan.files()
    for path in sorted(wanted.keys() | setup.files.keys()):
        if wanted.get(path) != setup.files.get(path):
            message = f"{path} does not match this release and these settings"
            problems.append(fault("install", message, INSTALL_AGAIN))
    yield from problems or [ok("install", f"the services run from {setup.release}")]


def check_units(plan: InstallPlan) -> Iterator[Finding]:
    if not systemd_is_running():
        yield fault("units", "systemd is not running", "boot with it, or use PARAPH_HOME")
        return
    settings = plan.places.settings
    changed_s = settings.stat().st_mtime if settings.exists() else 0
    for service in plan.services:
        yield _judge_unit(service, unit_state(service.unit), changed_s)


def _judge_unit(name: str, state: dict[str, str], settings_changed_s: float) -> Finding:
    journal = f"read `sudo journalctl -u {name}`"
    restarts = int(state["NRestarts"])
    if not state["UnitFileState"]:
        return fault("units", f"{name} is not installed", INSTALL_AGAIN)
    if state["SubState"] == "start" and not restarts:
        return warning("units", f"{name} is still starting", "wait; a first start takes minutes")
    if state["ActiveState"] == "inactive":
        return fault("units", f"{name} is stopped", f"run `sudo systemctl start {name}`")
    if state["ActiveState"] != "active":
        return fault("units", f"{name} keeps failing", journal)
    if state["UnitFileState"] != "enabled":
        return fault(
            "units", f"{name} will not start at boot", f"run `sudo systemctl enable {name}`"
        )
    if int(settings_changed_s) > int(state["ExecMainStartTimestamp"].lstrip("@")):
        return warning("units", f"{name} started before the settings last changed", INSTALL_AGAIN)
    if restarts:
        return warning("units", f"{name} runs, after {restarts} automatic restarts", journal)
    return ok("units", f"{name} runs, and starts at boot")
