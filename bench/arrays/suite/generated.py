"""hoist as a contender: its C for a program, built as the manual tells users to."""

import ctypes
import hashlib
import json
import re
import subprocess
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from contenders import Array, Call, address

C_TYPES = {"float": "float32", "double": "float64", "long": "int64"}


@dataclass
class Kernel:
    library: str
    sizes: dict[str, int]
    # Of the output, and then of each input.
    shapes: list[list[int]]
    dtypes: list[str]
    compiling_seconds: float

    def bind(self, out: Array, inputs: list[Array]) -> Call:
        function = ctypes.CDLL(self.library).kernel
        arguments = [address(out), *map(ctypes.c_long, self.sizes.values()), *map(address, inputs)]
        return lambda: function(*arguments)

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self)), encoding="utf-8")

    @staticmethod
    def load(path: Path) -> "Kernel":
        return Kernel(**json.loads(path.read_text(encoding="utf-8")))


def length_of(size: str, values: dict[str, int]) -> int:
    """A size as hoist prints it is a Python expression too."""
    return int(eval(size, {"__builtins__": {}, "ceilDiv": lambda n, k: -(-n // k)}, values))


def shared_library(source: str, folder: Path) -> Path:
    """Text that has been built before is not built again."""
    library = folder / f"{hashlib.sha256(source.encode()).hexdigest()[:16]}.so"
    if not library.exists():
        library.with_suffix(".c").write_text(source, encoding="utf-8")
        flags = ["-O3", "-march=native", "-fopenmp", "-shared", "-fPIC"]
        subprocess.run(["cc", *flags, library.with_suffix(".c"), "-lm", "-o", library], check=True)
    return library


def compiled(command: list[str], sizes: dict[str, int], folder: Path) -> Kernel:
    """The kernel that a `hoist compile` command prints. `sizes` has a value for each of its size variables."""
    start = time.perf_counter()
    source = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    seconds = time.perf_counter() - start
    head = re.search(r"/\* (out: .*) \*/\nvoid kernel\((.*)\)", source)
    assert head, source
    values = {name: sizes[name] for name in re.findall(r"long (\w+)(?:,|$)", head[2])}
    shapes = [[length_of(size, values) for size in re.findall(r"\[(.*?)\]", part)] for part in head[1].split("; ")]
    dtypes = [C_TYPES.get(name, name.removesuffix("_t")) for name in re.findall(r"(\w+)\*", head[2])]
    return Kernel(str(shared_library(source, folder)), values, shapes, dtypes, seconds)
