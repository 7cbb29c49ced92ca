"""Issuing, finding and revoking the keys of remote pads, clients and admins."""

import re

import zmq
from zmq.utils import z85

from paraph.client import Refused
from paraph.messages import admin as m
from paraph.messages.base import Role
from paraph.names import check_new_name, plain_text
from paraph.reasons import Reason
from paraph_verifier.store import audit, peer_keys
from paraph_verifier.store.store import Store

_Z85_KEY = re.compile(f"[{re.escape(z85.Z85CHARS.decode())}]{{40}}")


class Keyring:
    """All the verifiers of a store share one CURVE key pair, made from the store's secret."""

    def __init__(self, store: Store) -> None:
        self._store = store
        with store.reading() as transaction:
            self.secret_key: bytes = z85.encode(transaction.secret_for("curve"))

    def find(self, public_key: bytes) -> m.KeyInfo | None:
        return self._store.get(peer_keys.PEER_KEY, public_key.hex())

    def listed(self, request: m.ListKeys, actor: str) -> m.Keys:
        with self._store.reading() as transaction:
            keys = tuple(peer_keys.listed(transaction))
        return m.Keys(keys, zmq.curve_public(self.secret_key).decode())

    def issue(self, request: m.IssueKey, actor: str) -> m.Done:
        name = plain_text(request.name, "a key's name")
        pad = request.pad and plain_text(request.pad, "a pad's name")
        check_new_name(name, "a key's name")
        if not _Z85_KEY.fullmatch(request.public_key):
            raise Refused(Reason.BAD_REQUEST, "a public key is 40 characters of Z85")
        if pad is None and request.role is not Role.ADMIN:
            raise Refused(Reason.BAD_REQUEST, f"a {request.role} key is tied to a pad; pass --pad")
        public_key = request.public_key.encode()
        with self._store.writing() as transaction:
            is_named = any(key.name == name for key in peer_keys.listed(transaction))
            if is_named or peer_keys.find(transaction, public_key):
                raise Refused(Reason.KEY_EXISTS, f"there is a key {name} already; revoke it first")
            key = m.KeyInfo(name, request.role, pad, transaction.now)
            peer_keys.add(transaction, public_key, key)
            audit.append(transaction, _entry("issue-key", key, actor))
        return m.Done()

    def revoke(self, request: m.RevokeKey, actor: str) -> m.Done:
        with self._store.writing() as transaction:
            if (key := peer_keys.revoke(transaction, request.name)) is None:
                raise Refused(
                    Reason.NO_KEY, f"there is no key {request.name}; see `paraph keys list`"
                )
            audit.append(transaction, _entry("revoke-key", key, actor))
        return m.Done()


def _entry(action: str, key: m.KeyInfo, actor: str) -> audit.Entry:
    return audit.Entry(action, None, "done", key.role.value, None, key.pad, actor, key.name)
