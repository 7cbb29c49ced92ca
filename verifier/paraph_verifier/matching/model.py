"""Models: all that a method learned, the scores that decide, and what it learned from.

A model file is a zip of plain, named arrays with a version. Nothing in one is executed.
"""

import io
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, get_args

import msgspec
import numpy as np

from paraph.errors import InputError
from paraph.files import write_private
from paraph.settings.verifier import Strictness
from paraph_verifier.matching.arrays import Arrays, Floats

FORMAT_VERSION = 2
MAX_MODEL_BYTES = 64 << 20
SHIPPED = Path(__file__).with_name("models")
RETRAIN = (
    "run `paraph train` on its corpus again, or stop naming it, so that the shipped model decides"
)


class Thresholds(NamedTuple):
    """Scores from `accept` up are accepted, those below `reject` rejected, the rest uncertain."""

    reject: float
    accept: float

    @classmethod
    def at(cls, score: float) -> "Thresholds":
        return cls(score, score)


class Limits(msgspec.Struct, frozen=True):
    """What may become a reference, whatever the strictness."""

    odd_score: float = -5.0  # at enrollment, the least score against the closest-knit majority,
    unlike_score: float | None = None  # and against all the other references
    most_spread: float | None = None  # of the references, in multiples of a typical writer's
    confident_score: float = 1.0  # an accept from here up refreshes the profile,
    anchored_score: float = -1.0  # if it also reaches this against the enrolled references alone


class Provenance(msgspec.Struct, frozen=True):
    """`sources` names every writer of a public corpus, and every other corpus, that was seen."""

    summary: str = ""
    sources: tuple[str, ...] = ()


@dataclass(frozen=True)
class Model:
    method: str
    revision: int
    thresholds: Mapping[Strictness, Thresholds]
    limits: Limits
    typical: Floats  # each measure between two references of a typical writer
    classifier: Arrays
    calibration: Floats  # rows of reference count, slope and offset
    learned: Arrays = field(default_factory=dict)
    provenance: Provenance = field(default_factory=Provenance)


class _Header(msgspec.Struct):
    """The members of a model that are not arrays."""

    method: str
    revision: int
    thresholds: dict[Strictness, Thresholds]
    limits: Limits
    provenance: Provenance


def shipped_model(method_name: str) -> Model:
    """A family's best variant has a file of its own, and the others share an archive."""
    family, name = method_name.partition(":")[0], f"{method_name.replace(':', '-')}.npz"
    if (SHIPPED / name).exists():
        return read_model(SHIPPED / name)
    return read_model(zipfile.Path(SHIPPED / f"{family}-variants.zip", name))


def encode_model(model: Model) -> bytes:
    header = _Header(
        model.method, model.revision, dict(model.thresholds), model.limits, model.provenance
    )
    arrays = {
        "version": np.array(FORMAT_VERSION),
        "header": np.array(msgspec.json.encode(header)),
        "typical": model.typical,
        "calibration": model.calibration,
        **{f"classifier.{name}": array for name, array in model.classifier.items()},
        **{f"learned.{name}": array for name, array in model.learned.items()},
    }
    stream = io.BytesIO()
    np.savez_compressed(stream, allow_pickle=False, **arrays)
    return stream.getvalue()


def write_model(path: Path, model: Model) -> None:
    try:
        write_private(path, encode_model(model), replace=True)
        # It holds no one's ink, and the verifier runs as another user.
        path.chmod(0o644)
    except PermissionError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def read_model(path: Path | zipfile.Path) -> Model:
    try:
        return _model_of(_read_arrays(path))
    except OSError as error:
        raise InputError(f"the model {path}: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"the model {path} {error}") from None
    except Exception:  # zipfile, zlib and numpy each have many ways to say "malformed"
        raise InputError(
            f"{path} is damaged or is not a Paraph model; `paraph train` writes one"
        ) from None


def _read_arrays(path: Path | zipfile.Path) -> Arrays:
    with path.open("rb") as stream, zipfile.ZipFile(stream) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_MODEL_BYTES:
            raise InputError(f"holds more than {MAX_MODEL_BYTES >> 20} MB")
        return {
            name.removesuffix(".npy"): np.lib.format.read_array(io.BytesIO(archive.read(name)))
            for name in archive.namelist()
        }


def _model_of(arrays: Arrays) -> Model:
    if (version := int(arrays["version"])) != FORMAT_VERSION:
        raise InputError(f"has format {version}, but this Paraph reads {FORMAT_VERSION}; {RETRAIN}")
    if not all(np.isfinite(array).all() for array in arrays.values() if array.dtype.kind == "f"):
        raise InputError(f"holds NaN or infinity; {RETRAIN}")
    calibration = arrays["calibration"].reshape(-1, 3)
    if not calibration.size or (calibration[:, 1] <= 0).any():
        raise InputError(f"has no calibration that favours genuine signatures; {RETRAIN}")
    header = msgspec.json.decode(arrays["header"].item(), type=_Header)
    if set(header.thresholds) != set(get_args(Strictness)):
        raise InputError(f"lacks the thresholds of a strictness; {RETRAIN}")

    def group(prefix: str) -> Arrays:
        return {k.removeprefix(prefix): v for k, v in arrays.items() if k.startswith(prefix)}

    return Model(
        **msgspec.structs.asdict(header),
        typical=arrays["typical"],
        classifier=group("classifier."),
        calibration=calibration,
        learned=group("learned."),
    )
