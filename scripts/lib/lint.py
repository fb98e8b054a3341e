"""The checks behind scripts/lint, which runs this from the repository's root."""

import argparse
import os
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import layers
import tidy


def succeeds(*command: str) -> bool:
    return subprocess.run(command, check=False).returncode == 0


def project_files() -> list[str]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.run(command, check=True, capture_output=True, text=True).stdout.split("\0")
    return sorted({name for name in names if os.path.isfile(name)})


def prefixes_of(subject: str) -> list[str]:
    if subject not in layers.ALLOWED:
        return [subject.removeprefix("./")]
    parents = ["include/hoist", "lib", "tests", "tools/hoist/commands", "tools/hoist/common"]
    parents += [f"{top}/{wing}" for top in ("lib", "tests") for wing in layers.WINGS]
    return [f"{parent}/{subject}/" for parent in parents] + [f"include/hoist/{subject}.hpp"]


def is_script(name: str, suffix: str, interpreter: bytes) -> bool:
    if Path(name).suffix:
        return name.endswith(suffix)
    with open(name, "rb") as file:
        return re.match(rb"#!.*\b" + interpreter, file.readline()) is not None


def check_python(files: list[str]) -> bool:
    """One run a folder, since scripts in different folders may share a module name."""
    folders: dict[str, list[str]] = {}
    for name in files:
        if is_script(name, ".py", b"python") and not re.search(r"(^|/)(tests?/|test_)", name):
            folders.setdefault(os.path.dirname(name), []).append(name)
    mypy = ["mypy", "--strict", "--scripts-are-modules", "--no-error-summary"]
    # A folder with a pipeline.py is a MotePy program, which is not Python.
    programs = [names for folder, names in folders.items() if not os.path.exists(f"{folder}/pipeline.py")]
    return all([succeeds(*mypy, *names) for names in programs])


def check_shell(files: list[str]) -> bool:
    scripts = [name for name in files if is_script(name, ".sh", rb"(ba)?sh\b")]
    return not scripts or succeeds("shellcheck", "--severity=warning", "--exclude=SC1090", *scripts)


def check_javascript(folder: str, files: list[str]) -> bool:
    if not os.path.isfile(f"{folder}/package.json") or not any(name.startswith(folder) for name in files):
        return True
    return succeeds("npm", "ci", "--prefix", folder, "--no-audit", "--no-fund") and succeeds(
        f"{folder}/node_modules/.bin/tsc", "--project", folder, "--noEmit"
    )


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/lint")
    parser.add_argument("--format", action="store_true")
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("subjects", nargs="*")
    arguments = parser.parse_intermixed_args()

    files = project_files()
    for subject in arguments.subjects:
        if not any(name.startswith(tuple(prefixes_of(subject))) for name in files):
            parser.error(f"'{subject}' is neither a layer nor the start of a file's path")
    prefixes = tuple(prefix for subject in arguments.subjects for prefix in prefixes_of(subject))
    files = [name for name in files if name.startswith(prefixes or "")]
    cpp = [name for name in files if name.endswith((".cpp", ".hpp"))]

    mode = ["-i"] if arguments.format else ["--dry-run", "--Werror", "--ferror-limit=1"]
    checks: dict[str, Callable[[], bool]] = {
        "clang-format": lambda: not cpp or succeeds("clang-format", *mode, *cpp),
        "layers": lambda: layers.check(cpp),
        "mypy": lambda: check_python(files),
        "shellcheck": lambda: check_shell(files),
    }
    if not arguments.quick:
        checks["tsc"] = lambda: all(check_javascript(folder, files) for folder in ("tools/viewer", "tools/editors/vscode"))
        checks["clang-tidy"] = lambda: not cpp or tidy.check(cpp)
    failed = [name for name, check in checks.items() if not check()]
    print(f"lint failed: {', '.join(failed)}" if failed else f"lint passed: {len(files)} files")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
