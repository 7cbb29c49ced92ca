"""Cutting a Wacom serial stream into packets. Only a packet's first byte has bit 7 set."""

import re

from paraph_drivers.samples import Pen, Sample

LONGEST_PACKET = 13
OVERSCAN = 1.05  # a digitiser senses a little beyond the range that it states
BRIDGED_PACKETS = 2  # a hole of up to 15 ms does not change a signature

_UNFINISHED = re.compile(rb"[\x80-\xff][\x00-\x7f]{0,%d}\Z" % (LONGEST_PACKET - 1))


class PacketDecoder:
    """Starts afresh at every header byte, so it is back in step at the next good packet."""

    packet: re.Pattern[bytes]
    foreign: re.Pattern[bytes] | None = None  # sound packets that are not the pen's

    def __init__(self) -> None:
        self._rest = b""
        self._noise = 0

    def feed(self, chunk: bytes, time_s: float) -> list[Sample]:
        stream, position, samples = self._rest + chunk, 0, []
        for found in self.packet.finditer(stream):
            if found.start() > position:
                self._skip(stream[position : found.start()])
            position, packet = found.end(), found[0]
            if (sample := self.decode(packet, time_s)) is None:
                self._noise += len(packet)
                continue
            if self._noise > BRIDGED_PACKETS * len(packet):
                samples.append(Sample(time_s, Pen.LOST))
            self._noise = 0
            samples.append(sample)
        self._rest = b""
        if position < len(stream):
            unfinished = _UNFINISHED.search(stream, max(position, len(stream) - LONGEST_PACKET))
            self._rest = unfinished[0] if unfinished else b""
            self._skip(stream[position : len(stream) - len(self._rest)])
        return samples

    def decode(self, packet: bytes, time_s: float) -> Sample | None:
        """None for a packet that this tablet cannot have sent."""
        raise NotImplementedError

    def _skip(self, stretch: bytes) -> None:
        self._noise += len(self.foreign.sub(b"", stretch) if self.foreign else stretch)
