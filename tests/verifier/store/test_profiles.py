"""Enrolling again loses nothing, and an id's next holder inherits nothing."""

import pytest

from paraph.client import Refused
from paraph.messages import admin as m
from paraph.names import check_new_name, user_id
from paraph.scan import Scan
from paraph_verifier.store import people
from paraph_verifier.store.records import Kind
from tests.stores import damage, references_of, signatures

SCANS = [Scan(2, 2, bytes([number] * 4)) for number in range(3)]


def test_each_consent_is_kept_with_its_date(fake, home):
    for note, mode in (("form 1", "new"), ("form 2", "add"), ("form 3", "replace")):
        home.run(fake, days=1)
        user = home.enroll("ada", consent=note, mode=mode)
    assert [(c.note, c.mode) for c in user.consents] == [
        ("form 1", "new"),
        ("form 2", "add"),
        ("form 3", "replace"),
    ]
    assert [round((fake.time() - c.time) / 86_400) for c in user.consents] == [2, 1, 0]


def test_replacing_keeps_the_expiry_and_the_scans(home):
    before = home.enroll("ada", expires_in_days=30)
    home.enroll("ada", specimens=SCANS, mode="add")
    assert home.enroll("ada", 3, mode="replace").expires_at == before.expires_at
    assert references_of(home.store, "ada") == [*SCANS, *signatures(3)]
    assert home.roster.set_expiry(m.SetExpiry("ada", None), "test").expires_at is None


@pytest.mark.parametrize("mode", ["add", "replace"])
def test_only_a_profile_that_is_valid_can_be_changed(fake, home, mode):
    home.enroll("ada", expires_in_days=1)
    home.stay_off(fake, days=2)
    for user, cause in (("adda", "nobody is enrolled"), ("ada", "has expired")):
        with pytest.raises(Refused, match=cause):
            home.enroll(user, mode=mode)
    assert list(home.users()) == ["ada"]


def test_the_next_holder_of_an_expired_id_inherits_nothing(fake, home):
    home.enroll("temp", expires_in_days=1, consent="first holder")
    home.remember("temp", b"theirs")
    home.stay_off(fake, days=2)
    home.enroll("temp", 3)
    exported = home.roster.export(m.Export("temp"), "test")
    assert [record.action for record in exported.audit] == ["enroll", "export"]
    assert [consent.note for consent in exported.profile.consents] == ["form"]
    assert (exported.fingerprints, exported.profile.expires_at) == ((), None)


@pytest.mark.parametrize("how", ["flip", "remove"])
@pytest.mark.parametrize("kind", ["references", "fingerprints"])
def test_a_damaged_profile_can_be_replaced(home, kind, how):
    home.enroll("ada")
    home.remember("ada", b"accepted")
    damage(home.store, kind, how)
    home.enroll("ada", 3, mode="replace")
    assert list(home.roster.export(m.Export("ada"), "test").references) == signatures(3)


def test_erasure_takes_records_of_a_kind_that_it_has_never_heard_of(home):
    note = Kind[str]("note", str)
    home.enroll("ada")
    with home.store.writing() as transaction:
        for user in ("ada", "bo"):
            transaction.add(note, people.new_record_name(transaction, user), user)
    home.erase("ada")
    with home.store.reading() as transaction:
        assert [content for _, content in transaction.scan(note)] == ["bo"]


@pytest.mark.parametrize(
    "hidden", ["\u200b", "\u200e", "\ufeff", "\u00ad", "\u200d", "\u00a0", "\u3164", "\ufe0f", "  "]
)
def test_a_new_id_cannot_look_like_another_but_a_stored_one_is_found(hidden):
    with pytest.raises(Refused, match=r"U\+[0-9A-F]{4}|single spaces"):
        check_new_name(f"a{hidden}da", "an id")
    assert user_id(f"a{hidden}da") == f"a{hidden}da"


def test_a_look_alike_is_refused_and_a_joiner_that_a_script_spells_with_is_not(home):
    with pytest.raises(Refused, match=r"U\+200B"):
        home.enroll("ada\u200b")
    persian = "\u0639\u0644\u06cc\u200c\u0631\u0636\u0627"
    assert home.enroll(persian).user == persian
