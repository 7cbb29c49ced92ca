"""`compare --batch`: a line of JSON in, a line of JSON out, on all cores."""

import io
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import BinaryIO, NamedTuple

import msgspec

from paraph.errors import Fault, InputError
from paraph.outcome import Outcome
from paraph_tools.parallel import core_count, parallel_map
from paraph_verifier.comparing import Comparer

MAX_LINE_LENGTH = 1 << 20
# Lines are read this many at a time, and those with the same references go to one worker.
WINDOW_LINES = 16_384
WINDOW_LENGTH = 16 << 20
LEAST_LINES_PER_TASK = 16
SHAPE = '{"references": [PATH, ...], "probe": PATH}'


class Request(msgspec.Struct, frozen=True):
    references: tuple[str, ...]
    probe: str


class BatchLine(NamedTuple):
    number: int
    request: Request | InputError


_decoder = msgspec.json.Decoder(Request)


def run_batch(comparer: Comparer, source: BinaryIO, sink: BinaryIO, jobs: int | None) -> None:
    jobs = jobs or core_count()

    tasks = (task for window in _windows(source) for task in _tasks(window, jobs))
    early: dict[int, bytes] = {}
    due = 0
    for answers in parallel_map(partial(_answers, comparer), tasks, jobs):
        early.update(answers)
        while due in early:
            sink.write(early.pop(due) + b"\n")
            due += 1
        sink.flush()


def _answers(comparer: Comparer, task: Sequence[BatchLine]) -> dict[int, bytes]:
    return {number: _answer(comparer, request) for number, request in task}


def _answer(comparer: Comparer, request: Request | InputError) -> bytes:
    try:
        if isinstance(request, InputError):
            raise request
        _, decision = comparer.decide(request.references, request.probe)
    except (InputError, Fault) as error:
        reason = str(error)
    except Exception as error:  # one line must not cost the others their answers
        reason = f"a fault in Paraph ({type(error).__name__}); compare these files alone to see it"
    else:
        return msgspec.json.encode({"score": decision.score, "outcome": decision.outcome})
    return msgspec.json.encode({"score": None, "outcome": Outcome.ERROR, "reason": reason})


def _windows(source: BinaryIO) -> Iterator[list[BatchLine]]:
    window: list[BatchLine] = []
    size = 0
    for number, line in enumerate(_lines(source)):
        window.append(BatchLine(number, _request(line)))
        size += len(line)
        if len(window) == WINDOW_LINES or size > WINDOW_LENGTH:
            yield window
            window, size = [], 0
    yield window


def _lines(source: BinaryIO) -> Iterator[str]:
    """The lines that are not blank. Of one that is too long, only the start."""
    text = io.TextIOWrapper(source, "utf-8-sig", errors="replace")
    while line := text.readline(MAX_LINE_LENGTH + 1):
        rest = line
        while rest and not rest.endswith("\n"):
            rest = text.readline(MAX_LINE_LENGTH)
        if line.strip():
            yield line


def _request(line: str) -> Request | InputError:
    if len(line) > MAX_LINE_LENGTH:
        return InputError(f"the line is longer than {MAX_LINE_LENGTH >> 20} MB")
    try:
        return _decoder.decode(line)
    except (msgspec.DecodeError, RecursionError) as error:
        return InputError(f"each line must be UTF-8 of the form {SHAPE}: {error}")


def _tasks(window: Sequence[BatchLine], jobs: int) -> Iterator[list[BatchLine]]:
    """The first line alone; then the lines by their references, split only to fill the cores."""
    groups: dict[tuple[str, ...], list[BatchLine]] = defaultdict(list)
    for line in window[1:]:
        groups[line.request.references if isinstance(line.request, Request) else ()].append(line)
    yield list(window[:1])
    most = max(LEAST_LINES_PER_TASK, len(window) // jobs + 1)
    task: list[BatchLine] = []
    for group in groups.values():
        for start in range(0, len(group), most):
            task += group[start : start + most]
            if len(task) >= LEAST_LINES_PER_TASK:
                yield task
                task = []
    if task:
        yield task
