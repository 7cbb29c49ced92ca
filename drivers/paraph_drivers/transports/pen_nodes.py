"""A tablet with several pen nodes. Which of them sends depends on the mode that it is in."""

import select
import time
from collections.abc import Sequence
from contextlib import ExitStack
from math import inf

from paraph_drivers.input.description import Description
from paraph_drivers.samples import Sample
from paraph_drivers.tip import TipThresholds
from paraph_drivers.transports.device import Device
from paraph_drivers.transports.input_node import InputDevice

HANDOVER_S = 0.5  # of silence, so that a pen that is reported on both nodes is read only once


class PenNodes(Device):
    """Holds every node, and follows the one that sends."""

    def __init__(self, paths: Sequence[str], thresholds: TipThresholds | None) -> None:
        with ExitStack() as opened:
            self._epoll = opened.enter_context(select.epoll())
            self._nodes: list[InputDevice] = []
            for path in paths:
                node = InputDevice(path, thresholds)
                opened.callback(node.close)
                self._epoll.register(node, select.EPOLLIN)
                self._nodes.append(node)
            self._opened = opened.pop_all()
        # All cover the same area, and one that knows its resolution also knows that area's shape.
        self._followed = max(self._nodes, key=lambda node: node.surface.units_per_mm is not None)
        self.surface = self._followed.surface
        self._heard_s = -inf

    @property
    def description(self) -> Description:
        return self._followed.description

    def fileno(self) -> int:
        return self._epoll.fileno()

    def read_raw(self) -> list[bytes]:
        now_s = time.monotonic()
        arrived = {node: chunks for node in self._nodes if (chunks := node.read_raw())}
        if self._followed not in arrived and now_s - self._heard_s > HANDOVER_S:
            self._followed = next(iter(arrived), self._followed)
        if followed := arrived.pop(self._followed, []):
            self._heard_s = now_s
        for node, chunks in arrived.items():
            node.decode(chunks, now_s)  # only changes are sent, so its state has to keep up
        return followed

    def decode(self, chunks: list[bytes], time_s: float) -> list[Sample]:
        own = self._followed.surface
        across, down = self.surface.width / own.width, self.surface.height / own.height
        samples = self._followed.decode(chunks, time_s)
        return [sample._replace(x=sample.x * across, y=sample.y * down) for sample in samples]

    def close(self) -> None:
        self._opened.close()
