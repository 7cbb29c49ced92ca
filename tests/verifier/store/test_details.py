"""Badges, doors, days and PINs: in the store, under wrong clocks, and through restores."""

import random
from collections import Counter
from contextlib import suppress
from datetime import date, timedelta

import msgspec
import pytest

from paraph.client import Refused
from paraph.messages import admin as m
from paraph.messages.people import Change, ChangePerson, ImportPeople, SetPin
from paraph.reasons import Reason
from paraph_verifier import admission
from paraph_verifier.fleet import Fleet, Sighting
from paraph_verifier.staff import Staff
from paraph_verifier.store import audit, integrity, people, rotation
from paraph_verifier.store.clock import DAY_S
from paraph_verifier.store.doors import KnownDoor
from tests.stores import behind_its_back, damage


def change(home, user, *, is_new=False, **fields):
    request = ChangePerson(Change(user, **fields), is_new)
    return Staff(home.store, home.settings).change(request, "test")


def set_pin(home, user, last_day):
    return Staff(home.store, home.settings).set_pin(SetPin(user, last_day), "test")


def import_people(home, *changes, **options):
    staff = Staff(home.store, home.settings)
    plan = staff.import_people(ImportPeople(changes, **options), "test")
    return staff.import_people(ImportPeople(changes, approved=plan.digest, **options), "test")


def holder(home, badge, listed_as=None):
    with home.store.reading() as transaction:
        found = admission.holder(transaction, badge, listed_as)
    return found and found.user


def bar(home, user, door="front", by_badge=True):
    with home.store.reading() as transaction:
        return admission.bar(transaction, people.find(transaction, user), door, by_badge=by_badge)


def takes_pin(home, user, typed):
    with home.store.reading() as transaction:
        pin = admission.valid_pin(transaction, people.find(transaction, user))
    return admission.pin_matches(pin, typed)


def shown(home, user):
    return home.roster.show(m.ShowUser(user), "test")


def is_whole(home):
    with home.store.reading() as transaction:
        return integrity.examine(transaction).problem is None


def in_days(fake, days):
    return date.fromtimestamp(fake.true_s) + timedelta(days)


def test_a_person_keeps_their_details_and_their_trail_when_they_enroll(home):
    added = change(home, "ada", is_new=True, name="Ada", add_badges=("00:4a",), doors=("front",))
    assert (added.state, added.enrolled_at, added.consents) == ("not-enrolled", None, ())
    assert home.users() == {}
    with pytest.raises(Refused, match="nobody is enrolled"):
        home.enroll("ada", mode="add")
    enrolled = home.enroll("ada")
    assert (enrolled.state, enrolled.details, len(enrolled.consents)) == ("ready", added.details, 1)
    assert holder(home, "4A") == "ada"
    assert (bar(home, "ada"), bar(home, "ada", "back", False)) == (None, Reason.WRONG_DOOR)
    trail = [(record.action, record.reason) for record in home.trail() if record.user == "ada"]
    assert trail == [("change", "added badge-given doors name"), ("enroll", "new")]


def test_a_profile_without_details_passes_anywhere(home):
    home.enroll("ada")
    assert (bar(home, "ada", "any", False), holder(home, "1")) == (None, None)
    assert not takes_pin(home, "ada", "")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"add_badges": ("01",)}, "both ada and bo would hold the badge 1"),
        ({"add_badges": ("--",)}, "needs a letter or a digit"),
        ({"withdraw_badges": ("1",)}, "bo has no badge 1"),
        ({"name": "a\u202eb"}, "control characters"),
        ({"first_day": date(2027, 2, 1), "last_day": date(2027, 1, 1)}, "before their first"),
        ({"is_new": True}, "there is a person bo already"),
    ],
)
def test_a_wrong_change_is_refused_with_its_cause(home, fields, cause):
    change(home, "ada", is_new=True, add_badges=("1",))
    before = change(home, "bo", is_new=True)
    with pytest.raises(Refused, match=cause):
        change(home, "bo", **fields)
    assert shown(home, "bo") == before


