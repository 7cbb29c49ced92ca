"""The two kinds of failure that reach a user. A message says what happened and what to do next."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Bad usage or input: the caller can mend it. Exit status 2."""


class Fault(Exception):
    """Something is broken or unreachable. Never a mismatch. Exit status 3."""


def missing_extra(extra: str, purpose: str) -> InputError:
    return InputError(
        f"{purpose} needs the '{extra}' extra; in Paraph's source folder, run: "
        f"pip install '.[{extra}]'"
    )


@contextmanager
def importing_extra(extra: str, purpose: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError:
        raise missing_extra(extra, purpose) from None
