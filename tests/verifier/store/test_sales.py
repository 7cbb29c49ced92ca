"""Sales, till keys and tickets under wrong dates, backups and erasure."""

import pytest

from paraph.client import Refused
from paraph.messages import admin as m
from paraph.messages import sales as s
from paraph.messages.client import Result
from paraph.outcome import Outcome
from paraph_verifier.claims import Case
from paraph_verifier.judge import Judge
from paraph_verifier.store import people, sales
from paraph_verifier.store.clock import DAY_S
from paraph_verifier.till_admin import TillAdmin
from paraph_verifier.tills import Tills
from tests.peers import genuine

KEY = s.TILL_KEY_PREFIX + "k" * 40


def add_till(home):
    TillAdmin(home.store, "").add(m.AddTill("till", tuple(s.Scope), KEY), "test")


def sell(home, reference, user="ada", **fields):
    """What an accept writes."""
    sale = s.Sale("verify", reference, user, **fields)
    opened = Tills(home.store).open(s.StartSale(KEY, sale))
    case = Case(user, user, "test", "pad", reference=reference, picture=sale.picture, sale=opened)
    recorder = Judge(home.store, None, home.settings).recorder
    with home.store.writing() as transaction:
        pseudonym = people.find(transaction, user).pseudonym
        return recorder.record(transaction, case, pseudonym, Result(Outcome.ACCEPT), [genuine(5)])


def find(home, reference, key=KEY):
    try:
        return Tills(home.store).find(s.FindSale(key, reference)).result
    except Refused as refusal:
        return refusal.reason


def ink(home, reference):
    return TillAdmin(home.store, "").show_sale(m.ShowSale(reference), "test").kept.specimens


def count(home, kind):
    with home.store.reading() as transaction:
        return transaction.count(kind)


@pytest.fixture
def shop(fake, home):
    home.enroll("ada")
    add_till(home)
    return home


def test_the_picture_the_ink_and_the_sale_each_go_in_their_time(fake, shop):
    plain, kept = sell(shop, "plain", picture=True), sell(shop, "kept", keep_days=400)
    assert find(shop, "plain") == plain
    shop.run(fake, days=2)
    assert (find(shop, "plain").picture_svg, count(shop, sales.INK)) == (None, 1)
    shop.run(fake, days=390)
    assert (find(shop, "plain"), find(shop, "kept"), ink(shop, "kept")) == (
        None,
        kept,
        (genuine(5),),
    )
    shop.run(fake, days=9)
    kinds = (sales.SALE, sales.DETAILS, sales.INK, sales.OF_PERSON)
    assert [count(shop, kind) for kind in kinds] == [0] * 4


def test_a_date_that_jumps_ahead_frees_no_reference_and_erases_no_ink(fake, shop):
    result = sell(shop, "sale", keep_days=30)
    fake.error_s = 800 * DAY_S
    shop.run(fake, days=1)
    assert find(shop, "sale") == result
    fake.error_s = 0
    shop.tidy()
    assert ink(shop, "sale") == (genuine(5),)


def test_a_ticket_starts_for_minutes_and_reads_for_an_hour_whatever_the_date(fake, shop):
    sale = s.Sale("verify", "sale", "ada")
    ticket = Tills(shop.store).issue_ticket(s.IssueTicket(KEY, sale)).ticket
    assert Tills(shop.store).open(s.StartSale(ticket, sale)).sale == sale
    shop.run(fake, days=400 / DAY_S)
    fake.lose_date()
    with pytest.raises(Refused, match="too old"):
        Tills(shop.store).open(s.StartSale(ticket, sale))
    assert find(shop, "sale", ticket) is None
    shop.run(fake, days=1 / 24)
    assert find(shop, "sale", ticket) == "ticket-expired"


def test_a_restore_undoes_no_sale_no_erasure_and_no_revocation(shop, tmp_path):
    shop.enroll("bo", 3)
    sell(shop, "of bo", "bo", keep_days=9)
    shop.back_up(tmp_path / "old")
    later = sell(shop, "later")
    shop.erase("bo")
    shop.restore(tmp_path / "old")
    assert (find(shop, "later"), find(shop, "of bo")) == (later, "sale-erased")
    assert count(shop, sales.INK) == 0
    TillAdmin(shop.store, "").revoke(m.RevokeTill("till"), "test")
    shop.restore(tmp_path / "old")
    assert find(shop, "later") == "unauthorized"


def test_erasure_reaches_a_sale_that_only_a_newer_backup_had(shop, other_home, tmp_path):
    shop.back_up(tmp_path / "old", with_key=True)
    result = sell(shop, "sale", keep_days=9)
    shop.back_up(tmp_path / "new")
    shop.stop()
    for backup in ("old", "new"):
        other_home.restore(tmp_path / backup)
    assert (find(other_home, "sale"), ink(other_home, "sale")) == (result, (genuine(5),))
    other_home.erase("ada")
    assert (find(other_home, "sale"), count(other_home, sales.INK)) == ("sale-erased", 0)


def test_a_try_that_a_crash_cut_off_reaches_the_trail(fake, shop):
    judge = Judge(shop.store, None, shop.settings)
    cut_off, finished = (Case("ada", "ada", "test", "pad", pad) for pad in ("north", "south"))
    for case in (cut_off, finished):
        judge.count_try(case)
    judge.close(finished, Result(Outcome.REJECT))
    shop.stop()
    shop.run(fake, days=1 / 24)
    assert [(each.pad, each.user, each.reason) for each in shop.trail(action="try")] == [
        ("north", "ada", "verifier-lost")
    ]
