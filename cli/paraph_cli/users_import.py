"""`paraph users import`"""

import sys
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from paraph.admin import Admin
from paraph.errors import InputError
from paraph.messages.people import ImportPlan
from paraph.places import Places
from paraph.settings import load_settings
from paraph.written_days import DayOrder
from paraph_cli.common import JsonOption, YesOption, confirm, print_json, visible
from paraph_cli.people_text import difference_in_words

MANY_CHANGES = 1000


def import_list(
    file: Annotated[Path, typer.Argument(help="A CSV file with a column `id`.")],
    dates: Annotated[
        DayOrder | None, typer.Option(help="Whether 01/02/2027 starts with the day or the month.")
    ] = None,
    suspend_missing: Annotated[
        bool, typer.Option("--suspend-missing", help="Suspend everyone who is not in the list.")
    ] = False,
    door: Annotated[
        str | None, typer.Option(metavar="PAD", help="The file is this door's own badges.csv.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the changes.")] = False,
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Add and update people from a list: show what would change, then change all or nothing."""
    from paraph.staff_list import read_staff_list
    from paraph_terminal.badge_list import IMPORTED_SUFFIX, changes_in

    if door is not None and (suspend_missing or dates):
        raise InputError("a door's list takes neither --suspend-missing nor --dates")
    is_own_list = _is_own_badge_list(file)
    if door is None and (is_own_list or file.name.startswith("badges.csv")):
        advice = "pass --door PAD or, if it is meant for every door, rename it"
        raise InputError(f"{file} looks like one door's list, and would open them all; {advice}")
    changes, ignored = (changes_in(file), []) if door is not None else read_staff_list(file, dates)
    with Admin() as admin:
        if door is not None and door not in (known := [each.name for each in admin.doors()]):
            raise InputError(
                f"there is no door {door}; the doors are: {', '.join(known) or 'none'}"
            )
        plan = admin.plan_import(changes, door=door, suspend_missing=suspend_missing)
        if ignored:
            note = f"These columns are ignored: {', '.join(ignored)}."
            plan = msgspec.structs.replace(plan, notes=(*plan.notes, note))
        if not as_json:
            _show(plan)
        if goes_ahead := bool(plan.differences) and not dry_run:
            confirm(f"Change {len(plan.differences)} people?", yes=yes)
            admin.import_people(changes, plan.digest, door=door, suspend_missing=suspend_missing)
    if as_json:
        print_json(msgspec.structs.asdict(plan) | {"imported": goes_ahead})
    else:
        print("Imported." if goes_ahead else "Nothing was changed.")
    if is_own_list and not dry_run:
        print(f"Renamed it to {file.rename(f'{file}{IMPORTED_SUFFIX}')}.", file=sys.stderr)
    elif door is not None and not dry_run:
        print(f"Now delete the list at {door}, which uses it until then.", file=sys.stderr)


def _is_own_badge_list(file: Path) -> bool:
    places = Places.find()
    badge = load_settings(places).terminal.badge
    return badge is not None and (places.config / badge.list).resolve() == file.resolve()


def _show(plan: ImportPlan) -> None:
    for each in plan.differences:
        verb = "change" if each.before else "add"
        print(visible(f"{verb:7}{each.user}: {'; '.join(difference_in_words(each))}"))
    added = sum(each.before is None for each in plan.differences)
    print(f"{added} to add, {len(plan.differences) - added} to change, {plan.unchanged} unchanged.")
    if plan.missing:
        print(f"{plan.missing} people who are not in the list stay as they are.")
    for note in plan.notes:
        print(visible(note))
    if len(plan.differences) > MANY_CHANGES:
        print("No door can decide while so many changes are written; choose a quiet time.")
