import random
from collections import Counter

from paraph_verifier.store import audit, door_counts
from paraph_verifier.store.door_counts import DoorCounts


def test_remembered_counts_agree_with_the_trail_as_it_grows_and_is_pruned(home, fake, monkeypatch):
    monkeypatch.setattr(door_counts, "BLOCK", 7)
    rng, counts, began = random.Random(0), DoorCounts(), fake.true_s
    for turn in range(12):
        for _ in range(rng.randrange(15)):
            fake.error_s += rng.uniform(-20, 60)  # so the times are not in order
            decision = rng.choice([("accept", None), ("accept", "pin"), ("reject", "mismatch")])
            entry = audit.Entry(
                rng.choice(["verify", "try"]), None, *decision, None, rng.choice("ab")
            )
            with home.store.writing() as transaction:
                audit.append(transaction, entry)
        if turn % 4 == 3:
            with home.store.writing() as transaction:
                audit.prune(transaction, 365, 25)
        for start in (0, *(began + rng.uniform(0, fake.error_s) for _ in range(3))):
            end = start + rng.choice([300, 10**10])
            trail = home.trail(action="verify", since=start, until=end)
            with home.store.reading() as transaction:
                found = counts.between(transaction, start, end)
            expected = Counter((each.pad, each.outcome, each.reason == "pin") for each in trail)
            assert {count[:3]: count.attempts for count in found} == expected
