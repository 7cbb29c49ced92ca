"""Names sort bytewise, so that a range of them is complete in every locale.

The trail keeps each score's pass mark, and is indexed for the questions that admins ask of it.
Sealed records gain fields too, which a release of schema 0001 would drop as it rewrote them.
"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    if op.get_bind().dialect.name == "postgresql":
        for column in ("kind", "name"):
            op.alter_column("records", column, type_=sa.Text(collation="C"))
    op.add_column("audit", sa.Column("pass_mark", sa.Double))
    op.create_index("audit_by_time", "audit", ["time"])
    op.create_index("audit_by_outcome", "audit", ["outcome", "serial"])
    op.create_index("audit_by_outcome_and_pad", "audit", ["outcome", "pad", "serial"])
