"""Prometheus metrics. No label names a person."""

from collections.abc import Mapping
from itertools import product
from typing import get_args

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest

from paraph.outcome import Outcome
from paraph_terminal.signing_request import Source

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"


class Metrics:
    def __init__(self) -> None:
        registry = self._registry = CollectorRegistry()
        self._attempts = Counter(
            "paraph_terminal_attempts", "Ended attempts.", ["source", "outcome"], registry=registry
        )
        self._seconds = Histogram(
            "paraph_terminal_attempt_seconds",
            "From claim to outcome.",
            buckets=(1, 2, 3, 5, 8, 13, 20, 30, 60),
            registry=registry,
        )
        self.hook_failures = Counter(
            "paraph_terminal_hook_failures", "Hooks that failed or overran.", registry=registry
        )
        self._up = Gauge("paraph_terminal_up", "1 if the part works.", ["part"], registry=registry)
        self._signing = Gauge("paraph_terminal_signing", "1 while armed.", registry=registry)
        self._pages = Gauge("paraph_terminal_pages", "Connected pages.", registry=registry)
        # A series that starts at 1 would hide its first event from rate().
        for labels in product(get_args(Source), Outcome):
            self._attempts.labels(*labels)

    def count_attempt(self, source: Source, outcome: Outcome, duration_s: float) -> None:
        self._attempts.labels(source, outcome).inc()
        self._seconds.observe(duration_s)

    def render(self, parts: Mapping[str, bool], *, is_signing: bool, pages: int) -> bytes:
        for part, works in parts.items():
            self._up.labels(part).set(works)
        self._signing.set(is_signing)
        self._pages.set(pages)
        return generate_latest(self._registry)
