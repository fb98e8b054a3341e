#!/usr/bin/python3
"""Times saturation beside egglog, on one thread, and checks that both make the same number of e-nodes.

    bench/saturation/run.py --python PYTHON [PACK.hoist:ITERATIONS...]

PYTHON must have the package `egglog`, which conda-forge has.

A pack has one rule on a line, and its input is the .term file of the same name. Its plain rules are translated for egglog.
The others must stand in the .egg file of that name, and so must its analyses, in the ruleset `facts`.
"""

import argparse
import ast
import json
import os
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
OWN_WORKLOADS = [f"{HERE}/sums.hoist:30", f"{HERE}/circuits.hoist:9", f"{HERE}/extents.hoist:10"]
OPERATORS = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "div"}


@dataclass
class Run:
    seconds: float
    mebibytes: float
    output: str
    errors: list[str]


class Translator:
    """Writes terms for egglog. Python reads the terms that have only calls, lists and arithmetic."""

    def __init__(self) -> None:
        self.constructors = {"(Number i64)", "(Name String)"}

    def term(self, text: str) -> str:
        return self.node(ast.parse(f"({text.replace('?', 'VARIABLE')})", mode="eval").body)

    def node(self, node: ast.expr) -> str:
        if isinstance(node, ast.Name):
            return node.id if node.id.startswith("VARIABLE") else f'(Name "{node.id}")'
        if isinstance(node, ast.BinOp):
            return self.call(OPERATORS[type(node.op)], [node.left, node.right])
        if isinstance(node, ast.Call):
            return self.call(ast.unparse(node.func), node.args)
        if isinstance(node, ast.List):
            return self.call("list", node.elts)
        return f"(Number {int(ast.literal_eval(node))})"

    def call(self, symbol: str, arguments: list[ast.expr]) -> str:
        name = f"Call_{symbol}_{len(arguments)}"
        self.constructors.add(f"({name}{' Term' * len(arguments)})")
        return f"({name} {' '.join(map(self.node, arguments))})"


def egglog_program(pack: Path, iterations: int) -> str:
    translator = Translator()
    rules = re.findall(r"^rule \w+:(.*)=>(.*)$", pack.read_text("utf-8"), re.MULTILINE)
    commands = [f"(rewrite {translator.term(left)} {translator.term(right)})" for left, right in rules
                if not re.search(r":|\$| where ", left + right)]
    commands.append(translator.term(pack.with_suffix(".term").read_text("utf-8")))
    if pack.with_suffix(".egg").exists():
        commands += ["(ruleset facts)", pack.with_suffix(".egg").read_text("utf-8"),
                     f"(run-schedule (repeat {iterations} (saturate (run facts)) (run)))"]
    else:
        commands.append(f"(run {iterations})")
    return "\n".join([f"(datatype Term {' '.join(sorted(translator.constructors))})", *commands])


def measure(command: list[str], text: str = "") -> Run:
    """GNU time reads the peak memory, which a fork of Python would inflate."""
    start = time.perf_counter()
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *command], input=text, capture_output=True, text=True,
                          env=os.environ | {"RAYON_NUM_THREADS": "1"}, check=False)
    seconds = time.perf_counter() - start
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
    *errors, peak = done.stderr.splitlines()
    return Run(seconds, int(peak) / 1024, done.stdout, errors)


def compare(workload: str, arguments: argparse.Namespace) -> None:
    path, iterations = workload.rsplit(":", 1)
    pack = Path(path)
    strategy = f"saturate{{iterations: {iterations}, nodes: 50000000, backoff: false}}(rules)"
    ours = [arguments.hoist, "rewrite", "-p", path, "-s", strategy, "--stats", str(pack.with_suffix(".term"))]
    program = egglog_program(pack, int(iterations))
    pairs = [(measure(ours), measure([arguments.python, str(HERE / "peer.py")], program))
             for _ in range(arguments.repeats)]
    hoist = min((pair[0] for pair in pairs), key=lambda run: run.seconds)
    egglog = min((pair[1] for pair in pairs), key=lambda run: float(run.output.split()[1]))

    nodes = json.loads(hoist.errors[-1])["enodes"]
    their_nodes, their_seconds, idle = map(float, egglog.output.split())
    if nodes != their_nodes:
        sys.exit(f"{pack.stem}: hoist has {nodes} e-nodes, and egglog {their_nodes:.0f}")
    their_mebibytes = egglog.mebibytes - idle / 1024
    print(f"| {pack.stem} | {nodes:,} | {hoist.seconds:.2f} s, {hoist.mebibytes:.0f} MiB "
          f"| {their_seconds:.2f} s, {their_mebibytes:.0f} MiB | {egglog.seconds:.2f} s, {egglog.mebibytes:.0f} MiB "
          f"| {their_seconds / hoist.seconds:.1f}× | {hoist.mebibytes / their_mebibytes:.2f} |", flush=True)


def time_sketches(arguments: argparse.Namespace) -> None:
    example = HERE.parents[1] / "examples/saturation"
    command = [arguments.hoist, "rewrite", "-p", str(example / "blocking.hoist"), str(example / "product.term"), "-s"]
    found = min((measure([*command, "sketched"]) for _ in range(arguments.repeats)), key=lambda run: run.seconds)
    # A repeated variable compares the two programs whatever the names of their variables.
    pair = f"[{found.output.strip()}, {measure([*command, 'blocking']).output.strip()}]"
    session = f"rule same: [?x, ?x] => true\nterm {pair}\napply same\n"
    if measure([arguments.hoist, "repl"], session).output.split()[-1] != "true":
        sys.exit("the sketches did not lead to the blocked product")
    print(f"\nThe sketches lead to the blocked product in {found.seconds:.2f} s.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workloads", nargs="*", metavar="PACK.hoist:ITERATIONS", help="more workloads")
    parser.add_argument("--python", required=True, help="a Python that has egglog")
    parser.add_argument("--hoist", default=str(HERE.parents[1] / "build/hoist"))
    parser.add_argument("--repeats", type=int, default=3, help="the fastest run counts")
    arguments = parser.parse_args()
    print("| rules | e-nodes | hoist | egglog, without Python | egglog's process | speed | memory |")
    print("|---|---|---|---|---|---|---|")
    for workload in arguments.workloads + OWN_WORKLOADS:
        compare(workload, arguments)
    time_sketches(arguments)


if __name__ == "__main__":
    main()
