"""The words of the signer's page: the site's own, then a translation, then English."""

import re
import tomllib
from pathlib import Path

from msgspec.structs import asdict

from paraph.settings.terminal import Texts

TRANSLATIONS = Path(__file__).with_name("translations")


def translated(texts: Texts) -> Texts:
    english = asdict(Texts())
    own = {name: text for name, text in asdict(texts).items() if text != english[name]}
    if "tries_left" in own and "tries_left_one" not in own and not _translation(texts.language):
        own["tries_left_one"] = own["tries_left"]  # better than English among the site's words
    return Texts(**(_translation(texts.language) | own))


def _translation(language: str) -> dict[str, str]:
    """`de-AT` and `de_CH` get German."""
    wanted = re.split("[-_]", language.strip().lower())[0]
    for path in TRANSLATIONS.glob("*.toml"):
        if path.stem == wanted:
            return tomllib.loads(path.read_text(encoding="utf-8"))
    return {}
