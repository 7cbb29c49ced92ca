"""A trail of several pages, across a change of the clocks."""

import csv
import json
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from paraph.messages.admin import MAX_PAGE
from paraph_tools.simulated.sandbox import Sandbox
from paraph_verifier.store import audit, people
from tests.commands import paraph
from tests.stores import Home

# Both zones change their clocks on this day, and neither is a whole number of hours from UTC then.
START_S = datetime(2026, 4, 4, tzinfo=UTC).timestamp()
TIMES_S = [START_S + 41.7 * number for number in range(2 * MAX_PAGE + 1)]
USERS = ["ada", "=bo", None]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = Home(folder := tmp_path_factory.mktemp("trail"))
    with home.store.writing() as transaction:
        named = [people.create(transaction, user).pseudonym for user in USERS[:2]] + ["erased"]
        for number, time_s in enumerate(TIMES_S):
            entry = audit.Entry("verify", named[number % 3], "accept")._asdict()
            audit.append_row(transaction, entry | {"time": time_s, "clock_s": transaction.clock_s})
    home.stop()
    with Sandbox(folder, pad=False):
        yield folder


@pytest.mark.parametrize("zone", ["Australia/Lord_Howe", "Pacific/Chatham"])
def test_every_record_has_its_own_id_and_local_time(home, zone, monkeypatch):
    monkeypatch.setenv("TZ", zone)
    exported = json.loads(paraph("audit", "--action", "verify", "--json", home=home).stdout)
    times = [datetime.fromtimestamp(int(each), ZoneInfo(zone)).isoformat() for each in TIMES_S]
    assert times[0][-6:] != times[-1][-6:]
    assert [record["time"] for record in exported] == times
    assert [record["user"] for record in exported] == USERS * (len(TIMES_S) // 3)
    printed = paraph("audit", "--action", "verify", "--csv", home=home).stdout
    rows = list(csv.DictReader(printed.splitlines()))
    assert [row["time"] for row in rows] == times
    assert {row["user"] for row in rows} == {"ada", "'=bo", ""}
