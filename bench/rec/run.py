#!/usr/bin/python3
"""Times hoist beside Maude on REC problems, whole process, and checks every normal form.

    bench/rec/run.py FOLDER [NAME...] [--plot docs/rec.svg]

FOLDER holds the competition's .rec files, expected.tsv (name, rewrites, bytes, SHA-256 of the output) and
rec2maude.py. The problems in bench/rec/problems run after those, and are checked against Maude alone.
"""

import argparse
import hashlib
import math
import os
import random
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from as_pack import Translation, translate, unfold

LONG_ENOUGH_SECONDS = 0.2
OWN_PROBLEMS = Path(__file__).with_name("problems")


@dataclass
class Timing:
    seconds: float
    megabytes: float
    output: str


@dataclass
class Row:
    name: str
    maude: Timing
    interpreted: Timing
    native: Timing
    pack_seconds: float | None
    build_seconds: float


def measure(command: list[str]) -> Timing:
    """GNU time reads the peak memory, which a fork of Python would inflate."""
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        done = subprocess.run(["/usr/bin/time", "-f", "%M", *command], stdin=subprocess.DEVNULL,
                              stdout=output, stderr=subprocess.PIPE, text=True, check=False)
        seconds = time.perf_counter() - start
        if done.returncode != 0:
            sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
        output.seek(0)
        return Timing(seconds, int(done.stderr.split()[-1]) / 1024, output.read())


def fastest(commands: list[list[str]], repeats: int) -> list[Timing]:
    """The best run of each. They take turns, so that a busy spell of the machine falls on all alike."""
    rounds = [[measure(command) for command in commands] for _ in range(repeats)]
    return [min((timings[turn] for timings in rounds), key=lambda timing: timing.seconds)
            for turn in range(len(commands))]


def shape_of(normal_forms: str) -> list[int]:
    """The text with its names numbered by first appearance: Maude's have been changed in translation."""
    words = normal_forms.replace("(", " ( ").replace(")", " ) ").replace(",", " ").split()
    numbers = {word: number for number, word in enumerate(dict.fromkeys(["(", ")", *words]))}
    return list(map(numbers.__getitem__, words))


def write_long_input(folder: Path) -> None:
    """A problem whose time goes in reading: 5,000 sums of two words of 16 bits, all written out."""
    bits = random.Random(1)

    def word() -> str:
        return "".join(f"bit({bits.choice('oi')}, " for _ in range(16)) + "end" + ")" * 16

    terms = [f"add(o, {word()}, {word()})" for _ in range(5000)]
    lines = ["REC-SPEC LongInput : Binary", "SORTS", "CONS", "OPNS", "VARS", "RULES", "EVAL", *terms, "END-SPEC", ""]
    (folder / "long-input.rec").write_text("\n".join(lines))


def own_problems(folder: Path) -> list[Path]:
    """Puts them in `folder`, and leaves out the files that only others include."""
    shutil.copytree(OWN_PROBLEMS, folder, dirs_exist_ok=True)
    write_long_input(folder)
    return [path for path in sorted(folder.glob("*.rec")) if "EVAL\nEND-SPEC" not in path.read_text()]


def run_as_pack(problem: Path, normal_forms: str, arguments: argparse.Namespace, scratch: Path) -> float:
    translation = translate(problem, Translation())
    (scratch / "p.hoist").write_text(translation.pack())
    (scratch / "p.term").write_text(f"[{', '.join(translation.terms)}]")
    strategy = "run" if translation.rules else "id"
    rewrite = [arguments.hoist, "rewrite", "-p", str(scratch / "p.hoist"), "-s", strategy, str(scratch / "p.term")]
    [pack] = fastest([rewrite], arguments.repeats)
    if unfold(pack.output) != f"[{','.join(normal_forms.split())}]":
        sys.exit(f"{problem.name}: wrong normal form from the pack")
    return pack.seconds


def run_problem(problem: Path, digest: str | None, arguments: argparse.Namespace, scratch: Path) -> Row:
    hoist, repeats = arguments.hoist, arguments.repeats
    translator = [sys.executable, str(arguments.folder / "rec2maude.py"), str(problem)]
    (scratch / "p.maude").write_bytes(subprocess.run(translator, capture_output=True, check=True).stdout)

    flags = ["-no-prelude", "-no-banner", "-no-advise", "-no-wrap", "-batch"]
    natively = [hoist, "rec", "--native", str(problem)]
    cold = measure(natively)
    maude, interpreted, native = fastest(
        [["maude", *flags, str(scratch / "p.maude")], [hoist, "rec", str(problem)], natively], repeats)

    from_maude = " ".join(re.findall(r"^result \w+: (.*)$", maude.output, re.MULTILINE))
    checks = {
        "interpreted": digest in (None, hashlib.sha256(interpreted.output.encode()).hexdigest()),
        "native": native.output == interpreted.output,
        "Maude": shape_of(from_maude) == shape_of(interpreted.output),
    }
    if wrong := [engine for engine, is_right in checks.items() if not is_right]:
        sys.exit(f"{problem.name}: wrong normal form from {', '.join(wrong)}")
    pack = None if arguments.no_pack else run_as_pack(problem, interpreted.output, arguments, scratch)
    return Row(problem.stem, maude, interpreted, native, pack, cold.seconds - native.seconds)


