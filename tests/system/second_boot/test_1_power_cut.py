"""The first boot ended as a power cut does: with no shutdown, and no flush of the disk."""

from tests.system import machine
from tests.system.machine import CAPTURE, TERMINAL, VERIFIER
from tests.system.signing import ALICE, outcome_of


def test_the_services_start_by_themselves_and_remember_the_person(admin, client, pen):
    assert [user.user for user in admin.users()] == [ALICE]
    assert outcome_of(client, pen) == "accept"
    machine.until(lambda: machine.is_active(TERMINAL))
    for unit in (VERIFIER, CAPTURE, TERMINAL):
        assert machine.unit_property(unit, "NRestarts") == "0"
    assert machine.faults(machine.doctor()) == []
