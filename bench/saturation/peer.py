"""Runs the egglog program on standard input, and prints its e-nodes, its seconds, and the peak KiB before it ran."""

import resource
import sys
import time
from importlib import import_module

bindings = import_module("egglog.bindings")
egraph = bindings.EGraph()
program = egraph.parse_program(sys.stdin.read())
idle = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
start = time.perf_counter()
egraph.run_program(*program)
seconds = time.perf_counter() - start
(sizes,) = egraph.run_program(*egraph.parse_program("(print-size)"))
print(sum(size for name, size in sizes.sizes if name.startswith(("Call_", "Name", "Number"))), seconds, idle)
