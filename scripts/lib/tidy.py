"""Runs clang-tidy on one translation unit a target, so that shared headers are analysed once, not per file."""

import json
import os
import re
import shlex
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path.cwd()
BUILD = ROOT / "build-lint"


@dataclass
class Unit:
    target: str
    sources: list[Path]
    flags: list[str]


def clang_flags(command: list[str]) -> list[str]:
    flags = [flag for flag in command[1 : command.index("-o")] if not flag.startswith("-W")]
    # Headers that the build generates exist only in a tree that has been built.
    built = [flag.replace(f"-I{BUILD}", f"-idirafter{ROOT}/build") for flag in flags if f"-I{BUILD}" in flag]
    return [*flags, *built, "-w", "-Wno-unknown-warning-option"]


def units(chosen: set[Path]) -> Iterator[Unit]:
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        sources = [Path(entry["file"])]
        if sources[0].parent.name == "Unity":
            sources = [Path(name) for name in re.findall(r'#include "(.+)"', sources[0].read_text())]
        command = shlex.split(entry["command"])
        target = re.findall(r"([^/]+)\.dir/", command[command.index("-o") + 1])[0]
        if sources := [source for source in sources if source.resolve() in chosen]:
            yield Unit(target, sources, clang_flags(command))


def check_unit(unit: Unit, header_filter: str) -> bool:
    start = time.monotonic()
    with tempfile.NamedTemporaryFile("w", suffix=".cpp", dir=BUILD) as file:
        file.writelines(f'#include "{source}"\n' for source in unit.sources)
        file.flush()
        command = ["clang-tidy", "--quiet", f"--header-filter={header_filter}", file.name, "--", *unit.flags]
        result = subprocess.run(command, check=False, capture_output=True, text=True, errors="replace")
    output = result.stdout + result.stderr if result.returncode else ""
    print(f"{output}clang-tidy {unit.target}: {time.monotonic() - start:.0f} s", flush=True)
    return result.returncode == 0


def check(files: list[str]) -> bool:
    """Analyses the sources among `files`, and reports on the headers among them that those include."""
    if subprocess.run(["cmake", "--preset", "lint"], check=False, stdout=subprocess.DEVNULL).returncode:
        return False
    header_filter = "/(" + "|".join(re.escape(name) for name in files) + ")$"
    largest_first = sorted(
        units({ROOT / name for name in files}), key=lambda unit: -sum(map(os.path.getsize, unit.sources))
    )
    with ThreadPoolExecutor(int(os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", "1"))) as pool:
        return all(list(pool.map(lambda unit: check_unit(unit, header_filter), largest_first)))
