"""Authenticated encryption of records."""

import hmac
import os
from collections.abc import Callable
from functools import lru_cache

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from paraph.errors import Fault
from paraph_verifier.store.keyfile import StoreKeys

SALT_BYTES = 24
# Each write has its own key, so the nonce may be fixed and no count of writes wears a key out.
_NONCE = bytes(12)


class MustRestart(Fault):
    """What this process opened at its start is no longer the store, or its key."""


class KeyMissing(MustRestart):
    pass


class Tampered(Fault):
    pass


def derive(secret: bytes, purpose: bytes) -> bytes:
    # Not `hmac.digest`, which hands the processor to another thread each time.
    return hmac.new(secret, purpose, "sha256").digest()


class Sealer:
    """`load_keys` is called again when a record names a key that has come since."""

    def __init__(self, load_keys: Callable[[], StoreKeys]) -> None:
        self._load_keys = load_keys
        self.keys = load_keys()

    def reload(self) -> StoreKeys:
        self.keys = self._load_keys()
        return self.keys

    def seal(self, key_id: str, place: str, content: bytes) -> bytes:
        """The result opens only at the same `place`."""
        salt = os.urandom(SALT_BYTES)
        return salt + self._cipher(key_id, salt).encrypt(_NONCE, content, place.encode())

    def open(self, key_id: str, place: str, sealed: bytes) -> bytes:
        try:
            cipher = self._cipher(key_id, sealed[:SALT_BYTES])
            return cipher.decrypt(_NONCE, sealed[SALT_BYTES:], place.encode())
        except (InvalidTag, TypeError):
            raise Tampered("a stored record was changed or damaged; restore a backup") from None

    def _cipher(self, key_id: str, salt: bytes) -> AESGCM:
        if (key := self.keys.get(key_id) or self.reload().get(key_id)) is None:
            raise KeyMissing(f"the store needs the key {key_id}, which the key file does not hold")
        return _cipher_for(key, salt)


@lru_cache(64)  # an attempt opens the same few records in each of its transactions
def _cipher_for(key: bytes, salt: bytes) -> AESGCM:
    return AESGCM(derive(key, salt))
