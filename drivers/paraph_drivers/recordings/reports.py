"""Recordings of bytes: our own, hid-recorder's, and the JSON of the ePad's open-source driver."""

import re
from collections.abc import Iterable, Sequence
from typing import Annotated

import msgspec

from paraph.errors import InputError
from paraph_drivers import epad
from paraph_drivers.protocols import DECODERS
from paraph_drivers.quirks import format_ids, quirks_of
from paraph_drivers.recordings.recording import Recording

RAW_FORMAT, EPAD_FORMAT = "paraph-raw-v1", "epad-pen-samples-v1"
RAW_MARK = re.compile(rf'"format"\s*:\s*"{RAW_FORMAT}"')
EPAD_MARK = re.compile(rf'"format"\s*:\s*"{EPAD_FORMAT}"')
HID_MARK = re.compile(r"^R: \d+ [0-9a-f]{2} ", re.M)

Time = Annotated[float, msgspec.Meta(ge=0, le=1e11)]
Word = Annotated[int, msgspec.Meta(ge=0, lt=2**16)]
Read = tuple[float, bytes]


class _Raw(msgspec.Struct):
    format: str
    device: str
    driver: str
    replies: list[str]  # hex, as are the reads
    reads: list[tuple[Time, str]]


class _EpadSample(msgspec.Struct):
    t: Time
    x: Word
    y: Word
    pressure: Annotated[int, msgspec.Meta(ge=0, le=127)]
    touch: bool


class _EpadFile(msgspec.Struct):
    samples: list[_EpadSample]


def write_raw(device: str, driver: str, replies: Sequence[bytes], reads: Sequence[Read]) -> bytes:
    rows = [(round(time_s - reads[0][0], 6), chunk.hex()) for time_s, chunk in reads]
    return msgspec.json.encode(_Raw(RAW_FORMAT, device, driver, [r.hex() for r in replies], rows))


def read_raw(text: str) -> Recording:
    raw = msgspec.json.decode(text, type=_Raw)
    if raw.driver not in DECODERS:
        raise InputError(f"there is no driver {raw.driver!r}")
    reads = [(time_s, _bytes(chunk)) for time_s, chunk in raw.reads]
    return _decode("Paraph raw", raw.device, raw.driver, list(map(_bytes, raw.replies)), reads)


def read_epad(text: str) -> Recording:
    samples = msgspec.json.decode(text, type=_EpadFile).samples
    reads = [
        (each.t, epad.pack_report(each.x, each.y, each.pressure, each.touch)) for each in samples
    ]
    return _decode("ePad JSON", "ePad USB", "epad", (), reads)


def read_hid(text: str) -> Recording:
    ids = re.search(r"^I: \w+ ([0-9a-f]{4}) ([0-9a-f]{4})", text, re.M)
    if not ids or quirks_of(format_ids(int(ids[1], 16), int(ids[2], 16))).hidraw != "epad":
        raise InputError(
            "of hid-recorder logs, only the ePad USB's can be read; record a tablet's input "
            "events, or any pad with `paraph record --raw`"
        )
    rows = re.findall(r"^E: (\d{1,11}\.\d+) \d+((?: [0-9a-f]{2})+)", text, re.M)
    reads = [(float(time_s), _bytes(report)) for time_s, report in rows]
    return _decode("hid-recorder", "ePad USB", "epad", (), reads)


def _bytes(text: str) -> bytes:
    try:
        return bytes.fromhex(text)
    except ValueError:
        raise InputError("its bytes are not written in hex") from None


def _decode(
    format: str, device: str, driver: str, replies: Sequence[bytes], reads: Iterable[Read]
) -> Recording:
    decoder = DECODERS[driver](replies, None)
    samples = [sample for time_s, chunk in reads for sample in decoder.feed(chunk, time_s)]
    return Recording(format, device, decoder.surface, samples)
