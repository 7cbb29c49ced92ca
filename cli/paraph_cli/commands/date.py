"""`paraph date`"""

from typing import Annotated

import typer

from paraph.admin import Admin
from paraph_cli.common import JsonOption, YesOption, confirm, new_app, report
from paraph_cli.prompts import local_time
from paraph_deploy.checks.date import doubt_in_words

app = new_app()


@app.command()
def date(
    is_right: Annotated[
        bool, typer.Option("--confirm", help="Vouch for the date, so that what is due is erased.")
    ] = False,
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Show the verifier's date, and whether a jump of it is still to be proved."""
    with Admin() as admin:
        check = admin.check_date()
        if is_right:
            question = f"Is it {local_time(check.date)}? All that has expired by then is erased."
            confirm(question, yes=yes)
            check = admin.check_date(check.date)
    doubt = doubt_in_words(check) or "it is not in doubt"
    report(check, f"The verifier's date is {local_time(check.date)}; {doubt}.", as_json=as_json)
