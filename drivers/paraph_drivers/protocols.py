"""The decoders of bytes, by name. Each is built from the pad's replies to our queries."""

from collections.abc import Callable, Sequence

from paraph_drivers.epad import EpadDecoder
from paraph_drivers.isdv4 import Isdv4Decoder
from paraph_drivers.samples import Decoder
from paraph_drivers.stu import StuDecoder
from paraph_drivers.tip import TipThresholds
from paraph_drivers.wacom4 import Wacom4Decoder

DECODERS: dict[str, Callable[[Sequence[bytes], TipThresholds | None], Decoder]] = {
    "isdv4": Isdv4Decoder,
    "wacom4": Wacom4Decoder,
    "epad": EpadDecoder,
    "stu": StuDecoder,
}