def test_an_import_swaps_badges_and_changes_all_or_nothing(home):
    import_people(home, Change("ada", badges=("1",)), Change("bo", badges=("2",)), Change("cy"))
    plan = import_people(home, Change("ada", badges=("2",)), Change("bo", badges=("1",)))
    assert (holder(home, "1"), holder(home, "2"), plan.missing) == ("bo", "ada", 1)
    with pytest.raises(Refused, match="would hold"):
        import_people(home, Change("new", badges=("3",)), Change("cy", badges=("1",)))
    with pytest.raises(Refused, match="the list has Ada, the store ada"):
        import_people(home, Change("Ada"))
    staff, changes = (
        Staff(home.store, home.settings),
        (Change("new", badges=("3",)), Change("cy", "C")),
    )
    plan = staff.import_people(ImportPeople(changes), "test")
    change(home, "cy", suspended=True)
    with pytest.raises(Refused, match="changed meanwhile"):
        staff.import_people(ImportPeople(changes, approved=plan.digest), "test")
    assert holder(home, "3") is None
    import_people(home, Change("ada"), Change("cy"), suspend_missing=True)
    assert [bar(home, user) for user in ("ada", "bo", "cy")] == [None, *[Reason.SUSPENDED] * 2]
    assert is_whole(home)


def test_no_stale_list_gives_a_lost_badge_back(home):
    import_people(home, Change("ada", badges=("1",)))
    change(home, "ada", withdraw_badges=("1",), add_badges=("2",))
    assert "1 was withdrawn" in import_people(home, Change("ada", badges=("1",))).notes[0]
    plan = import_people(home, Change("ada", add_badges=("1",)), door="front")
    assert "stays withdrawn" in plan.notes[0]
    assert (holder(home, "1"), holder(home, "1", "ada"), holder(home, "2")) == (None, None, "ada")
    assert holder(home, "9", "listed only") == "listed only"
    change(home, "ada", add_badges=("1",))
    assert holder(home, "1") == "ada"


def test_the_lists_of_two_doors_admit_the_same_people_as_before(home):
    home.enroll("ada")
    import_people(home, Change("ada", add_badges=("1",)), Change("bo", add_badges=("2",)), door="a")
    import_people(home, Change("bo", add_badges=("2",)), door="b")
    passes = [(u, door) for u in ("ada", "bo") for door in "abc" if not bar(home, u, door)]
    assert passes == [("ada", "a"), ("bo", "a"), ("bo", "b")]
    assert bar(home, "ada", "till", by_badge=False) is None
    with pytest.raises(Refused, match="would hold"):
        import_people(home, Change("cy", add_badges=("1",)), door="c")


def test_days_and_pins_end_however_the_date_is_set(home, fake):
    change(home, "ada", is_new=True, first_day=in_days(fake, 2), last_day=in_days(fake, 5))
    pin = set_pin(home, "ada", in_days(fake, 4)).pin
    assert bar(home, "ada") is Reason.NOT_STARTED
    fake.error_s = 3 * DAY_S
    assert bar(home, "ada") is Reason.NOT_STARTED
    fake.error_s = 0
    home.run(fake, 4)
    assert (bar(home, "ada"), takes_pin(home, "ada", pin)) == (None, True)
    assert not takes_pin(home, "ada", f"{int(pin) + 1:06}")
    fake.lose_date()
    assert not takes_pin(home, "ada", pin)
    fake.error_s = 0
    home.run(fake, 1)
    assert (bar(home, "ada"), takes_pin(home, "ada", pin)) == (None, False)
    home.run(fake, 1)
    for error_s in (0, -3 * DAY_S, -fake.true_s):
        fake.error_s = error_s
        home.tidy()
        assert (bar(home, "ada"), takes_pin(home, "ada", pin)) == (Reason.LEFT, False)
        assert shown(home, "ada").state == "left"


def test_a_pin_is_bounded_replaced_and_never_given_out_again(home, fake):
    home.enroll("ada")
    for days in (-1, 367):
        with pytest.raises(Refused, match="last day is from"):
            set_pin(home, "ada", in_days(fake, days))
    made = set_pin(home, "ada", in_days(fake, 0))
    assert made.pin not in repr(made)
    exported = home.roster.export(m.Export("ada"), "test")
    assert exported.profile.pin_last_day == in_days(fake, 0)
    told = msgspec.json.encode([exported.profile, exported.audit]).decode()
    assert f'"{made.pin}"' not in told
    assert "digest" not in told
    set_pin(home, "ada", None)
    assert not takes_pin(home, "ada", made.pin)


