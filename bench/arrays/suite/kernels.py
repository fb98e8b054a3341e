#!/usr/bin/python3
"""Times array programs under a strategy beside OpenBLAS, oneDNN, OpenCV and Halide.

`prepare` builds every contender into a work folder, and `time` prints CSV. A program's file name chooses its peers
and its sizes; one whose name is unknown runs beside itself with no schedule. The contenders take turns in one
process, a figure is the best time, and all must give the same result.
"""

import argparse
import csv
import os
import statistics
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
USUAL_SIZES = {"M": 1024, "K": 1024, "N": 1024, "L": 1024, "D": 64, "H": 1536, "W": 2560}
OTHER_SIZES = {
    "product_batched": {"B": 64, "M": 128, "K": 128, "N": 128},
    "matrix_vector": {"M": 2048, "K": 2048},
    "dot": {"N": 1 << 20},
    "blur_colour": {"H": 1080, "W": 1920},
    "stencil7": {"N": 192},
    "transpose": {"M": 2048, "N": 2048},
    "prefix_sum": {"N": 1 << 20},
    "histogram": {"N": 1 << 22},
}
UNSCHEDULED = "no schedule"


def set_environment(threads: int) -> None:
    """The libraries read these as they are loaded."""
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "HL_NUM_THREADS"):
        os.environ[name] = str(threads)
    os.environ["OPENBLAS_THREAD_TIMEOUT"] = "22"  # idle threads spin for 2^22 cycles, and not into the next turn
    features = Path("/proc/cpuinfo").read_text(encoding="utf-8").split()
    if "avx2" in features:
        os.environ["OPENBLAS_CORETYPE"] = "SkylakeX" if "avx512f" in features else "Haswell"


def prepare(program: Path, options: argparse.Namespace) -> None:
    import generated
    import halide_peers
    import library_peers

    name = program.stem
    given = {size: int(value) for size, value in (entry.split("=") for entry in options.size.split(",") if entry)}
    sizes = USUAL_SIZES | OTHER_SIZES.get(name, {}) | given
    hoist = str(options.build / "hoist")

    def compiled(*flags: str) -> generated.Kernel:
        return generated.compiled([hoist, "compile", *flags, str(program)], sizes, options.work)

    kernel = compiled(*(flag for pack in options.pack for flag in ("-p", pack)), "-s", options.strategy)
    if options.tune:
        pack = str(options.work / f"{options.label}-{name}.hoist")
        used = ",".join(f"{size}={value}" for size, value in kernel.sizes.items())
        subprocess.run([hoist, "tune", program, "--size", used, "--seconds", options.tune, "-o", pack], check=True)
        kernel = compiled("-p", pack, "-s", "tuned")
    kernel.save(options.work / f"{options.label}-{name}.json")
    halide_peers.build(options.work, name, kernel.shapes, kernel.dtypes, options.threads)
    if name not in halide_peers.PIPELINES and name not in library_peers.library_peers(Path()):
        compiled("-s", "id").save(options.work / f"{UNSCHEDULED}-{name}.json")


def compare(name: str, options: argparse.Namespace) -> list[dict[str, object]]:
    """A row for each label."""
    import contenders
    import generated
    import halide_peers
    import library_peers

    def kernel_of(label: str) -> generated.Kernel:
        return generated.Kernel.load(options.work / f"{label}-{name}.json")

    kernels = {label: kernel_of(label) for label in options.label.split(",")}
    first = next(iter(kernels.values()))
    peers = library_peers.library_peers(options.build / "bench/arrays/libbench_library_peers.so").get(name, {})
    peers = peers | halide_peers.halide_peers(options.work, name, first.shapes)
    peers = peers or {UNSCHEDULED: kernel_of(UNSCHEDULED).bind}
    generator = contenders.numpy.random.default_rng(1)
    inputs = [contenders.random_array(*each, generator) for each in zip(first.shapes[1:], first.dtypes[1:])]
    out = contenders.aligned(first.shapes[0], first.dtypes[0])
    binders = peers | {label: kernel.bind for label, kernel in kernels.items()}
    calls = {who: bind(out, inputs) for who, bind in binders.items()}
    expected = None
    for who, call in calls.items():
        out.fill(77)
        call()
        expected = out.copy() if expected is None else expected
        if not contenders.agrees(out, expected):
            sys.exit(f"{name}: {who} and {next(iter(calls))} give different results")
    times = contenders.best_times(calls, options.seconds)
    best = min(peers, key=times.__getitem__)
    return [
        {
            "program": name,
            "sizes": " ".join(f"{size}={value}" for size, value in kernel.sizes.items()),
            "threads": options.threads,
            "label": label,
            "compile (ms)": round(1000 * kernel.compiling_seconds),
            "hoist (ms)": round(1000 * times[label], 3),
            "over best peer": round(times[label] / times[best], 2),
            "best peer": best,
            "peers (ms)": "; ".join(f"{peer} {1000 * times[peer]:.3f}" for peer in peers),
        }
        for label, kernel in kernels.items()
    ]


def print_times(names: list[str], options: argparse.Namespace) -> None:
    table = csv.writer(sys.stdout, lineterminator="\n")
    ratios: dict[object, list[float]] = {}
    for name in names:
        for row in compare(name, options):
            if not ratios:
                table.writerow(row)
            table.writerow(row.values())
            sys.stdout.flush()
            ratios.setdefault(row["label"], []).append(float(str(row["over best peer"])))
    for label, all_ratios in ratios.items():
        mean = statistics.geometric_mean(max(ratio, 0.01) for ratio in all_ratios)
        print(f"{label}: geometric mean {mean:.2f}, worst {max(all_ratios):.2f}", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=("prepare", "time"))
    parser.add_argument("programs", nargs="*", type=Path, help="files or folders; default: programs/")
    parser.add_argument("--build", type=Path, default=HERE.parents[2] / "build", help="one with HOIST_BENCH on")
    parser.add_argument("--work", type=Path, help="default: BUILD/bench/arrays/kernels")
    parser.add_argument("--label", default="auto", help="names what `prepare` builds; `time` takes a list, as a,b")
    parser.add_argument("--threads", type=int, default=2, help="those that run, or that tuners plan for")
    parser.add_argument("--strategy", default="auto")
    parser.add_argument("--pack", action="append", default=[])
    parser.add_argument("--tune", metavar="SECONDS", help="use what `hoist tune` finds in this time")
    parser.add_argument("--size", default="", help="such as M=1000,N=1000")
    parser.add_argument("--seconds", type=float, default=0.3, help="for each contender")
    options = parser.parse_intermixed_args()
    options.build = options.build.resolve()
    options.work = (options.work or options.build / "bench/arrays/kernels").resolve()
    options.work.mkdir(parents=True, exist_ok=True)
    set_environment(options.threads)
    paths = options.programs or [HERE / "programs"]
    programs = [file for path in paths for file in (sorted(path.glob("*.term")) if path.is_dir() else [path])]
    if options.action == "time":
        print_times([program.stem for program in programs], options)
    else:
        for program in programs:
            prepare(program, options)


if __name__ == "__main__":
    main()
