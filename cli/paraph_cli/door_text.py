"""The doors as a table, and as Prometheus metrics."""

from collections.abc import Callable, Iterator, Sequence

from paraph.messages.doors import RECENT_DAYS, Door
from paraph_cli.common import print_table
from paraph_cli.prompts import local_time

_METRICS: dict[str, tuple[str, Callable[[Door], float | None]]] = {
    "up": ("1 if a verifier has the door's pad.", lambda door: door.state == "ready"),
    "pad_missing": (
        "1 if the capture daemon answers, but has no such pad.",
        lambda door: door.state == "pad-missing",
    ),
    "last_seen_timestamp_seconds": ("When the pad was last there.", lambda door: door.last_seen),
    "lost_samples_total": ("Signatures spoiled by lost samples.", lambda door: door.lost_samples),
    "accepted": (f"Signatures accepted in {RECENT_DAYS} days.", lambda door: door.accepted),
    "rejected": (f"Attempts rejected in {RECENT_DAYS} days.", lambda door: door.rejected),
    "reject_ratio": ("The share of those two that was rejected.", lambda door: door.reject_rate),
}


def print_doors(doors: Sequence[Door]) -> None:
    header = ("DOOR", "STATE", "LAST SEEN", "HOST", "VERSION", "LOST SAMPLES")
    print_table((*header, f"REJECTED IN {RECENT_DAYS} DAYS"), map(_cells, doors))


def _cells(door: Door) -> tuple[str, ...]:
    seen = local_time(door.last_seen) if door.last_seen else "never"
    total = door.accepted + door.rejected
    return (
        door.name,
        door.state.replace("-", " "),
        "now" if door.state == "ready" else seen,
        door.host or "-",
        door.version or "-",
        str(door.lost_samples),
        "-" if door.reject_rate is None else f"{door.reject_rate:.0%} of {total}",
    )


def metrics(doors: Sequence[Door] | None) -> Iterator[str]:
    """Without `doors`, the verifier has not answered."""
    yield from _family("paraph_verifier_up", "1 if the verifier answers.")
    yield f"paraph_verifier_up {int(doors is not None)}"
    yield from _family("paraph_door_info", "The door's state, host and version.")
    for door in doors or ():
        labels = _labels(door=door.name, state=door.state, host=door.host, version=door.version)
        yield f"paraph_door_info{labels} 1"
    for name, (text, value_of) in _METRICS.items():
        yield from _family(f"paraph_door_{name}", text)
        for door in doors or ():
            if (value := value_of(door)) is not None:
                yield f"paraph_door_{name}{_labels(door=door.name)} {float(value)}"


def _family(name: str, text: str) -> Iterator[str]:
    yield f"# HELP {name} {text}"
    yield f"# TYPE {name} {'counter' if name.endswith('_total') else 'gauge'}"


def _labels(**values: str) -> str:
    escapes = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n"})
    return "{" + ",".join(f'{k}="{text.translate(escapes)}"' for k, text in values.items()) + "}"