def test_erasure_takes_the_badges_and_a_rotation_keeps_them(home):
    import_people(home, Change("ada", badges=("1",)), Change("bo", badges=("2",)))
    home.erase("ada")
    if home.url:
        rotation.prepare(home.store, home.key_file)
    rotation.rotate(home.store, home.key_file, "test")
    assert (holder(home, "1"), holder(home, "1", "ada"), holder(home, "2")) == (None, None, "bo")
    assert len(behind_its_back(home.store, "SELECT 1 FROM records WHERE kind = 'badge'")) == 1
    assert is_whole(home)


@pytest.fixture
def backup(home, tmp_path):
    """Taken while ada had a badge and a PIN, which she has lost since. Nothing changed for bo."""
    for first, user in enumerate(["ada", "bo"]):
        home.enroll(user, first)
        change(home, user, add_badges=(f"{first + 1}",))
    home.pin = set_pin(home, "ada", date.today() + timedelta(9)).pin
    home.back_up(tmp_path / "backup.db")
    set_pin(home, "ada", None)
    change(home, "ada", withdraw_badges=("1",), suspended=True)
    return tmp_path / "backup.db"


def assert_nothing_came_back(home):
    assert (holder(home, "1"), holder(home, "2"), bar(home, "bo")) == (None, "bo", None)
    assert (bar(home, "ada"), takes_pin(home, "ada", home.pin)) == (Reason.SUSPENDED, False)
    assert home.users()["ada"].pen_references == 3
    assert is_whole(home)


@pytest.mark.parametrize("lost", ["", "person", "badge", "person deleted", "person trail"])
def test_a_restore_brings_back_no_badge_no_pin_and_no_suspended_person(home, backup, lost):
    for kind in lost.split():
        damage(home.store, kind, "remove")
    if "trail" in lost:
        with home.store.writing() as transaction:
            audit.prune(transaction, 0, 1)
    changes = home.restore(backup).changes
    assert changes.suspended == ["ada"] * ("person" in lost)
    assert_nothing_came_back(home)


@pytest.mark.parametrize("is_erased", [False, True])
def test_nor_does_bringing_the_person_back(home, backup, is_erased):
    if is_erased:
        home.erase("ada")
    home.restore(backup, bring_back=["ada"])
    assert_nothing_came_back(home)


def test_someone_brought_back_takes_no_badge_from_its_next_holder(home, backup):
    home.erase("bo")
    import_people(home, Change("cy", badges=("2",)), Change("bo", "Bo", badges=("3",)))
    home.restore(backup, bring_back=["bo"])
    assert (holder(home, "2"), holder(home, "3")) == ("cy", "bo")
    assert home.users()["bo"].pen_references == 3
    assert is_whole(home)


def test_a_newer_backup_brings_its_changes_and_undoes_none_of_ours(home, backup, tmp_path):
    change(home, "bo", add_badges=("5",), last_day=date(2099, 1, 1))
    home.back_up(tmp_path / "newer.db")
    home.restore(backup, discard_store=True)
    assert not takes_pin(home, "ada", home.pin)
    change(home, "bo", withdraw_badges=("2",), doors=("front",))
    home.restore(tmp_path / "newer.db")
    assert (holder(home, "1"), bar(home, "ada")) == (None, Reason.SUSPENDED)
    details = shown(home, "bo").details
    assert (details.badges, details.doors, details.last_day) == ((), ("front",), date(2099, 1, 1))
    assert is_whole(home)


@pytest.mark.parametrize("home", ["sqlite"], indirect=True)
def test_a_store_that_no_longer_opens_still_tells_who_has_changed(home, backup):
    home.store.database.scrub()
    home.stop()
    with home.places.store.open("r+b") as file:
        file.write(bytes(100))
    assert home.restore(backup).set_aside
    assert_nothing_came_back(home)


