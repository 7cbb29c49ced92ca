"""The one TOML settings file."""

import tomllib

import msgspec

from paraph.errors import Fault, InputError
from paraph.places import Places
from paraph.settings.capture import CaptureSettings
from paraph.settings.section import Section
from paraph.settings.site import SiteSettings
from paraph.settings.terminal import TerminalSettings
from paraph.settings.verifier import VerifierSettings


class Settings(Section, frozen=True):
    verifier: VerifierSettings = VerifierSettings()
    capture: CaptureSettings = CaptureSettings()
    terminal: TerminalSettings = TerminalSettings()
    site: SiteSettings = SiteSettings()


def load_settings(places: Places) -> Settings:
    """Without a file, every setting has its default."""
    path = places.settings
    try:
        return msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), Settings)
    except FileNotFoundError:
        return Settings()
    except OSError as error:
        raise Fault(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise InputError(f"{path}: {error}".replace("`$.", "`")) from None
