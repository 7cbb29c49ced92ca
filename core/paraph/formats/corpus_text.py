"""The text files of the SVC2004, SUSIG and SigComp corpora."""

from itertools import groupby

from paraph.signature import Point, Signature

CORPUS_PERIOD_S = 0.01
SIGCOMP_PERIOD_S = 0.005

Row = list[float]


def parse(text: str) -> Signature:
    lines = [line.split() for line in text.splitlines() if line.strip()]
    if lines[0][0] == "X,":
        return _susig(_numbers(lines[2:]))
    if len(lines[0]) == 1:
        return _svc2004(_numbers(lines[1:]))
    return _sigcomp(_numbers(lines[1:] if len(lines[0]) == 2 else lines))


def _numbers(lines: list[list[str]]) -> list[Row]:
    return [list(map(float, line)) for line in lines]


def _svc2004(rows: list[Row]) -> Signature:
    strokes: list[list[Point]] = []
    for row in rows:
        if not strokes or not int(row[3]) & 1:
            strokes.append([])
        pressure = row[6] / 1023 if len(row) > 6 else None
        strokes[-1].append(Point(row[2] / 1000, row[0], row[1], pressure))
    return _evenly_timed(strokes)


def _susig(rows: list[Row]) -> Signature:
    full_scale = max(127, *(row[3] for row in rows))
    strokes: list[list[Point]] = [[]]
    for x, y, time_ms, pressure, is_last in rows:
        strokes[-1].append(Point(time_ms / 1000, x, y, max(pressure, 0) / full_scale))
        if is_last:
            strokes.append([])
    return _evenly_timed([stroke for stroke in strokes if stroke])


def _sigcomp(rows: list[Row]) -> Signature:
    points = [
        Point(index * SIGCOMP_PERIOD_S, row[0], row[1], min(row[2] / 1023, 1))
        for index, row in enumerate(rows)
    ]
    runs = groupby(points, key=lambda point: (point.pressure or 0) > 0)
    return Signature.from_strokes(list(run) for is_down, run in runs if is_down)


def _evenly_timed(strokes: list[list[Point]]) -> Signature:
    """The pads sampled evenly; the stamps are the host's, and only tell how long a lift lasted."""
    timed, tick, lifted_s = [], 0, strokes[0][0].time_s or 0.0
    for stroke in strokes:
        tick += max(1, round(((stroke[0].time_s or 0) - lifted_s) / CORPUS_PERIOD_S))
        timed.append([Point((tick + i) * CORPUS_PERIOD_S, *p[1:]) for i, p in enumerate(stroke)])
        tick += len(stroke) - 1
        lifted_s = stroke[-1].time_s or 0
    return Signature.from_strokes(timed)
