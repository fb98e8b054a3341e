"""Checks that each layer includes only what it may."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

ENGINE = ["trace", "lower"]
# A layer may include these, and all that they may include.
ALLOWED: dict[str, list[str]] = {
    "core": [],
    "support": [],
    "trace": ["core", "support"],
    "term": ["core", "support"],
    "match": ["term"],
    "machine": ["match"],
    "egraph": ["match"],
    "pack": ["machine", "egraph"],
    "lint": ["pack"],
    "verify": ["pack"],
    "prove": ["verify"],
    "rec": ["machine"],
    "server": ["lint"],
    "graph": ["pack", "trace"],
    "llvm": ["graph"],
    "mlir": ["graph"],
    "onnx": ["graph"],
    "array": ["pack"],
    "planner": ["support"],
    "loops": ["pack", "planner"],
    "data": ["array"],
    "lower": ["data", "loops"],
    "linalg": ENGINE,
    "tym": ENGINE,
    "mote": ENGINE,
    "builtin": ["graph", "linalg", "tym", "mote", "lint", "verify"],
}
WINGS = ["engine", "language", "arrays", "adapters", "apps"]
# A header that only keeps a released name may include what has moved to any layer.
FORWARDER = "// Released under this name."


def reachable(layer: str) -> set[str]:
    return {layer}.union(*(reachable(other) for other in ALLOWED[layer]))


def layer_of(path: str) -> str | None:
    found = re.match(rf"(?:include/hoist|lib(?:/(?:{'|'.join(WINGS)}))?)/(\w+)(?:/|\.hpp$)", path)
    return found[1] if found and found[1] in ALLOWED else None


def includes(path: str) -> Iterator[tuple[int, str]]:
    """Each include's line and its file: the path from the root if it is ours, else the name as written."""
    # Raw strings hold code to be generated, whose includes are not this file's.
    text = re.sub(
        r'R"(\w*)\(.*?\)\1"', lambda raw: "\n" * raw[0].count("\n"), Path(path).read_text("utf-8"), flags=re.S
    )
    for number, line in enumerate(text.split("\n"), 1):
        if found := re.match(r'\s*#\s*include\s*[<"]([^>"]+)', line):
            places = [os.path.normpath(f"{top}/{found[1]}") for top in (os.path.dirname(path), "include")]
            yield number, next((place for place in places if os.path.isfile(place)), found[1])


def core_headers() -> set[str]:
    """All that <hoist/core.hpp> brings in. The headers that need Hana or range-v3 are outside it."""
    seen: set[str] = set()
    waiting = ["include/hoist/core.hpp"]
    while waiting:
        path = waiting.pop()
        if path not in seen and os.path.isfile(path):
            seen.add(path)
            waiting += [name for _, name in includes(path)]
    return seen


def problems(files: list[str]) -> Iterator[str]:
    core = core_headers()
    for path in files:
        layer = None if FORWARDER in Path(path).read_text("utf-8") else layer_of(path)
        for line, name in includes(path):
            other = layer_of(name)
            if layer and other and other not in reachable(layer):
                yield f"{path}:{line}: error: the layer {layer} may not include {other}"
            elif path.startswith("include/") and name.startswith("lib/"):
                yield f"{path}:{line}: error: a public header may not include {name}, which is not installed"
            elif path in core and not other and "/" in name and not name.startswith("sys/"):
                yield f"{path}:{line}: error: <hoist/core.hpp> may need only the standard library"
            elif name.startswith("CLI/") and path.startswith("tools/") and path != "tools/hoist/main.cpp":
                yield f"{path}:{line}: error: only tools/hoist/main.cpp may include CLI11"


def check(files: list[str]) -> bool:
    found = list(problems(files))
    for problem in found:
        print(problem, flush=True)
    return not found
