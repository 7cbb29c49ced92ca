"""The few statements that every attempt runs, given straight to the database's driver.

SQLAlchemy takes longer over such a statement than the database does, and a round trip to PostgreSQL
takes longer still. Their SQL suits both databases, with a `?` for each value.
"""

from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

if TYPE_CHECKING:
    from psycopg import abc

Row = tuple[Any, ...]

MOST_WAITING_BYTES = 1 << 20


class Statements:
    """Runs each at once, which is right for SQLite."""

    for_update = ""  # a writer has locked the whole file

    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection

    @property
    def connection(self) -> sa.Connection:
        """For any other statement. All that were given here have run."""
        if not self._connection.in_transaction():
            self._connection.begin()  # SQLAlchemy sends nothing, but will now pass a commit on
        return self._connection

    def fetch(self, sql: str, *values: object) -> list[Row]:
        driver: Any = self._connection.connection.driver_connection
        rows: list[Row] = driver.execute(sql, values).fetchall()
        return rows

    def write(self, sql: str, *values: object) -> None:
        """Any failure may be raised only by a later call."""
        self.fetch(sql, *values)

    def commit(self) -> None:
        driver: Any = self._connection.connection.driver_connection
        driver.commit()


class PostgresStatements(Statements):
    """A write waits, and travels with the next statement whose answer is needed."""

    for_update = " FOR UPDATE"

    def __init__(self, connection: sa.Connection) -> None:
        super().__init__(connection)
        self._waiting = bytearray()
        self._has_sent = connection.in_transaction()
        self._attach()

    def _attach(self) -> None:
        from psycopg.adapt import Transformer

        pooled = self._connection.connection
        self._driver: Any = pooled.driver_connection
        if "adapter" not in pooled.info:
            pooled.info["adapter"] = Transformer(self._driver)
        self._adapter: abc.Transformer = pooled.info["adapter"]

    @property
    def connection(self) -> sa.Connection:
        if self._waiting:
            self._send()
        return super().connection

    def fetch(self, sql: str, *values: object) -> list[Row]:
        self.write(sql, *values)
        return self._send()

    def write(self, sql: str, *values: object) -> None:
        if len(self._waiting) > MOST_WAITING_BYTES:
            self._send()
        literals = tuple(map(self._literal, values))
        self._waiting += sql.replace("?", "%b").encode() % literals + b";"

    def commit(self) -> None:
        self.fetch("COMMIT")

    def _literal(self, value: object) -> bytes:
        if isinstance(value, bytes):  # psycopg's own way is several times slower
            return b"decode('%b', 'hex')" % value.hex().encode()
        if isinstance(value, str) and "\0" in value:
            raise sa.exc.ArgumentError("PostgreSQL's text cannot hold a NUL")
        return b"NULL" if value is None else bytes(self._adapter.as_literal(value))

    def _send(self) -> list[Row]:
        sql, self._waiting = bytes(self._waiting), bytearray()
        is_first, self._has_sent = not self._has_sent, True
        try:
            return self._run(sql)
        except sa.exc.DisconnectionError:
            if not is_first:
                raise
        # The connection broke while it lay in the pool, and the others there probably have too.
        self._connection.engine.dispose()
        self._attach()
        return self._run(sql)

    def _run(self, sql: bytes) -> list[Row]:
        from psycopg import OperationalError, pq

        try:
            result = self._driver.pgconn.exec_(sql)
        except OperationalError as error:
            cause = str(error)
        else:
            if result.status != pq.ExecStatus.FATAL_ERROR:
                self._adapter.set_pgresult(result)
                return self._adapter.load_rows(0, result.ntuples, tuple)
            said = result.error_field(pq.DiagnosticField.MESSAGE_PRIMARY) or result.error_message
            cause = said.decode(errors="replace")
        if self._driver.closed:
            self._connection.invalidate()
            raise sa.exc.DisconnectionError(cause)
        raise sa.exc.SQLAlchemyError(cause)


def statements_on(connection: sa.Connection) -> Statements:
    is_sqlite = connection.dialect.name == "sqlite"
    return Statements(connection) if is_sqlite else PostgresStatements(connection)
