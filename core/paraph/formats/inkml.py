"""W3C InkML. Its y grows downwards unless a channel's orientation says otherwise."""

from collections.abc import Iterator
from html import escape
from itertools import chain
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from paraph.errors import InputError
from paraph.formats import inkml_trace, samples
from paraph.formats.inkml_context import Context, Contexts, TraceChannel, number
from paraph.formats.options import PER_SECOND, ReadOptions
from paraph.formats.samples import MM_PER_UNIT, Column, decimal
from paraph.signature import MAX_PAD_NAME, Point, Signature

MAX_TAGS = 100_000


class _Trace(NamedTuple):
    element: Element
    context: Context
    columns: dict[str, list[float]]


def parse(content: bytes, options: ReadOptions) -> Signature:
    root = _document(content)
    contexts = Contexts(root)
    traces = _decode(list(_drawn_traces(root, contexts)))
    if not traces:
        raise InputError("the InkML has no pen-down traces")
    x, y, units_per_mm = _positions(traces)
    pressure, full_pressure = _pressures(traces, options)
    device = root.findtext("annotation[@type='device']", "").strip()
    return samples.assemble(
        _strokes(traces),
        _times(traces, contexts, options),
        x,
        y,
        pressure,
        full_pressure=full_pressure,
        pad=device[:MAX_PAD_NAME] or None,
        units_per_mm=units_per_mm,
    )


def _document(content: bytes) -> Element:
    if content.count(b"<") > MAX_TAGS:
        raise InputError(f"it has more than {MAX_TAGS:,} tags, far too many for one signature")
    try:
        root: Element = ElementTree.fromstring(content.lstrip())
    except DefusedXmlException:
        raise InputError("it declares XML entities, which Paraph never expands") from None
    except (ParseError, LookupError) as error:
        raise InputError(f"it is not well-formed XML: {error}") from None
    if "19794" in root.tag or "39794" in root.tag:
        raise InputError(
            "this is the XML format of ISO/IEC 19794-7:2014 or later; "
            "Paraph reads only the 2007 edition's full format"
        )
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if root.tag == "svg":
        raise InputError("SVG holds no pen movement, so Paraph writes it but does not read it")
    if root.tag != "ink":
        raise InputError(f"this XML is not InkML: its root is <{root.tag[:40]}>, not <ink>")
    return root


def _drawn_traces(root: Element, contexts: Contexts) -> Iterator[tuple[Element, Context]]:
    current = Context()
    for child in root:
        if child.tag in ("context", "traceFormat", "inkSource"):
            current = contexts.apply(child, current)
        pending = [(child, current)]
        while pending:
            element, context = pending.pop()
            if element.tag == "traceGroup":
                context = contexts.of(element, context)
                pending += [(inner, context) for inner in reversed(element)]
            elif element.tag == "trace" and element.get("type") != "penUp":
                yield element, contexts.of(element, context)


def _decode(drawn: list[tuple[Element, Context]]) -> list[_Trace]:
    texts = ["".join(element.itertext()) for element, _ in drawn]
    samples.check_row_count(sum(text.count(",") + 1 for text in texts))
    traces = []
    for position, (text, (element, context)) in enumerate(zip(texts, drawn, strict=True), 1):
        defaults = [channel.default for channel in context.channels]
        try:
            columns = inkml_trace.decode(text, defaults, context.regular)
        except InputError as error:
            raise InputError(f"trace {position}, {error}") from None
        if columns[0]:
            names = (channel.name for channel in context.channels)
            traces.append(_Trace(element, context, dict(zip(names, columns, strict=True))))
    return traces


def _strokes(traces: list[_Trace]) -> list[slice]:
    down: list[bool] = []
    stroke: list[int] = []
    for element, _, columns in traces:
        count = len(columns["X"])
        if "S" in columns:
            down += map(bool, columns["S"])
        else:
            unsure = element.get("type") == "indeterminate"
            down += samples.touching(columns.get("F") if unsure else None, count)
        continues = stroke and element.get("continuation") in ("middle", "end")
        stroke += [stroke[-1] if continues else len(stroke)] * count
    return samples.stroke_spans(down, stroke)


