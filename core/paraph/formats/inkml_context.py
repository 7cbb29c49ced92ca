"""What InkML's contexts say of a trace: its channels, their units and its clock."""

import math
from datetime import UTC, datetime
from typing import NamedTuple
from xml.etree.ElementTree import Element

from paraph.errors import InputError

XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
MAX_CHANNELS = 32
MAX_CONTEXTS = 1000
MAX_INHERITANCE = 32


class TraceChannel(NamedTuple):
    name: str
    units: str | None = None
    resolution: float = 1  # values to one of `units`
    sign: int = 1
    maximum: float | None = None
    default: float = 0
    respect_to: str | None = None


class Context(NamedTuple):
    channels: tuple[TraceChannel, ...] = (TraceChannel("X"), TraceChannel("Y"))
    regular: int = 2  # the rest are intermittent
    rate_hz: float | None = None
    start_ms: float = 0

    def channel(self, name: str) -> TraceChannel | None:
        return next((channel for channel in self.channels if channel.name == name), None)


def number(element: Element, attribute: str) -> float | None:
    text = element.get(attribute)
    if text is None:
        return None
    try:
        if math.isfinite(value := float({"T": "1", "F": "0"}.get(text, text))):
            return value
    except ValueError:
        pass
    raise InputError(f"the {attribute} of a <{element.tag}> is {text[:30]!r}, not a number")


class Contexts:
    """Follows the references of one document, whose tags have lost their namespaces."""

    def __init__(self, root: Element) -> None:
        self._by_id = {id: e for e in root.iter() if (id := e.get(XML_ID) or e.get("id"))}
        self._resolved: dict[Element, Context] = {}
        self._formats: dict[tuple[Element, Element | None], Context] = {}

    def of(self, element: Element, current: Context, depth: int = 0) -> Context:
        """The context that `element` names, else `current`."""
        if element.get("contextRef", "").endswith("DefaultContext"):
            return Context()
        named = self._follow(element.get("contextRef"), depth)
        if named is None:
            return current
        if named not in self._resolved:
            self._resolved[named] = self.apply(named, Context(), depth + 1)
        return self._resolved[named]

    def apply(self, element: Element, current: Context, depth: int = 0) -> Context:
        """`current` as a <context>, or a bare <traceFormat> or <inkSource>, changes it."""
        if element in self._resolved:
            return self._resolved[element]
        if len(self._resolved) >= MAX_CONTEXTS:
            raise InputError(f"it has more than {MAX_CONTEXTS} contexts")
        context = self.of(element, current, depth)
        source = self._part(element, "inkSource")
        layout = self._part(element, "traceFormat")
        if source is not None:
            layout = source.find("traceFormat") if layout is None else layout
        if layout is not None:
            if (layout, source) not in self._formats:
                self._formats[layout, source] = _trace_format(layout, source)
            context = self._formats[layout, source]._replace(start_ms=context.start_ms)
        if (stamp := self._part(element, "timestamp")) is not None:
            context = context._replace(start_ms=self._moment_ms(stamp))
        self._resolved[element] = context
        return context

    def moment_ms(self, reference: str) -> float:
        return self._moment_ms(self._by_id.get(reference.removeprefix("#")))

    def _moment_ms(self, stamp: Element | None, depth: int = 0) -> float:
        if stamp is None:
            return 0
        time_ms = number(stamp, "time")
        if time_ms is None and (text := stamp.get("timeString")):
            moment = datetime.fromisoformat(text)
            time_ms = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000
        if time_ms is None:
            time_ms = self._moment_ms(self._follow(stamp.get("timestampRef"), depth), depth + 1)
        return time_ms + (number(stamp, "timeOffset") or 0)

    def _part(self, element: Element, tag: str) -> Element | None:
        part = element if element.tag == tag else element.find(tag)
        return self._follow(element.get(f"{tag}Ref")) if part is None else part

    def _follow(self, reference: str | None, depth: int = 0) -> Element | None:
        if not reference or reference == "#DefaultTraceFormat":
            return None
        if depth > MAX_INHERITANCE:
            raise InputError(f"its references go round in a circle at {reference[:40]!r}")
        if (element := self._by_id.get(reference.removeprefix("#"))) is None:
            raise InputError(f"it refers to {reference[:40]!r}, which this file does not define")
        return element


def _trace_format(layout: Element, source: Element | None) -> Context:
    regular = layout.findall("channel")
    elements = regular + layout.findall("intermittentChannels/channel")
    if len(elements) > MAX_CHANNELS:
        raise InputError(f"a trace format has more than {MAX_CHANNELS} channels")
    resolutions, rate_hz = {}, None
    if source is not None:
        stated = source.iterfind("channelProperties/channelProperty[@name='resolution']")
        resolutions = {element.get("channel"): element for element in stated}
        if (rate := source.find("sampleRate")) is not None and rate.get("uniform") != "false":
            rate_hz = number(rate, "value")
    channels = tuple(_channel(e, resolutions.get(e.get("name"))) for e in elements)
    names = [channel.name for channel in channels]
    if names.count("X") != 1 or names.count("Y") != 1:
        raise InputError("a trace format needs one X channel and one Y channel")
    return Context(channels, len(regular), rate_hz if rate_hz and rate_hz > 0 else None)


def _channel(element: Element, resolution: Element | None) -> TraceChannel:
    channel = TraceChannel(
        name=element.get("name", "").strip().upper(),
        units=element.get("units", "").strip().lower() or None,
        sign=-1 if element.get("orientation") == "-ve" else 1,
        maximum=number(element, "max"),
        default=number(element, "default") or 0,
        respect_to=element.get("respectTo"),
    )
    if resolution is None or (value := number(resolution, "value") or 0) <= 0:
        return channel
    units = resolution.get("units", "").strip().lower().removeprefix("1/")
    return channel._replace(units=units or channel.units, resolution=value)
