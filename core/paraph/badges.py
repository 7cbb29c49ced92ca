"""Badge numbers."""

import re
import unicodedata

MAX_BADGE_LENGTH = 128


def canonical(badge: str) -> str:
    """Without case, separators and leading zeros, which readers and spreadsheets do not keep."""
    characters = re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", badge)).upper()
    return characters.lstrip("0") or characters[:1]
