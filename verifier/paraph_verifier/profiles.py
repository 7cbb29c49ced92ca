"""Decrypted references and what the matcher derives from them, briefly kept in memory."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from typing import NamedTuple

from paraph.errors import InputError
from paraph.scan import Specimen
from paraph.signature import Signature
from paraph_verifier.matching.matcher import Matcher, ReferenceSet
from paraph_verifier.matching.replay import fingerprint
from paraph_verifier.store import people
from paraph_verifier.store.people import Person
from paraph_verifier.store.records import Transaction

CACHED_PROFILES = 8


class Version(NamedTuple):
    """Each write of references gives them a new name, so equal versions have equal ink."""

    references: str | None
    refreshed: str | None

    @classmethod
    def of(cls, person: Person) -> "Version":
        parts = person.parts
        return cls(parts.get(people.REFERENCES.name), parts.get(people.REFRESHED.name))


class Prepared(NamedTuple):
    reference_set: ReferenceSet
    fingerprints: list[bytes]


def prepare(matcher: Matcher, references: Sequence[Specimen], kind: type[Specimen]) -> Prepared:
    """For probes of that kind."""
    fingerprints = [fingerprint(item) for item in references if isinstance(item, kind)]
    return Prepared(matcher.prepare(references, kind), fingerprints)


class Profile:
    def __init__(self, transaction: Transaction, person: Person, matcher: Matcher) -> None:
        self.version = Version.of(person)
        self.references = people.read_part(transaction, person, people.REFERENCES)
        self.refreshed = people.read_part(transaction, person, people.REFRESHED)
        self.anchors = [item for item in self.references if isinstance(item, Signature)]
        self._matcher = matcher
        self._prepared: dict[type[Specimen], Prepared] = {}

    def prepared(self, kind: type[Specimen]) -> Prepared:
        if kind not in self._prepared:
            everything = [*self.references, *self.refreshed]
            try:
                self._prepared[kind] = prepare(self._matcher, everything, kind)
            except InputError as error:  # or the probe would seem to be at fault
                raise InputError(f"the enrolled references cannot be used: {error}") from None
        return self._prepared[kind]


class Profiles:
    def __init__(self, matcher: Matcher) -> None:
        self._matcher = matcher
        self._cache: OrderedDict[Version, Profile] = OrderedDict()
        self._lock = threading.Lock()

    def load(self, transaction: Transaction, person: Person) -> Profile:
        with self._lock:
            profile = self._cache.pop(Version.of(person), None)
        profile = profile or Profile(transaction, person, self._matcher)
        with self._lock:
            self._cache[profile.version] = profile
            if len(self._cache) > CACHED_PROFILES:
                self._cache.popitem(last=False)
        return profile

    def forget(self) -> None:
        with self._lock:
            self._cache.clear()
