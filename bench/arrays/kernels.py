#!/usr/bin/python3
"""Times array programs under a strategy, beside the same program with no schedule and beside OpenBLAS.

Prints CSV. The contenders take turns in one process, a figure is the best time, and every result is checked.
OpenBLAS, called through NumPy, takes part if the program turns out to compute the product of its two inputs.
"""

import argparse
import ctypes
import math
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
# An input has about this many elements, unless its type says otherwise.
ELEMENTS = 1 << 20
DTYPES = {"f32": "float32", "f64": "float64", "i32": "int32", "int": "int64"}
OUTPUTS = {"float": "float32", "double": "float64", "int32_t": "int32"}


def blas_peer(numpy: Any, inputs: list[Any], expected: Any) -> Callable[[], object] | None:
    """The product of the two inputs, if that is what the program computes."""
    if len(inputs) != 2 or inputs[0].dtype != inputs[1].dtype:
        return None
    a, b = inputs
    for left, right in ((a, b), (a.T, b), (a, b.T)):
        try:
            out = numpy.array(left @ right)
        except ValueError:
            continue
        if out.shape == expected.shape and agrees(numpy, out, expected):
            return lambda: numpy.matmul(left, right, out=out)  # noqa: B023
    return None


def agrees(numpy: Any, result: Any, expected: Any) -> bool:
    return bool(numpy.allclose(result, expected, rtol=1e-3, atol=1e-3 * float(numpy.abs(expected).max())))


def build(hoist: Path, program: Path, strategy: str, folder: Path) -> tuple[str, Any, float]:
    """The C text, its function, and the seconds that hoist took."""
    start = time.perf_counter()
    source = subprocess.run(
        [str(hoist), "compile", "-s", strategy, str(program)], check=True, stdout=subprocess.PIPE, text=True
    ).stdout
    took = time.perf_counter() - start
    library = folder / f"{len(list(folder.iterdir()))}.so"
    flags = ["-O3", "-march=native", "-fopenmp", "-shared", "-fPIC", "-xc", "-", "-lm", "-o", str(library)]
    subprocess.run(["cc", *flags], input=source, check=True, text=True)
    return source, ctypes.CDLL(str(library)).kernel, took


def length_of(size: str, values: dict[str, int]) -> int:
    """A size as hoist prints it is a Python expression too."""
    return int(eval(size, {"__builtins__": {}, "ceilDiv": lambda n, k: -(-n // k)}, values))


def best_times(contenders: list[Callable[[], object]], seconds: float) -> list[float]:
    best = [math.inf] * len(contenders)
    for _ in range(3):
        for index, contender in enumerate(contenders):
            if best[index] != math.inf and best[index] > seconds:
                continue
            time.sleep(0.12 if os.environ["OMP_NUM_THREADS"] != "1" else 0)  # others' threads spin for a while
            end = time.perf_counter() + seconds / 3
            while True:
                start = time.perf_counter()
                contender()
                best[index] = min(best[index], time.perf_counter() - start)
                if time.perf_counter() > end:
                    break
    return best


def compare(numpy: Any, program: Path, options: argparse.Namespace, folder: Path) -> bool:
    """Prints one row. Returns whether the result is right."""
    source, scheduled, compiling = build(options.hoist, program, options.strategy, folder)
    plain = build(options.hoist, program, "id", folder)[1]
    head = re.search(r"/\* (out: .*) \*/\nvoid kernel\((\w+)\*(.*)\)", source)
    assert head, source
    types = [(re.findall(r"\[(.*?)\]", part), part.split()[-1].split("]")[-1]) for part in head[1].split("; ")]
    names = re.findall(r"long (\w+)(?:,|$)", head[3])
    rank = max(sum(not size.isdigit() for size in shape) for shape, _ in types[1:])
    given = dict(entry.split("=") for entry in options.size.split(",") if entry)
    values = {name: int(given.get(name, round(ELEMENTS ** (1 / max(rank, 1))))) for name in names}
    shapes = [[length_of(size, values) for size in shape] for shape, _ in types]
    generator = numpy.random.default_rng(1)
    inputs = [
        numpy.array(generator.uniform(-1, 1, shape), DTYPES[scalar])
        for shape, (_, scalar) in zip(shapes[1:], types[1:])
    ]
    out, expected = (numpy.zeros(shapes[0], OUTPUTS[head[2]]) for _ in range(2))

    def bound(function: Any, result: Any) -> Callable[[], object]:
        sizes = [ctypes.c_long(values[name]) for name in names]
        pointers = [ctypes.c_void_p(array.ctypes.data) for array in (result, *inputs)]
        return lambda: function(pointers[0], *sizes, *pointers[1:])

    (plain_time,) = best_times([bound(plain, expected)], options.seconds / 3)
    peer = blas_peer(numpy, inputs, expected)
    own, *peers = best_times([bound(scheduled, out), *([peer] if peer else [])], options.seconds)
    right = agrees(numpy, out, expected)
    beside_peer = f"{1000 * peers[0]:.3f},{own / peers[0]:.2f}" if peers else ","
    print(
        f"{program.stem},{' '.join(f'{name}={value}' for name, value in values.items())},{options.threads},"
        f"{1000 * compiling:.0f},{1000 * own:.3f},{1000 * plain_time:.3f},{own / plain_time:.3f},{beside_peer},"
        f"{'right' if right else 'WRONG'}",
        flush=True,
    )
    return right


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", type=Path, help="default: those in examples/arrays")
    parser.add_argument("--hoist", type=Path, default=ROOT / "build/hoist")
    parser.add_argument("--strategy", default="auto")
    parser.add_argument("--threads", default="1")
    parser.add_argument("--size", default="", help="such as M=1000,N=1000; others make inputs of a million elements")
    parser.add_argument("--seconds", type=float, default=0.6, help="for each contender")
    options = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = options.threads
    # OpenBLAS reads those variables as it is loaded.
    numpy = __import__("numpy")

    print(
        "program,sizes,threads,hoist compile (ms),scheduled (ms),no schedule (ms),over no schedule,"
        "OpenBLAS (ms),over OpenBLAS,result"
    )
    with tempfile.TemporaryDirectory() as folder:
        programs = options.programs or sorted((ROOT / "examples/arrays").glob("*.term"))
        verdicts = [compare(numpy, program, options, Path(folder)) for program in programs]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
