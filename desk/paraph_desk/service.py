"""`paraph desk`: serves the page until it is closed or left alone."""

from datetime import date, timedelta
from pathlib import Path

from paraph.admin import Admin
from paraph.web.server import address, listen, serving, until_stopped
from paraph_desk.corpus import Corpus
from paraph_desk.desk import Desk
from paraph_desk.routes import desk_app
from paraph_desk.session import DeskAccess

REPORTED_MONTHS = 13


async def run(port: int, idle_minutes: float, pad: str | None, study: Path | None) -> None:
    with Admin() as admin:
        _prepare(admin)  # says at once if the verifier is away, or this user is no admin
    corpus = Corpus(study) if study else None
    listener = listen(port)
    session = DeskAccess(idle_minutes * 60)
    desk = Desk(session, pad)
    async with serving(desk_app(desk, corpus), listener), desk:
        link = f"{address(listener.getsockname()[1])}#{session.issue_ticket()}"
        print(f"Open this link, which works once:\n\n  {link}\n")
        print(f"The desk closes after {idle_minutes:g} idle minutes, or on Ctrl-C.", flush=True)
        await until_stopped(session.until_over())
    print("The desk is closed.")


def _prepare(admin: Admin) -> None:
    """Have the verifier index people and count attempts now, so that no page waits for that."""
    admin.find_people(limit=1)
    admin.doors()
    month = date.today()
    for _ in range(REPORTED_MONTHS):
        admin.report(month, "door", limit=1)
        month = month.replace(day=1) - timedelta(1)
