"""Reading the signatures that a till brings.

A picture is decoded in a process of its own, so that a bad one cannot stop the terminal.
"""

import asyncio
import base64
import binascii
import os
import re
import sys
from asyncio.subprocess import PIPE
from pathlib import Path
from typing import Any

import msgspec

from paraph.client import Refused
from paraph.errors import InputError
from paraph.formats import HEAD_BYTES, ReadOptions, images, read_specimen
from paraph.messages.sales import MAX_SUBMITTED_BYTES
from paraph.reasons import Reason
from paraph.scan import Scan, Specimen

DECODING_S = 20
_DATA_URL = re.compile(r"\s*data:[^,]{0,80};base64,", re.IGNORECASE)


def as_file(signature: str | list[Any] | dict[str, Any]) -> bytes:
    if not isinstance(signature, str):
        return msgspec.json.encode(signature)
    if not (prefix := _DATA_URL.match(signature)):
        return signature.encode()
    try:
        return base64.b64decode(signature[prefix.end() :].encode())
    except binascii.Error:
        raise InputError("a data URL in `signatures` is not whole base64") from None


async def read_all(files: list[bytes], page: int | None, *, scans: bool) -> tuple[Specimen, ...]:
    specimens = []
    for number, content in enumerate(files, 1):
        try:
            if images.is_image(content[:HEAD_BYTES]) != scans:
                raise InputError("a sale with `scan` takes pictures, and no other sale does")
            if scans:
                specimens.append(await _read_apart(content, page))
            else:
                specimens.append(await asyncio.to_thread(_read, content, None))
        except InputError as error:
            raise InputError(f"signature {number}: {error}") from None
    if len(msgspec.msgpack.encode(specimens)) > MAX_SUBMITTED_BYTES:
        raise Refused(Reason.TOO_LARGE, "together the signatures are too large; crop the scans")
    return tuple(specimens)


def _read(content: bytes, page: int | None) -> Specimen:
    with os.fdopen(os.memfd_create("signature"), "wb") as memory:
        memory.write(content)
        memory.flush()
        path = Path(f"/proc/self/fd/{memory.fileno()}")
        try:
            return read_specimen(path, ReadOptions(page=page))
        except InputError as error:
            cause = str(error).removeprefix(f"{path}: ").replace("--page", "`page`")
            raise InputError(cause) from None


async def _read_apart(content: bytes, page: int | None) -> Specimen:
    reader = await asyncio.create_subprocess_exec(
        sys.executable, "-P", "-m", __name__, str(page or 0), stdin=PIPE, stdout=PIPE
    )
    try:
        answer, _ = await asyncio.wait_for(reader.communicate(content), DECODING_S)
    except TimeoutError:
        reader.kill()
        await reader.wait()
        raise InputError(f"the picture was not read within {DECODING_S} s") from None
    if reader.returncode:
        raise InputError("the picture cannot be read")
    scan: Scan | str = msgspec.msgpack.decode(answer, type=Scan | str)
    if isinstance(scan, str):
        raise InputError(scan)
    return scan


def _main() -> None:
    try:
        answer: Specimen | str = _read(sys.stdin.buffer.read(), int(sys.argv[1]) or None)
    except InputError as error:
        answer = str(error)
    sys.stdout.buffer.write(msgspec.msgpack.encode(answer))


if __name__ == "__main__":
    _main()