@pytest.mark.parametrize("home", ["sqlite"], indirect=True)
@pytest.mark.parametrize("seed", range(6))
def test_whatever_came_before_it_a_restore_admits_nobody_who_was_shut_out(home, tmp_path, seed):
    rng, users, backups = random.Random(seed), ("ada", "bo", "cy"), []
    steps = [
        lambda user: change(home, user, is_new=True),
        lambda user: home.enroll(user),
        lambda user: change(home, user, add_badges=(rng.choice("123"),)),
        lambda user: change(home, user, badges=()),
        lambda user: change(home, user, suspended=rng.random() < 0.4),
        lambda user: change(home, user, doors=rng.choice([None, ("front",), ("lab",)])),
        lambda user: rng.random() < 0.3 and home.erase(user),
    ]

    def admitted():
        holders = [(badge, holder(home, badge)) for badge in "123"]
        doors = ("front", "lab")
        return {(b, u, door) for b, u in holders for door in doors if u and not bar(home, u, door)}

    for turn in range(8):
        for _ in range(16):
            with suppress(Refused):
                rng.choice(steps)(rng.choice(users))
        if turn % 2 == 0:
            home.back_up(tmp_path / f"{turn}.db")
            backups.append(tmp_path / f"{turn}.db")
            continue
        before, lost = admitted(), rng.sample(["person", "badge", "alias"], rng.randrange(3))
        for kind in lost:
            damage(home.store, kind, rng.choice(["flip", "remove"]))
        home.restore(rng.choice(backups))
        assert admitted() <= before if "person" in lost else admitted() == before
        assert is_whole(home)


@pytest.mark.parametrize("is_erased_first", [True, False])
def test_an_expired_profile_leaves_its_limits_to_the_next(fake, home, tmp_path, is_erased_first):
    home.enroll("ada", expires_in_days=1)
    change(home, "ada", add_badges=("1", "2"), doors=("lab",), suspended=True)
    change(home, "ada", withdraw_badges=("1",))
    home.back_up(tmp_path / "backup")
    if is_erased_first:
        home.run(fake, days=2)
        assert (shown(home, "ada").pen_references, shown(home, "ada").consents) == (0, ())
    else:
        home.stay_off(fake, days=2)
    home.enroll("ada", 3)
    home.restore(tmp_path / "backup")
    import_people(home, Change("ada", badges=("1",)))
    assert (holder(home, "1"), holder(home, "2"), bar(home, "ada")) == (None, "ada", "suspended")
    change(home, "ada", suspended=False)
    assert (bar(home, "ada"), bar(home, "ada", "lab")) == ("wrong-door", None)
    assert is_whole(home)


def test_a_list_lifts_only_what_a_list_has_set(home):
    early, late = date(2040, 1, 1), date(2041, 1, 1)
    import_people(home, *(Change(each, suspended=True, last_day=early) for each in ("ada", "bo")))
    change(home, "ada", suspended=True, last_day=early)
    for last_day in (late, None):
        everyone = (Change(each, suspended=False, last_day=last_day) for each in ("ada", "bo"))
        assert len(import_people(home, *everyone).notes) == 2
        own, other = shown(home, "ada").details, shown(home, "bo").details
        assert (own.suspended, own.last_day) == (True, early)
        assert (other.suspended, other.last_day) == (False, last_day)


def test_a_replaced_pad_takes_over_the_people_of_the_old_one(home):
    def retire(replaced_by):
        Fleet(home.store, "test", None).retire(seen, "old", replaced_by, "test")

    pads = {name: KnownDoor(name) for name in ("old", "new")}
    seen = Sighting(frozenset({"new"}), frozenset(), pads, Counter())
    Fleet(home.store, "test", None).record(seen)
    change(home, "ada", is_new=True, doors=("old",))
    change(home, "bo", is_new=True, doors=("lab",))
    for wrong, named in ((None, "only door of 1"), ("nwe", "no other door")):
        with pytest.raises(Refused, match=named):
            retire(wrong)
    retire("new")
    assert (bar(home, "ada", "new"), bar(home, "bo", "new")) == (None, "wrong-door")


def test_a_doors_later_list_takes_off_whom_it_no_longer_has(home):
    ada, bo = Change("ada", add_badges=("1",)), Change("bo", add_badges=("2",))
    for door in ("front", "back"):
        import_people(home, ada, bo, door=door)
    import_people(home, ada, door="front")
    assert (bar(home, "ada"), bar(home, "bo"), bar(home, "bo", "back")) == (
        None,
        "wrong-door",
        None,
    )
