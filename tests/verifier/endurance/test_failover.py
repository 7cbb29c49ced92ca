"""Two verifiers and many doors: one verifier is killed under load."""

import itertools
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from paraph.client import Client
from paraph.messages.client import Result
from tests.commands import until
from tests.peers import QuickPad, enroll, genuine, stranger, wait_for_pad
from tests.site import Site


class Try(NamedTuple):
    reference: str
    is_genuine: bool
    result: Result
    started: float
    ended: float


def keep_signing(pad, home, tries, stop):
    with Client(home) as client:
        for number in itertools.takewhile(lambda _: not stop.is_set(), itertools.count()):
            is_genuine, reference = number % 3 > 0, f"{pad.name} {number}"
            probe = genuine(5 + number % 200) if is_genuine else stranger()
            started = time.monotonic()
            result = pad.verify(client, pad.name, probe, reference=reference, timeout_s=5)
            tries.append(Try(reference, is_genuine, result, started, time.monotonic()))


def accepts_since(tries, moment):
    return [each for each in tries if each.result.accepted and each.started > moment]


def test_killing_one_of_two_verifiers_under_load(postgres, tmp_path, length):
    tries = {f"door {number}": [] for number in range(length(8, 50))}
    stop = threading.Event()
    with Site(tmp_path, postgres.new_database()) as site, ThreadPoolExecutor(len(tries)) as pool:
        doors = []
        for name in tries:
            enroll(site.admin, name)
            home = site.door(name)
            doors.append((site.enter_context(QuickPad(home, name)), home, tries[name]))
        for name, verifier in itertools.product(tries, site.verifiers):
            wait_for_pad(verifier, name)
        running = [pool.submit(keep_signing, *door, stop) for door in doors]
        try:
            until(lambda: all(len(own) >= 6 for own in tries.values()), 300)
            site.verifiers[1].kill("serve")
            killed = time.monotonic()
            until(lambda: all(accepts_since(own, killed) for own in tries.values()), 300)
        finally:
            stop.set()
        for door in running:
            door.result()
        audited = {record.reference: record.outcome for record in site.admin.audit()}
        assert site.admin.check_audit().intact
    everything = list(itertools.chain(*tries.values()))
    assert not any(each.result.accepted and not each.is_genuine for each in everything)
    decided = [each for each in everything if each.result.outcome != "error"]
    assert all(audited[each.reference] == each.result.outcome for each in decided)
    slowest_s = max(accepts_since(own, killed)[0].ended for own in tries.values()) - killed
    print(
        f"\n{len(tries)} doors, {len(decided)} decisions, {len(everything) - len(decided)} errors"
    )
    print(f"every door had accepted again {slowest_s:.1f} s after the kill")
