import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraph_verifier.policy.weighing import Verdict, needed_score, weigh
from paraph_verifier.store import audit
from tests.stores import Home, behind_its_back, chain


@given(st.lists(st.floats(-5, 5), max_size=2), st.integers(0, 5), st.floats(-2, 2))
def test_the_needed_score_is_where_the_verdict_turns(earlier, failures, pass_mark):
    needed = needed_score(earlier, failures, pass_mark)
    assert weigh([*earlier, needed + 1e-9], failures, pass_mark) is Verdict.ACCEPT
    assert weigh([*earlier, needed - 1e-9], failures, pass_mark) is not Verdict.ACCEPT


@pytest.mark.parametrize(("written", "edited"), [(0.15, "0.1"), (-0.0, "NULL"), (None, "0")])
def test_the_chain_covers_the_pass_mark(tmp_path, written, edited):
    with Home(tmp_path).open() as store:
        with store.writing() as transaction:
            audit.append(transaction, audit.Entry("verify", score=1.0, pass_mark=written))
        assert chain(store).intact
        behind_its_back(store, f"UPDATE audit SET pass_mark = {edited}")
        assert not chain(store).intact
