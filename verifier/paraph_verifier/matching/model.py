"""Model files: a zip of plain, named arrays with a version. Nothing in one is executed."""

import io
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from paraph.errors import InputError
from paraph.files import write_private
from paraph_verifier.matching.arrays import Arrays, Floats

FORMAT_VERSION = 1
MAX_MODEL_BYTES = 64 << 20
SHIPPED = Path(__file__).with_name("models")


@dataclass(frozen=True)
class Model:
    method: str
    revision: int
    typical: Floats  # each measure between two references of a typical writer
    classifier: Arrays
    calibration: Floats  # rows of reference count, slope and offset
    learned: Arrays = field(default_factory=dict)
    trained_on: str = ""


def shipped_path(method_name: str) -> Path:
    return SHIPPED / f"{method_name.replace(':', '-')}.npz"


def encode_model(model: Model) -> bytes:
    arrays = {
        "version": np.array(FORMAT_VERSION),
        "method": np.array(model.method),
        "revision": np.array(model.revision),
        "trained_on": np.array(model.trained_on),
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


def read_model(path: Path) -> Model:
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


def _read_arrays(path: Path) -> Arrays:
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_MODEL_BYTES:
            raise InputError(f"holds more than {MAX_MODEL_BYTES >> 20} MB")
        return {
            name.removesuffix(".npy"): np.lib.format.read_array(io.BytesIO(archive.read(name)))
            for name in archive.namelist()
        }


def _model_of(arrays: Arrays) -> Model:
    if (version := int(arrays["version"])) != FORMAT_VERSION:
        raise InputError(f"has format {version}, but this Paraph reads {FORMAT_VERSION}; retrain")
    if not all(np.isfinite(array).all() for array in arrays.values() if array.dtype.kind == "f"):
        raise InputError("holds NaN or infinity; retrain")

    if not arrays["calibration"].size or (arrays["calibration"].reshape(-1, 3)[:, 1] <= 0).any():
        raise InputError("has no calibration that favours genuine signatures; retrain")

    def group(prefix: str) -> Arrays:
        return {k.removeprefix(prefix): v for k, v in arrays.items() if k.startswith(prefix)}

    return Model(
        method=str(arrays["method"]),
        revision=int(arrays["revision"]),
        typical=arrays["typical"],
        classifier=group("classifier."),
        calibration=arrays["calibration"].reshape(-1, 3),
        learned=group("learned."),
        trained_on=str(arrays["trained_on"]),
    )
