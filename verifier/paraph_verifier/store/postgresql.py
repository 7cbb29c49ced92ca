"""Connecting to PostgreSQL. libpq reads the URL, so it takes all that `psql` takes."""

import ssl
from typing import Any

import sqlalchemy as sa

from paraph.errors import InputError, missing_extra
from paraph.places import DATABASE_PASSWORD

USE_LOCK = 0x70617262  # each connection shares it, and a restore takes it for itself


def parameters(url: str, wait_s: int) -> dict[str, Any]:
    if not url.startswith(("postgresql://", "postgres://")):
        raise InputError("`verifier.database` must be a postgresql:// URL; leave it out for SQLite")
    try:
        from psycopg import ProgrammingError, conninfo
    except ImportError:
        raise missing_extra("postgres", "PostgreSQL") from None
    try:
        given: dict[str, Any] = conninfo.conninfo_to_dict(url)
    except (ProgrammingError, UnicodeError):  # its message could repeat a password
        raise InputError("`verifier.database` is not a URL that libpq understands") from None
    if given.keys() & {"password", "sslpassword"}:
        advice = f"put it in the file {DATABASE_PASSWORD} beside the settings, with mode 600"
        raise InputError(f"every user can read a password in `verifier.database`; {advice}")
    if given.get("sslrootcert") == "system":
        given |= _system_trust(given.get("sslmode", "verify-full"))
    defaults = {
        "connect_timeout": 3,
        "tcp_user_timeout": wait_s * 1000,
        "keepalives_idle": 2,
        "keepalives_interval": 1,
        "target_session_attrs": "read-write",
    }
    options = (
        f"-c lock_timeout={wait_s * 1000} -c idle_in_transaction_session_timeout=3000 "
        rf"{given.get('options', '')} -c default_transaction_isolation=read\ committed"
    )
    return defaults | given | {"options": options, "client_encoding": "UTF8"}


def _system_trust(mode: str) -> dict[str, str]:
    """The OpenSSL in psycopg's wheel looks for the system's certificates where there are none."""
    if mode != "verify-full":
        raise InputError(
            "`sslrootcert=system` trusts every public CA, so use `sslmode=verify-full`"
        )
    if (certificates := ssl.get_default_verify_paths().cafile) is None:
        raise InputError("`sslrootcert=system` finds no certificates; install ca-certificates")
    return {"sslmode": mode, "sslrootcert": certificates}


def display_name(parameters: dict[str, Any]) -> str:
    host, port = parameters.get("host", ""), parameters.get("port")
    return f"postgresql://{host}{f':{port}' if port else ''}/{parameters.get('dbname', '')}"


def engine(parameters: dict[str, Any], password: str | None) -> sa.Engine:
    import psycopg

    def connect() -> psycopg.Connection[Any]:
        connection = psycopg.connect(**parameters, password=password)
        try:
            connection.execute("SELECT pg_advisory_lock_shared(%s)", [USE_LOCK])
            # With `off`, a crash of the server would lose what has been acknowledged.
            connection.execute(
                "SELECT set_config('synchronous_commit', 'on', false) "
                "WHERE current_setting('synchronous_commit') = 'off'"
            )
            connection.commit()
        except psycopg.Error:
            connection.close()
            raise
        return connection

    return sa.create_engine(
        "postgresql+psycopg://",
        creator=connect,
        pool_size=8,
        pool_use_lifo=True,
        hide_parameters=True,
    )
