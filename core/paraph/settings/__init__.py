"""The one TOML settings file."""

import re
import tomllib
from contextlib import suppress
from pathlib import Path

import msgspec

from paraph.errors import Fault, InputError
from paraph.messages.base import Role
from paraph.places import DATABASE_PASSWORD, SETTINGS, Places
from paraph.settings.capture import CaptureSettings
from paraph.settings.section import Section
from paraph.settings.site import SiteSettings
from paraph.settings.terminal import TerminalSettings
from paraph.settings.verifier import VerifierSettings

_UPPER_CASE = re.compile(r"(enum value '|unknown field `)[\w-]*[A-Z]")


class Settings(Section, frozen=True):
    verifier: VerifierSettings = VerifierSettings()
    capture: CaptureSettings = CaptureSettings()
    terminal: TerminalSettings = TerminalSettings()
    site: SiteSettings = SiteSettings()

    def file_names(self) -> list[str]:
        """The files, relative to the settings, that make up a machine with its store and key."""
        named = [self.verifier.model, self.terminal.badge.list if self.terminal.badge else None]
        named += map(self.site.key_file, Role) if self.site.verifiers else []
        return [SETTINGS, DATABASE_PASSWORD, *self.terminal.secrets(), *filter(None, named)]


def load_settings(places: Places) -> Settings:
    """Without a file, every setting has its default."""
    path = places.settings
    try:
        return msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), Settings)
    except FileNotFoundError:
        _refuse_misnamed(path)
        return Settings()
    except OSError as error:
        raise Fault(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        hint = "; write it in lower case" if _UPPER_CASE.search(str(error)) else ""
        raise InputError(f"{path}: {error}{hint}".replace("`$.", "`")) from None


def _refuse_misnamed(path: Path) -> None:
    """Settings that were meant to apply must not give way to the defaults in silence."""
    with suppress(OSError):
        for other in path.parent.iterdir():
            if other.name.lower() in (path.name, f"{path.name}.txt"):
                advice = "its link is broken" if other == path else f"rename it to {path.name}"
                raise InputError(f"{other} is not read; {advice}")
