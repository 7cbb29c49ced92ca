"""What ids and other names may hold. Any script is fine; what could fool a screen is not."""

import re
import unicodedata

from paraph.client import Refused
from paraph.reasons import Reason

MAX_ID_LENGTH = 128
# Control characters, line and paragraph separators, and the overrides of writing direction.
_DECEPTIVE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
# Letters and marks that draw nothing. Format characters and spaces are told by their category.
_BLANK = re.compile(
    r"[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0"
    r"\U000e0000-\U000e0fff]"
)
# Arabic and Indic scripts spell with the two joiners, which change the shapes around them.
_SPELLING_JOINER = re.compile(r"(?<=[\u0600-\u0dff])[\u200c\u200d](?=[\u0600-\u0dff])")


def plain_text(text: str, what: str) -> str:
    if _DECEPTIVE.search(text):
        raise Refused(Reason.BAD_REQUEST, f"{what} must not hold control characters")
    return text


def user_id(text: str) -> str:
    """The id in composed form, so that an accent matches however it was typed.

    Every id that any release has stored passes. New ones must also pass `check_new_name`.
    """
    user = unicodedata.normalize("NFC", plain_text(text[: 4 * MAX_ID_LENGTH], "an id"))
    if not 1 <= len(user) <= MAX_ID_LENGTH:
        raise Refused(Reason.BAD_REQUEST, f"an id must have 1 to {MAX_ID_LENGTH} characters")
    if user != user.strip():
        raise Refused(Reason.BAD_REQUEST, "an id must not start or end with a space")
    return user


def check_new_name(name: str, what: str) -> None:
    """Refuse one that would look like another."""
    for character in _SPELLING_JOINER.sub("", name).replace(" ", ""):
        if unicodedata.category(character) in ("Cf", "Zs") or _BLANK.match(character):
            cause = f"{what} must not hold the invisible character U+{ord(character):04X}"
            raise Refused(Reason.BAD_REQUEST, f"{cause}; type it anew instead of pasting it")
    if "  " in name or name != name.strip():
        raise Refused(Reason.BAD_REQUEST, f"{what} may hold only single spaces between words")
