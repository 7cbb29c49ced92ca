"""Sealed records and the audit trail."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "records",
        sa.Column("kind", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("key_id", sa.Text, nullable=False),
        sa.Column("expires_at", sa.Double),
        sa.Column("padding", sa.LargeBinary, nullable=False),
        sa.Column("sealed", sa.LargeBinary, nullable=False),
    )
    op.create_index("records_by_expiry", "records", ["expires_at"])
    serial = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    op.create_table(
        "audit",
        sa.Column("serial", serial, primary_key=True, autoincrement=False),
        *(sa.Column(name, sa.Double, nullable=False) for name in ("time", "clock_s")),
        sa.Column("action", sa.Text, nullable=False),
        *(sa.Column(name, sa.Text) for name in ("pseudonym", "outcome", "reason")),
        sa.Column("score", sa.Double),
        *(sa.Column(name, sa.Text) for name in ("pad", "actor", "reference")),
        sa.Column("link", sa.LargeBinary, nullable=False),
    )
    op.create_index("audit_by_pseudonym", "audit", ["pseudonym", "serial"])
