"""The `[site]` table: verifiers on other hosts."""

from paraph.errors import InputError
from paraph.messages.base import Role
from paraph.settings.section import Section

DEFAULT_PORT = 7460


class SiteSettings(Section, frozen=True):
    verifiers: tuple[str, ...] = ()
    pad_key: str = "pad.key"
    client_key: str = "client.key"
    admin_key: str = "admin.key"

    def __post_init__(self) -> None:
        for address in self.verifiers:
            tcp_endpoint(address, Role.PAD)

    def key_file(self, role: Role) -> str:
        files = {Role.PAD: self.pad_key, Role.CLIENT: self.client_key, Role.ADMIN: self.admin_key}
        return files[role]


def tcp_endpoint(address: str, role: Role) -> str:
    """The roles of the verifier at `host[:port]` take three ports in a row."""
    from urllib.parse import urlsplit

    try:
        parts = urlsplit("//" + address.removeprefix("tcp://"))
        host, port = parts.hostname, (parts.port or DEFAULT_PORT) + list(Role).index(role)
        if not host or parts.path:
            raise ValueError
    except ValueError:
        raise InputError(f"{address!r} is no address; write host or host:port") from None
    return f"tcp://[{host}]:{port}" if ":" in host else f"tcp://{host}:{port}"
