"""An upgrade whose services do not start. systemd's part is tested in the guest."""

from types import SimpleNamespace

import pytest

from paraph.errors import Fault
from paraph_deploy import installer
from paraph_deploy.layout import Service


@pytest.mark.parametrize(
    ("starting", "left_on", "said"),
    [({"old"}, "old", "runs again"), (set(), "new", "may have been migrated")],
)
def test_it_ends_on_the_release_that_can_open_the_store(monkeypatch, starting, left_on, said):
    def restart(services):
        if services and current[-1] not in starting:
            raise Fault("the verifier did not start")

    current = []
    monkeypatch.setattr(installer, "_switch", lambda _, setup: current.append(setup.release))
    live = SimpleNamespace(restart=restart, compile_matcher=lambda _: None)
    monkeypatch.setattr(installer, "live", live)
    old, new = (SimpleNamespace(release=r, services=(Service.VERIFIER,)) for r in ("old", "new"))
    with pytest.raises(Fault, match=said):
        installer._go_live(None, old, new, print)
    assert current[-1] == left_on
