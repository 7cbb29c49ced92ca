"""The tables as the newest migration leaves them."""

import sqlalchemy as sa

REVISION = "0002"

metadata = sa.MetaData()
_BYTEWISE = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")

# Everything but the audit trail is a sealed record. `expires_at` only says when to look at a
# record again; its sealed content decides.
records = sa.Table(
    "records",
    metadata,
    sa.Column("kind", _BYTEWISE, primary_key=True),
    sa.Column("name", _BYTEWISE, primary_key=True),
    sa.Column("key_id", sa.Text, nullable=False),
    sa.Column("expires_at", sa.Double),
    sa.Column("padding", sa.LargeBinary, nullable=False),
    sa.Column("sealed", sa.LargeBinary, nullable=False),
    sa.Index("records_by_expiry", "expires_at"),
)

audit = sa.Table(
    "audit",
    metadata,
    sa.Column(
        "serial",
        sa.BigInteger().with_variant(sa.Integer, "sqlite"),
        primary_key=True,
        autoincrement=False,
    ),
    sa.Column("time", sa.Double, nullable=False),
    sa.Column("clock_s", sa.Double, nullable=False),
    sa.Column("action", sa.Text, nullable=False),
    sa.Column("pseudonym", sa.Text),
    sa.Column("outcome", sa.Text),
    sa.Column("reason", sa.Text),
    sa.Column("score", sa.Double),
    sa.Column("pad", sa.Text),
    sa.Column("actor", sa.Text),
    sa.Column("reference", sa.Text),
    sa.Column("link", sa.LargeBinary, nullable=False),
    sa.Column("pass_mark", sa.Double),
    sa.Index("audit_by_pseudonym", "pseudonym", "serial"),
    sa.Index("audit_by_time", "time"),
    sa.Index("audit_by_outcome", "outcome", "serial"),
    sa.Index("audit_by_outcome_and_pad", "outcome", "pad", "serial"),
)
