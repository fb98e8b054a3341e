#!/usr/bin/env python3
"""Runs each command of hoist on an input of a usual size and on one ten times as large.

Prints a Markdown table of CPU time and peak memory, with their ratios. Needs GNU time and a C compiler.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

Arguments = list[str]


def write(name: str, text: str) -> str:
    Path(name).write_text(text)
    return name


def balanced(leaves: list[str], operator: str) -> str:
    if len(leaves) == 1:
        return leaves[0]
    half = len(leaves) // 2
    return f"({balanced(leaves[:half], operator)} {operator} {balanced(leaves[half:], operator)})"


def rewrite(size: int, first: int = 0) -> Arguments:
    term = balanced([f"(x{first + i} * 1)" for i in range(size)], "-")
    return ["rewrite", "-p", "arith", "-s", "norm(mulOne)", write("sum.term", term)]


def pack(size: int) -> str:
    rules = (
        f"## Rule {i}.\nrule r{i}: f(c{i}(?x), ?y) => g(?y, ?x)\ntest r{i}: f(c{i}(a), b) => g(b, a)\n"
        for i in range(size)
    )
    return write("many.hoist", "".join(rules) + "strategy run = innermost(rules)\n")


def check_chain(size: int) -> Arguments:
    links = "".join(f"strategy s{i} = s{i + 1}\n" for i in range(size))
    return ["check", write("chain.hoist", f"rule r: a => b\n{links}strategy s{size} = r\ntest s0: a => b\n")]


def rec(size: int) -> Arguments:
    constants = "".join(f"  c{i} : -> S\n" for i in range(size + 1))
    rules = "".join(f"  f(c{i}) -> f(c{i + 1})\n" for i in range(size))
    text = f"REC-SPEC Chain\nSORTS\n  S\nCONS\n{constants}OPNS\n  f : S -> S\nVARS\nRULES\n{rules}"
    return ["rec", write("chain.rec", text + "EVAL\n  f(c0)\nEND-SPEC\n")]


def evaluate(size: int) -> Arguments:
    numbers = ", ".join(str(i % 97) for i in range(size))
    return ["eval", write("blur.term", f"[{numbers}] |> pad(1, 1) |> slide(3, 1) |> map(dot([1, 2, 1]))")]


def compile_maps(size: int, strategy: str = "fuseAll") -> Arguments:
    stages = "".join(f" |> map(fun x => x * {i + 2}.0)" for i in range(size))
    return ["compile", "-s", strategy, write("maps.term", f"fun (xs : [N]f32) => xs{stages}")]


def compile_stored(size: int) -> Arguments:
    stages = "".join(f" |> map(fun x => x * {i + 2}.0) |> toMem" for i in range(size))
    return ["compile", write("stored.term", f"fun (xs : [N]f32) => xs{stages}")]


def run_on_csv(size: int) -> Arguments:
    rows = "".join(",".join(str((i + j) % 97) for j in range(100)) + "\n" for i in range(size // 100))
    program = write("double.term", "fun (a : [N][M]f32) => map2D(fun x => x * 2.0, a)")
    return ["run", program, write("data.csv", rows)]


def tym_loops(count: int) -> str:
    return "".join(f"  for i = 1:rows(a)\n    s += a(i, 1) * {k};\n  end\n" for k in range(count))


def tym_functions(size: int) -> Arguments:
    functions = (f"function real s = f{i}(realArray a)\n{tym_loops(3)}end\n" for i in range(size))
    return ["tym", "--export-all", write("f0.tym", "".join(functions))]


def tym_body(size: int) -> Arguments:
    return ["tym", write("f.tym", f"function real s = f(realArray a)\n{tym_loops(size)}end\n")]


def mote(size: int) -> Arguments:
    layers = "".join(f"    a{i + 1}: float[64] = a{i} * 0.5 + sum(a{i})\n" for i in range(size))
    start = "@flow\ndef run() -> void:\n    a0: float[64]\n    for i in range(64):\n        a0[i] = i\n"
    write("model.py", f'{start}{layers}    printf("%f\\n", sum(a{size}))\n')
    write("pipeline.py", "[model.run]\n")
    return ["mote", "."]


def plan(size: int) -> Arguments:
    draw = random.Random(1).randint
    rows = "".join(f"b{i},{i},{i + draw(1, 20)},{64 * draw(1, 100)}\n" for i in range(size))
    return ["plan", "--time-limit", "0", write("buffers.csv", "id,lower,upper,size\n" + rows)]


@dataclass(frozen=True)
class Case:
    name: str
    unit: str
    size: int
    prepare: Callable[[int], Arguments]
    status: int = 0


def all_cases(hoist: str) -> list[Case]:
    def trace(size: int, first: int = 0) -> str:
        name = f"{size}-{first}.jsonl"
        if not Path(name).exists():
            subprocess.run([hoist, *rewrite(size, first), "--trace", name], check=True, capture_output=True)
        return name

    def reader(name: str, *rest: str) -> Case:
        return Case(f"trace {name}", "steps", 3000, lambda size: ["trace", name, trace(size), *rest])

    return [
        Case("rewrite", "steps", 20_000, rewrite),
        Case("rewrite --trace", "steps", 3000, lambda size: [*rewrite(size), "--trace", "t.jsonl"]),
        Case("rec", "rules", 2000, rec),
        Case("check", "rules, each with a test", 300, lambda size: ["check", pack(size)]),
        Case("check", "strategies in a chain", 3000, check_chain),
        Case("doc", "rules, each with a test", 300, lambda size: ["doc", pack(size)]),
        Case("generate", "rules", 300, lambda size: ["generate", pack(size)]),
        Case("eval", "elements", 10_000, evaluate),
        Case("compile", "fused maps", 100, compile_maps),
        Case("compile", "unfused maps", 300, lambda size: compile_maps(size, "id")),
        Case("compile", "stored maps", 100, compile_stored),
        Case("run", "numbers in CSV", 100_000, run_on_csv),
        reader("show"),
        reader("stats"),
        reader("verify"),
        Case("trace diff", "steps", 3000, lambda size: ["trace", "diff", trace(size), trace(size, 1)], 1),
        reader("why-not", "mulZero"),
        reader("view", "-o", "page.html"),
        reader("export", "--format", "chrome"),
        Case("tym", "functions", 100, tym_functions),
        Case("tym", "loops in one function", 150, tym_body),
        Case("mote", "arrays", 100, mote),
        Case("plan", "buffers", 1000, plan),
    ]


def measure(command: Arguments, expected_status: int) -> tuple[float, float]:
    """The CPU milliseconds and the peak MiB of one run, its child processes included."""
    # A direct child would inherit this process's peak memory, so GNU time stands between.
    timed = ["time", "--quiet", "--format=%M", "--output=memory.txt", "timeout", "20", *command]
    with open("errors.txt", "w") as errors:
        process = subprocess.Popen(timed, stdout=subprocess.DEVNULL, stderr=errors)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != expected_status:
        problem = Path("errors.txt").read_text()[:1000]
        sys.exit(f"{' '.join(command)}: exit status {process.returncode}\n{problem}")
    return 1000 * (usage.ru_utime + usage.ru_stime), int(Path("memory.txt").read_text()) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", nargs="*", help="only the commands whose names start so")
    parser.add_argument("--hoist", default="build/hoist", type=Path)
    parser.add_argument("--runs", default=3, type=int, help="the fastest of so many runs counts")
    parser.add_argument("--scale", default=1, type=int, help="multiplies every size")
    options = parser.parse_args()
    hoist = str(options.hoist.resolve())

    print("| command | usual input | ms | at 10× | ratio | MiB | at 10× | ratio |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for case in all_cases(hoist):
            if not case.name.startswith(tuple(options.commands or [""])):
                continue
            size = case.size * options.scale
            results = []
            for factor in (1, 10):
                command = [hoist, *case.prepare(factor * size)]
                results.append(min(measure(command, case.status) for _ in range(options.runs)))
            (time, memory), (large_time, large_memory) = results
            print(
                f"| `{case.name}` | {size:,} {case.unit} | {time:.0f} | {large_time:.0f} | {large_time / time:.1f} "
                f"| {memory:.0f} | {large_memory:.0f} | {large_memory / memory:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
