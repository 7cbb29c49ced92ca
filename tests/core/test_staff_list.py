from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraph.errors import InputError
from paraph.messages.people import Change
from paraph.staff_list import read_staff_list
from paraph.written_days import read_day

STAFF = [
    Change("e1", "José Núñez", ("4821", "4A2FF"), doors=("front", "lab"), last_day=None),
    Change("e2", "Bo Li", (), doors=None, last_day=date(2027, 3, 14)),
]


def read(folder, content, order=None):
    path = folder / "staff.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_staff_list(path, order)


@pytest.mark.parametrize(
    "text",
    [
        "id,name,badge,doors,last day\ne1,José Núñez,004821;04a2ff,front;lab,\n"
        "e2,Bo Li,,all,2027-03-14\n",
        "\ufeffStaff 2027\r\n\r\nEmployee No.;First Name;Surname;Card Number;Doors;End Date\r\n"
        'e1;José;Núñez;"4821, 04:A2:FF";front, lab;-\r\n;;;;;\r\ne2;Bo;Li;n/a;*;14.03.2027\r\n',
        "ID\tFull name\tBadge ID\tDoor\tValid until\ne1\tJosé  Núñez\t4,821\tfront\t\n"
        "e1\tJosé Núñez\t'4A2FF\tlab\ne2\tBo Li\t\tALL\t3/14/27 12:00 AM\n",
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, text):
    assert read(tmp_path, text) == (STAFF, [])


def test_an_absent_column_changes_nothing_and_an_unknown_one_is_named(tmp_path):
    found = read(tmp_path, "id,Dors,suspended\ne1,lab,\ne2,lab,Yes\n")
    assert found == ([Change("e1"), Change("e2", suspended=True)], ["Dors"])
    assert read(tmp_path, "id,doors\ne1,\n").changes == [Change("e1", doors=())]


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ("id,last day\na,01/02/2027\n", "line 2: '01/02/2027' may start with the day or the month"),
        ("id,last day\na,13/02/2027\nb,02/13/2027\n", "line 2: .* may start with"),
        ("id,last day\na,46400\n", "line 2: '46400' is no day"),
        ("id,last day\na,2027-02-30\n", "is no day"),
        ("id,badge\na,1.23457E+11\n", "line 2: a spreadsheet has rounded the badge"),
        ("id,badge\na,4821 4822\n", "one badge or several"),
        ("id,badge\na,1\nb,01\n", "line 3: line 2 gives the badge 1 to a"),
        ("id,name\na,Ann\na,Al\n", "line 3: an earlier line has a too, and its name differs"),
        ("id,badge\na,1\nTotal,1\n", "line 3: it is a row of totals"),
        ("id,badge\na,#DIV/0!\n", "'#DIV/0!' is no badge"),
        ("id,badge\na,pending\n", "'pending' is no badge"),
        ("id,name\na,A\x1b[0m\n", "line 2: a name must not hold control"),
        ("id,name\n,Ann\n", "line 2: it has no id"),
        (f"id,name\na,{'n' * 201}\n", "line 2: .*length <= 200"),
        ("id,suspended\na,perhaps\n", "not yes or no"),
        ("staff no,employee id\n1,2\n", "may each be the id"),
        ("name,badge\nAnn,1\n", "no row names the column `id`"),
        ("id,name\n", "it has 0 rows"),
        ("id\nzoë\n".encode("cp1252"), "save it as CSV UTF-8"),
    ],
)
def test_a_doubtful_list_is_refused_with_its_cause(tmp_path, content, named):
    with pytest.raises(InputError, match=named):
        read(tmp_path, content)


def test_one_plain_day_or_an_option_settles_the_order(tmp_path):
    text = "id,first day,last day\na,01/02/2027,"
    assert read(tmp_path, text + "13/02/2027").changes[0].first_day == date(2027, 2, 1)
    assert read(tmp_path, text, "mdy").changes[0].first_day == date(2027, 1, 2)


@given(st.dates(date(1969, 1, 1), date(2068, 12, 31)))
def test_a_day_is_read_in_each_spelling(day):
    plain = ("%Y-%m-%d", "%Y/%-m/%-d", "%Y%m%d", "%Y-%m-%dT00:00:00Z", "%d.%m.%Y", "%-d. %-m. %y")
    for spelling in (*plain, "%d-%b-%y", "%-d %B %Y", "%B %-d, %Y"):
        assert read_day(f"{day:{spelling}}") == day
    assert read_day(f"{day:%m/%d/%Y}", "mdy") == read_day(f"{day:%d/%m/%y}", "dmy") == day
