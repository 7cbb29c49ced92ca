"""What ids and other names may hold. Any script is fine; what could fool a screen is not."""

import re
import unicodedata

from paraph.client import Refused
from paraph.reasons import Reason

MAX_ID_LENGTH = 128
# Control characters, line and paragraph separators, and the overrides of writing direction.
_DECEPTIVE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def plain_text(text: str, what: str) -> str:
    if _DECEPTIVE.search(text):
        raise Refused(Reason.BAD_REQUEST, f"{what} must not hold control characters")
    return text


def user_id(text: str) -> str:
    """The id in composed form, so that an accent matches however it was typed."""
    user = unicodedata.normalize("NFC", plain_text(text[: 4 * MAX_ID_LENGTH], "an id"))
    if not 1 <= len(user) <= MAX_ID_LENGTH:
        raise Refused(Reason.BAD_REQUEST, f"an id must have 1 to {MAX_ID_LENGTH} characters")
    if user != user.strip():
        raise Refused(Reason.BAD_REQUEST, "an id must not start or end with a space")
    return user
