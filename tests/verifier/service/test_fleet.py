"""Every door that should be there, and the people index, with one verifier and with two."""

import json
from datetime import date
from importlib.metadata import version

import pytest
from prometheus_client.parser import text_string_to_metric_families

from paraph.client import Refused
from paraph.messages import pad as m
from paraph.messages.admin import FindPeople
from paraph.messages.base import PadInfo, Role
from paraph.messages.client import Cancel, Result
from paraph.messages.doors import ListDoors
from paraph.reasons import Reason
from paraph_tools.simulated.sandbox import Sandbox
from tests.commands import paraph, until
from tests.peers import QuickPad, Wire, arm, enroll, genuine, quick_pad, stranger
from tests.site import Site

ODD_NAME = 'back "door" \\'


def door_named(admin, name):
    return next((door for door in admin.doors() if door.name == name), None)


def state_of(admin, name):
    door = door_named(admin, name)
    return door and door.state


def test_a_real_daemons_door_stays_listed_through_its_absence_and_a_restart(tmp_path):
    with Sandbox(tmp_path) as sandbox:
        admin = sandbox.admin()
        (door,) = admin.doors()
        assert (door.name, door.state, door.version) == ("simulated", "ready", version("paraph"))
        with pytest.raises(Refused, match="is connected"):
            admin.retire_door("simulated")
        sandbox.kill("capture")
        until(lambda: state_of(admin, "simulated") == "offline")
        assert "the pad 'simulated' has gone" in sandbox.log("serve")
        last_seen = admin.doors()[0].last_seen
        sandbox.stop("serve")
        sandbox.start("serve")
        assert [(each.state, each.last_seen) for each in admin.doors()] == [("offline", last_seen)]
        assert "simulated  offline" in paraph("status", home=tmp_path).stdout
        findings = json.loads(paraph("doctor", "--json", home=tmp_path).stdout)["findings"]
        assert [each["status"] for each in findings if each["check"] == "doors"] == ["fault"]
        assert paraph("doors", "retire", "simulatd", home=tmp_path).returncode == 2
        assert paraph("doors", "retire", "simulated", home=tmp_path).returncode == 0
        assert admin.doors() == ()
        assert next(admin.audit(action="retire-door")).pad == "simulated"
    done = paraph("status", "--metrics", home=tmp_path)
    assert (done.returncode, "paraph_verifier_up 0" in done.stdout) == (3, True)


def test_a_missing_pad_is_told_from_a_missing_daemon(verifier, admin):
    with Wire(verifier.home, Role.PAD) as daemon:
        daemon.send(m.Pads((PadInfo("side"),), "0.9", "pi-7"))
        daemon.send(m.Pads((), "0.9", "pi-7"))
        daemon.flush()
        door = door_named(admin, "side")
        assert (door.state, door.host, door.version) == ("pad-missing", "pi-7", "0.9")
    until(lambda: state_of(admin, "side") == "offline")


def test_lost_samples_and_rejections_reach_the_metrics(verifier, admin, client, user, door, daemon):
    daemon.send(m.Spoiled(arm(door, daemon, user), Reason.LOST_SAMPLES))
    daemon.flush()
    door.send(Cancel())
    door.expect(Result)
    with quick_pad(verifier, ODD_NAME) as pad:
        outcomes = [pad.verify(client, user, each).outcome for each in (stranger(), genuine(5))]
        assert outcomes == ["reject", "accept"]
        text = paraph("status", "--metrics", home=verifier.home).stdout
    found = {
        (sample.name, sample.labels.get("door")): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert found["paraph_door_lost_samples_total", "manual"] == 1
    assert found["paraph_door_up", ODD_NAME] == 1
    assert found["paraph_door_reject_ratio", ODD_NAME] == 0.5
    assert door_named(admin, "manual").lost_samples == 1


def test_only_an_admin_is_told_of_the_doors_or_the_people(door):
    for request in (ListDoors(), FindPeople()):
        door.send(request)
        assert door.expect(m.Refusal).reason is Reason.BAD_REQUEST


def test_each_verifier_of_a_site_knows_the_doors_and_people_of_the_other(tmp_path, postgres):
    with Site(tmp_path, postgres.new_database()) as site:
        first, second = site.admin, site.verifiers[1].admin()
        home = site.door("lab", only=1)
        assert state_of(first, "lab") == "never-seen"
        with QuickPad(home, "lab") as pad:
            until(lambda: state_of(first, "lab") == "ready")
            assert first.find_people().total == 0
            enroll(second, "jn")
            second.change_person("jn", name="José Núñez", add_badges=("77",))
            for text in ("nunez JOSE", "0077", "jn"):
                assert [each.user for each in first.find_people(text=text).users] == ["jn"]
            assert pad.verify(second, "jn", genuine(5)).accepted
        until(lambda: state_of(first, "lab") == "offline")
        assert door_named(first, "lab").accepted == 1
        history = first.history(door="lab", day=date.today())
        assert ([each.outcome for each in history.records], history.names) == (
            ["accept"],
            {"jn": "José Núñez"},
        )
        assert first.history(user="jn", outcomes=("accept",)).records == history.records
        assert first.report(date.today(), "person").rows[0].accepted == 1
        second.erase("jn")
        assert first.find_people(text="jose").total == 0
        assert first.report(date.today(), "person").rows[0].subject is None
        with pytest.raises(Refused, match="still has the keys"):
            first.retire_door("lab")
        for role in ("pad", "client"):
            first.revoke_key(f"lab-{role}")
        first.retire_door("lab")
        assert second.doors() == ()
