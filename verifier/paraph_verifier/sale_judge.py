"""The store's part in the sales that verify nobody: a capture, and an enrollment by a till."""

from collections.abc import Sequence

from paraph.client import Refused
from paraph.messages.admin import Enroll
from paraph.messages.client import Result
from paraph.outcome import Outcome
from paraph.reasons import Reason
from paraph.scan import Specimen
from paraph.signature import Signature
from paraph_verifier.claims import Case
from paraph_verifier.judge import Judge
from paraph_verifier.recorder import lapse_of
from paraph_verifier.registrar import Application, Registrar
from paraph_verifier.store import people
from paraph_verifier.store.records import Transaction
from paraph_verifier.store.store import Store


class SaleJudge:
    def __init__(self, store: Store, judge: Judge, registrar: Registrar) -> None:
        self._store, self._registrar = store, registrar
        self._record = judge.recorder.record
        self.close = judge.close

    def capture(self, case: Case, specimen: Specimen) -> Result:
        if isinstance(specimen, Signature) and len({*zip(specimen.x, specimen.y, strict=True)}) < 2:
            return self.close(case, Result.of(Reason.UNUSABLE, "a dot is not a signature"))
        with self._store.writing() as transaction:
            return self._record(transaction, case, None, Result(Outcome.CAPTURED), [specimen])

    def open_enrollment(self, case: Case, request: Enroll) -> Application:
        with self._store.reading() as transaction:
            _require_new(transaction, case.user)
        return self._registrar.open(request, case.actor)

    def enroll(self, case: Case, application: Application, new: Sequence[Specimen]) -> Result:
        with self._store.writing() as transaction:
            if lapse := lapse_of(transaction, case):
                return self._record(transaction, case, None, Result.of(lapse))
            _require_new(transaction, case.user)
            person = self._registrar.write(transaction, application, new, case.pad)
            return self._record(transaction, case, person.pseudonym, Result(Outcome.ENROLLED))


def _require_new(transaction: Transaction, user: str) -> None:
    """Enrolling would erase an expired profile, or take over an imported person's doors."""
    if people.exists(transaction, user):
        raise Refused(Reason.ALREADY_ENROLLED, "this id is taken; only an admin can enroll it")
