import csv
import io

import pytest
from evdev import InputEvent, ecodes
from hypothesis import given
from hypothesis import strategies as st

from paraph.badges import canonical
from paraph.errors import InputError
from paraph_terminal.badge_list import Holder, read_badge_list
from paraph_terminal.badge_reader import Keystrokes

HOLDERS = {"4821": Holder("ada", "Lovelace, Ada"), "4A2FF": Holder("007", None)}


def read(folder, content):
    path = folder / "badges.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_badge_list(path)


@pytest.mark.parametrize(
    "text",
    [
        'badge,id,name\n0004821,ada,"Lovelace, Ada"\n04A2FF,007,\n',
        "\ufeffBadge;ID;Name\r\n4821;ada;Lovelace, Ada\r\n;;\r\n04:a2:ff;007\r\n",
        "Staff, 2027\r\rName\tId\tBadge\tRoom\rLovelace, Ada\tada\t4821.0\t7\r\t007\t4a2ff\t\r",
        'sep=,\n badge , id , name\n"4,821", ada , "Lovelace, Ada"\n\'04A2FF,007,\n,bob,No badge\n',
        "badge;id;name\n4.821,00;ada;Lovelace, Ada\nbadge;id;name\n4A2FF;007;\n4A2FF;007;",
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, text):
    assert read(tmp_path, text) == HOLDERS


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ("badge,id\n1.23457E+11,ada\n", "line 2: a spreadsheet has rounded"),
        ("badge,id\n1,ada\n01,bob\n", "line 3 gives an earlier"),
        ("badge,id\n1,\n", "line 2 has a badge but no id"),
        ("badge,id\n4,821,ada\n", "line 2 has more cells"),
        ('badge,id\n1,"ada\n2,bob\n', "unexpected end"),
        ("1,ada\n", "no row names the columns"),
        ("", "no row names the columns"),
        ("badge,id\n1,zoë\n".encode("cp1252"), "save it as CSV UTF-8"),
    ],
)
def test_a_doubtful_list_is_refused_with_its_cause(tmp_path, content, named):
    with pytest.raises(InputError, match=named):
        read(tmp_path, content)


@given(
    st.dictionaries(st.integers(1, 10**20), st.text("aé,;\"'=|", min_size=1), max_size=5),
    st.sampled_from(",;\t"),
)
def test_any_id_survives_the_list(tmp_path_factory, people, delimiter):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter).writerows([("badge", "id"), *people.items()])
    holders = read(tmp_path_factory.getbasetemp(), stream.getvalue())
    assert {int(badge): holder.user for badge, holder in holders.items()} == people


def typed(script):
    """`+KEY` is a press, `-KEY` a release, `*KEY` a repeat, `KEY` a whole keystroke."""
    keystrokes, now, badges = Keystrokes(), 1000, []
    for word in script.split():
        now += 5 * (word == "wait")
        events = [(ecodes.EV_SYN, ecodes.SYN_DROPPED, 0)] * (word == "drop")
        if word.isupper() or word.strip("+-*").isdigit():
            key = ecodes.ecodes[f"KEY_{word.strip('+-*')}"]
            values = {"+": [1], "-": [0], "*": [2]}.get(word[0], [1, 0])
            events = [(ecodes.EV_KEY, key, value) for value in values]
        badges += [keystrokes.feed(InputEvent(now, 0, *event)) for event in events]
    return [badge for badge in badges if badge]


@pytest.mark.parametrize(
    ("script", "badges"),
    [
        ("0 4 2 ENTER ENTER KP7 KP1 KPENTER", ["042", "71"]),
        ("+LEFTSHIFT A 5 -LEFTSHIFT B SEMICOLON 5 TAB", ["AB5"]),
        ("+1 *1 *1 -1 2 ENTER", ["12"]),
        ("9 9 wait 1 2 ENTER", ["12"]),
        ("1 drop 3 ENTER 1 2 3 ENTER", ["123"]),
        ("1 " * 500 + "ENTER 2 ENTER", ["2"]),
        ("1 2 3", []),
    ],
    ids=["digits", "shift", "repeat", "stale", "dropped", "endless", "unfinished"],
)
def test_keystrokes_become_badges(script, badges):
    assert typed(script) == badges


def test_a_badge_of_zeros_is_still_a_badge():
    assert (canonical("000"), canonical("--")) == ("0", "")
