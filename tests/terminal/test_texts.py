import re
import tomllib

import pytest
from msgspec.structs import asdict

from paraph.messages.client import Result
from paraph.reasons import Reason
from paraph.settings.terminal import Texts
from paraph_terminal.screens import screen_for
from paraph_terminal.texts import TRANSLATIONS, translated


@pytest.mark.parametrize("language", ["de", "fr", "es"])
def test_a_translation_is_whole_and_keeps_each_placeholder(language):
    def placeholders(texts):
        own = texts.keys() - {"language", "place"}
        return {name: re.findall(r"{\w+}", texts[name]) for name in own}

    words = tomllib.loads((TRANSLATIONS / f"{language}.toml").read_text())
    assert placeholders(words) == placeholders(asdict(Texts()))


def test_the_sites_own_words_come_before_the_translation():
    texts = translated(Texts(language="de-AT", reject="Leider nein"))
    assert (texts.reject, texts.cancel) == ("Leider nein", "Abbrechen")


def test_a_language_without_a_translation_keeps_the_sites_words_and_else_english():
    texts = translated(Texts(language="nl", tries_left="Pogingen: {count}"))
    assert (texts.tries_left_one, texts.cancel) == ("Pogingen: {count}", "Cancel")


def test_a_pads_rate_limit_is_not_shown_as_the_persons_lockout():
    reasons = (Reason.RATE_LIMIT, Reason.DELAYED)
    states = [screen_for(Result.of(each, retry_after_s=9), None).state for each in reasons]
    assert states == ["busy", "delayed"]