def print_table(rows: list[Row]) -> None:
    print("| problem | Maude, s | interpreted | native | build, s | pack / REC time | memory / Maude's |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    ratios = [(row.maude.seconds / row.interpreted.seconds, row.maude.seconds / row.native.seconds,
               (row.pack_seconds or math.nan) / row.interpreted.seconds, row.interpreted.megabytes / row.maude.megabytes)
              for row in rows]
    for row, (interpreted, native, pack, memory) in zip(rows, ratios):
        print(f"| {row.name} | {row.maude.seconds:.2f} | {interpreted:.1f}× | {native:.1f}× "
              f"| {row.build_seconds:.1f} | {pack:.2f} | {memory:.2f} |".replace("| nan ", "| "))
    interpreted, native, pack, memory = map(geometric_mean, zip(*ratios))
    print(f"| geometric mean | | {interpreted:.1f}× | {native:.1f}× | | {pack:.2f} | {memory:.2f} |\n"
          .replace("| nan ", "| "))


def plot(rows: list[Row], path: Path) -> None:
    """Grouped bars on a logarithmic scale, as SVG."""
    series = [("native", "#1f6fb2", [row.maude.seconds / row.native.seconds for row in rows]),
              ("interpreted", "#e08a2e", [row.maude.seconds / row.interpreted.seconds for row in rows])]
    scale = 470 / math.log(max(series[0][2]))
    height = 50 + 38 * len(rows)
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="640" height="{height}" font-family="sans-serif" '
             f'font-size="12"><rect width="640" height="{height}" fill="white"/>',
             '<text x="10" y="20" font-weight="bold">Speed over Maude, on a logarithmic scale</text>']
    for place, (label, colour, ratios) in enumerate(series):
        parts.append(f'<rect x="{400 + 110 * place}" y="10" width="12" height="12" fill="{colour}"/>'
                     f'<text x="{416 + 110 * place}" y="20">{label}</text>')
        for line, ratio in enumerate(ratios):
            top = 40 + 38 * line + 15 * place
            width = max(math.log(ratio), 0) * scale
            parts.append(f'<rect x="110" y="{top}" width="{width:.1f}" height="13" fill="{colour}"/>'
                         f'<text x="{114 + width:.1f}" y="{top + 11}">{ratio:.1f}×</text>')
    parts += [f'<text x="104" y="{58 + 38 * line}" text-anchor="end">{row.name}</text>' for line, row in enumerate(rows)]
    path.write_text("\n".join([*parts, "</svg>", ""]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help="only these problems")
    parser.add_argument("--hoist", default=str(Path(__file__).parents[2] / "build" / "hoist"))
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--no-pack", action="store_true", help="do not also run the rules as a .hoist pack")
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    # Maude recurses as deeply as its terms nest.
    resource.setrlimit(resource.RLIMIT_STACK, (resource.getrlimit(resource.RLIMIT_STACK)[1],) * 2)

    def run_all(title: str, problems: list[tuple[Path, str | None]]) -> list[Row]:
        """Prints the tables, and returns the rows of the long problems."""
        rows = []
        for problem, digest in problems:
            if not arguments.names or problem.stem in arguments.names:
                with tempfile.TemporaryDirectory() as scratch:
                    os.environ["HOIST_CACHE"] = scratch
                    rows.append(run_problem(problem, digest, arguments, Path(scratch)))
        long_rows = [row for row in rows if row.maude.seconds >= LONG_ENOUGH_SECONDS]
        if len(long_rows) < len(rows):
            print(f"{title}:\n")
            print_table(rows)
        if long_rows:
            print(f"{title} that take Maude {LONG_ENOUGH_SECONDS} s or more:\n")
            print_table(long_rows)
        return long_rows

    expected = [line.split() for line in (arguments.folder / "expected.tsv").read_text().splitlines()[1:]]
    rows = run_all("The competition's problems", [(arguments.folder / f"{row[0]}.rec", row[3]) for row in expected])
    with tempfile.TemporaryDirectory() as folder:
        rows += run_all("Our own problems", [(path, None) for path in own_problems(Path(folder))])
    if rows and arguments.plot:
        plot(rows, arguments.plot)


if __name__ == "__main__":
    main()
