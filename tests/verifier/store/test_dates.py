"""A wrong date erases nothing, lets nobody expired in, and shortens nobody's time."""

import pytest

from paraph.client import Refused
from paraph.messages import admin as m
from paraph.scan import Scan
from paraph_verifier.store import reviews
from paraph_verifier.store.clock import DAY_S
from tests.stores import append, chain

YEAR_S = 366 * DAY_S
WRONG_DATES = {
    "1970": lambda fake: fake.lose_date(),
    "behind": lambda fake: setattr(fake, "error_s", -YEAR_S),
    "ahead": lambda fake: setattr(fake, "error_s", YEAR_S),
}


def expired(home):
    return {name: user.expired for name, user in home.users().items()}


def check_date(home, confirmed=None):
    return home.roster.check_date(m.CheckDate(confirmed), "test")


def test_weeks_with_the_date_a_year_ahead_erase_nothing(fake, home):
    home.enroll("ada", expires_in_days=300)
    home.run(fake, days=40)
    with home.store.writing() as transaction:
        reviews.add(transaction, "ada", Scan(2, 2, bytes(4)), 0.0, days=100)
    home.stop()
    fake.error_s = YEAR_S
    home.run(fake, days=60)
    assert expired(home) == {"ada": True}
    assert check_date(home).ahead_s == pytest.approx(YEAR_S, abs=60)
    fake.error_s = 0
    home.tidy()
    assert expired(home) == {"ada": False}
    assert [record.action for record in home.trail()] == ["enroll"]
    assert len(home.roster.list_reviews(m.ListReviews(), "test").reviews) == 1
    assert check_date(home).wait_s == 0


def test_real_downtime_refuses_at_once_and_erases_when_it_has_held(fake, home):
    home.enroll("ada", expires_in_days=30)
    home.run(fake, days=20)
    home.stay_off(fake, days=11)
    home.run(fake, days=5)
    assert expired(home) == {"ada": True}
    home.run(fake, days=6)
    assert expired(home) == {}


def test_a_machine_that_is_off_each_night_erases_within_days(fake, home):
    home.enroll("ada", expires_in_days=9.9)
    seen = []
    for _ in range(13):
        home.run(fake, days=1 / 3)
        seen.append(expired(home).get("ada"))
        home.stay_off(fake, days=2 / 3)
    assert seen[:11] == [False] * 10 + [True]
    assert seen[-1] is None


def test_an_admin_who_confirms_the_date_has_what_is_due_erased(fake, home):
    home.enroll("ada", expires_in_days=30)
    home.stay_off(fake, days=400)
    with pytest.raises(Refused, match="has moved"):
        check_date(home, fake.time() - DAY_S)
    assert check_date(home, fake.time()).ahead_s == 0
    home.tidy()
    assert expired(home) == {}
    assert [r.action for r in home.trail()] == ["confirm-date", "expire", "prune"]
    fake.lose_date()
    with pytest.raises(Refused, match="lost the date"):
        check_date(home, fake.time())


@pytest.mark.parametrize("wrong", WRONG_DATES)
def test_an_expired_profile_stays_expired_under_a_wrong_date(fake, home, wrong):
    home.enroll("ada", expires_in_days=30)
    home.stay_off(fake, days=60)
    home.tidy()
    home.stop()
    WRONG_DATES[wrong](fake)
    home.tidy()
    assert expired(home) == {"ada": True}


@pytest.mark.parametrize(
    ("wrong", "is_new_store"),
    [*((wrong, False) for wrong in WRONG_DATES), ("1970", True), ("ahead", True)],
)
def test_whoever_enrolls_under_a_wrong_date_gets_their_days(fake, home, wrong, is_new_store):
    if not is_new_store:
        home.tidy()
        home.stay_off(fake, days=90)
    WRONG_DATES[wrong](fake)
    home.enroll("ada", expires_in_days=30)
    home.run(fake, days=1)
    fake.error_s = 0
    home.run(fake, days=1)
    assert home.users()["ada"].expires_at == pytest.approx(fake.time() + 28 * DAY_S, abs=600)
    home.stay_off(fake, days=27)
    assert expired(home) == {"ada": False}
    home.run(fake, days=2)
    assert expired(home) == {"ada": True}


def test_without_any_date_profiles_expire_by_running_time(fake, home):
    fake.lose_date()
    home.enroll("ada", expires_in_days=3)
    home.run(fake, days=2)
    home.stop()
    fake.lose_date()
    assert expired(home) == {"ada": False}
    home.run(fake, days=2)
    assert expired(home) == {}


def test_a_record_from_the_future_does_not_stop_pruning_which_leaves_a_record(fake, home):
    append(home.store, 1)
    fake.error_s = 50 * YEAR_S
    append(home.store, 1)
    fake.error_s = 0
    append(home.store, 1)
    home.run(fake, days=367)
    (record,) = home.trail()
    assert (record.action, record.reason, record.reference) == ("prune", "audit_days", "1 to 3")
    assert (chain(home.store).intact, chain(home.store).pruned) == (True, 3)
    home.tidy()
    assert home.trail() == [record]


def test_verifiers_that_disagree_on_the_date_prove_nothing(fake, home):
    home.enroll("ada", expires_in_days=60)
    for _ in range(8):
        for fake.error_s in (25 * DAY_S, 0):
            home.run(fake, days=3)
    assert expired(home) == {"ada": False}
