"""A site on loopback: two verifiers on one PostgreSQL database, and remote doors."""

import shutil
from contextlib import ExitStack

import msgspec
import zmq

from paraph.files import write_private
from paraph.link import PeerKey
from paraph.messages.base import Role
from paraph_tools.simulated.sandbox import Sandbox
from tests.peers import NO_RATE_LIMIT, free_ports


class Site(ExitStack):
    def __init__(self, folder, database, verifiers=2):
        super().__init__()
        self.folder = folder
        self.addresses = [f"127.0.0.1:{free_ports()}" for _ in range(verifiers)]
        self.verifiers = [
            Sandbox(
                folder / f"verifier{number}",
                f"[verifier]\n{NO_RATE_LIMIT}\ndatabase = '{database}'\nlisten = '{address}'",
                pad=False,
            )
            for number, address in enumerate(self.addresses)
        ]

    def __enter__(self):
        first, *others = self.verifiers
        self.enter_context(first)
        for other in others:
            shutil.copy(first.home / "store.key", other.home)
            self.enter_context(other)
        self.admin = first.admin()
        return self

    def settings(self, only=None):
        return f"[site]\nverifiers = {self.addresses if only is None else [self.addresses[only]]}\n"

    def door(self, name, only=None):
        """The home of a remote door, with a key for its pad and one for its terminal."""
        home = self.folder / name
        home.mkdir()
        (home / "paraph.toml").write_text(self.settings(only))
        verifier_key = self.admin.keys().verifier_key
        for role in (Role.PAD, Role.CLIENT):
            public, secret = (key.decode() for key in zmq.curve_keypair())
            self.admin.issue_key(f"{name}-{role}", role, public, name)
            key = PeerKey(f"{name}-{role}", role, name, public, secret, verifier_key)
            write_private(home / f"{role}.key", msgspec.json.encode(key))
        return home