def _positions(traces: list[_Trace]) -> tuple[Column, Column, float | None]:
    """All in the unit of the first X channel."""
    first = _stated(traces[0], "X")
    axes: dict[str, list[float]] = {"X": [], "Y": []}
    for trace in traces:
        for name, sign in (("X", 1), ("Y", -1)):
            channel = _stated(trace, name)
            if (channel.units in MM_PER_UNIT) != (first.units in MM_PER_UNIT):
                raise InputError("some X or Y channels are in a unit of length and others are not")
            factor = sign * channel.sign * _density(first) / _density(channel)
            axes[name] += [value * factor for value in trace.columns[name]]
    return axes["X"], axes["Y"], _density(first) if first.units in MM_PER_UNIT else None


def _stated(trace: _Trace, name: str) -> TraceChannel:
    return trace.context.channel(name) or TraceChannel(name)


def _density(channel: TraceChannel) -> float:
    return max(channel.resolution / MM_PER_UNIT.get(channel.units or "", 1), 1e-12)


def _pressures(traces: list[_Trace], options: ReadOptions) -> tuple[Column | None, float]:
    if not all("F" in trace.columns for trace in traces):
        return None, 1
    channel = _stated(traces[0], "F")
    full = channel.maximum or (100 if channel.units == "%" else options.full_pressure) or 1
    return [value for trace in traces for value in trace.columns["F"]], full


def _times(traces: list[_Trace], contexts: Contexts, options: ReadOptions) -> Column | None:
    time_s: list[float] = []
    epoch_ms = None  # subtracted early, since a float of time since 1970 has few digits to spare
    for trace in traces:
        offset_ms = number(trace.element, "timeOffset")
        start_ms, channel = trace.context.start_ms, _stated(trace, "T")
        if "T" in trace.columns:
            # Without units, the standard has milliseconds.
            stated = PER_SECOND.get(channel.units or ("" if options.time_unit else "ms"))
            per_second = samples.ticks_per_second(stated and stated * channel.resolution, options)
            own_s: Column | None = [tick / per_second for tick in trace.columns["T"]]
            if channel.respect_to:
                start_ms, offset_ms = contexts.moment_ms(channel.respect_to), 0
            elif offset_ms == trace.columns["T"][0]:  # some writers state the start in both
                offset_ms = 0
        else:
            rate_hz = trace.context.rate_hz or options.rate_hz
            own_s = samples.steady_clock(len(trace.columns["X"]), rate_hz)
            if offset_ms is None and time_s and rate_hz:
                offset_ms = (time_s[-1] + 1 / rate_hz) * 1000
        if own_s is None:
            return None
        epoch_ms = start_ms if epoch_ms is None else epoch_ms
        start_s = (start_ms - epoch_ms + (offset_ms or 0)) / 1000
        time_s += [start_s + time for time in own_s]
    return time_s


def encode(signature: Signature) -> bytes:
    units = ' units="mm"' if signature.units_per_mm else ""
    channels = [f'<channel name="{name}" type="decimal"{units}/>' for name in "XY"]
    if signature.time_s is not None:
        channels.append('<channel name="T" type="decimal" units="ms" respectTo="#start"/>')
    if signature.pressure is not None:
        channels.append('<channel name="F" type="decimal" min="0" max="1"/>')
    resolutions = [
        f'<channelProperty channel="{name}" name="resolution" value="{value!s}" units="1/mm"/>'
        for name in "XY"
        if (value := signature.units_per_mm)
    ]
    pad = escape("".join(filter(str.isprintable, signature.pad or "")))
    top = max(signature.y) + min(signature.y)  # mirrored in place, so that y stays on the page
    lines = chain(
        ['<?xml version="1.0" encoding="UTF-8"?>', '<ink xmlns="http://www.w3.org/2003/InkML">'],
        [f'<annotation type="device">{pad}</annotation>'] if pad else [],
        ["<definitions>", '<context xml:id="pen">', '<inkSource xml:id="pad">'],
        ["<traceFormat>", *channels, "</traceFormat>"],
        ["<channelProperties>", *resolutions, "</channelProperties>"] if resolutions else [],
        ["</inkSource>", '<timestamp xml:id="start" time="0"/>', "</context>", "</definitions>"],
        (_trace_element(stroke, top) for stroke in signature.strokes()),
        ["</ink>\n"],
    )
    return "\n".join(lines).encode()


def _trace_element(stroke: list[Point], top: float) -> str:
    rows = ((x, top - y, time_s and time_s * 1000, force) for time_s, x, y, force in stroke)
    points = (" ".join(decimal(value) for value in row if value is not None) for row in rows)
    return f'<trace contextRef="#pen">{", ".join(points)}</trace>'
