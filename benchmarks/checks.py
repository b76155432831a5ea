"""pi, stream and rngtest."""

import csv
import math

from measure import BIN, ONE_GPU, Figure, Figures, baseline, output_of, peer, rate


def gpu_pi() -> Figures:
    fastest = max(baseline(f"gpu-pi-{engine}", math.pi) for engine in ("philox", "xorwow", "mrg32k3a"))
    yield Figure(
        "pi", rate(f"pi --samples {{}} {ONE_GPU}", 10**10), "samples/s", "cuRAND, then count", fastest, 3
    )


def gpu_stream() -> Figures:
    def gigabytes(line: list[str]) -> dict[str, float]:
        rows = csv.reader(output_of([*line, "--csv", "-s", str(2**25), "-n", "3000"]).splitlines())
        return {
            row[0]: float(row[4]) / 1e3
            for row in rows
            if row and row[0] in ("Copy", "Mul", "Add", "Triad", "Dot")
        }

    theirs = gigabytes([peer("BABELSTREAM")])
    for function, own in gigabytes([str(BIN / "furrow"), "stream", *ONE_GPU.split()]).items():
        yield Figure(f"stream {function}", own, "GB/s", "BabelStream", theirs[function], 1)


def gpu_rngtest() -> Figures:
    """Half of furrow's samples are the raw words of its tests of order, which cost more than the normals."""
    own = rate(f"rngtest --engine philox --dis normal-double --size {{}} {ONE_GPU}", 10**7)
    yield Figure("rngtest", own, "samples/s", "generate, copy, count", baseline("gpu-count-on-host"), 20)
