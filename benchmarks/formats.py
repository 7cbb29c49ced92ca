"""CPU time to read and write each format, for a usual signature and for the longest."""

import tempfile
import time
from pathlib import Path

from paraph.formats import encode_signature, read_signature
from paraph.signature import MAX_SAMPLES, Point, Signature
from paraph_tools.synthetic import Writer


def cpu_ms(action, *arguments):
    """The best of as many runs as fit in half a second."""
    times, deadline = [], time.process_time() + 0.5
    while len(times) < 2 or time.process_time() < deadline:
        start = time.process_time()
        action(*arguments)
        times.append(time.process_time() - start)
    return 1000 * min(times)


def as_svc2004(signature):
    rows = [
        f"{p.x:.0f} {p.y:.0f} {1000 * p.time_s:.0f} {min(index, 1)} 0 0 {1023 * p.pressure:.0f}"
        for stroke in signature.strokes()
        for index, p in enumerate(stroke)
    ]
    return "\n".join([str(len(rows)), *rows]).encode()


def main():
    usual = Writer(1).genuine()
    ink = usual.strokes()[0] * MAX_SAMPLES
    longest = Signature.from_strokes([[Point(i / 250, *ink[i][1:]) for i in range(MAX_SAMPLES)]])
    print(f"{'format':15}{'samples':>8}{'bytes':>10}{'read ms':>10}{'write ms':>10}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "signature")
        for name in ("paraph", "iso", "inkml", "signature-pad", "csv", "svc2004"):
            for signature in (usual, longest):
                writable = name != "svc2004"
                size = path.write_bytes(
                    encode_signature(signature, name) if writable else as_svc2004(signature)
                )
                write = f"{cpu_ms(encode_signature, signature, name):.2f}" if writable else ""
                read = cpu_ms(read_signature, path)
                print(f"{name:15}{len(signature.x):8}{size:10}{read:10.2f}{write:>10}")


if __name__ == "__main__":
    main()
