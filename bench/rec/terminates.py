#!/usr/bin/python3
"""Runs `hoist check --terminates` on the rules of REC problems, and times the whole command.

    bench/rec/terminates.py FOLDER...

Problems that have the same rules count once. Conditions are left out of a proof, as for any pack.
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

from as_pack import Translation, translate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--hoist", default=str(Path(__file__).parents[2] / "build" / "hoist"))
    arguments = parser.parse_args()

    seen = {Translation().pack()}
    print("| problem | rules | terminates | seconds |\n|---|--:|---|--:|")
    for problem in (path for folder in arguments.folders for path in sorted(folder.glob("*.rec"))):
        translation = translate(problem, Translation())
        if translation.pack() in seen:
            continue
        seen.add(translation.pack())
        with tempfile.NamedTemporaryFile("w", suffix=".hoist") as pack:
            print(translation.pack(), file=pack, flush=True)
            start = time.perf_counter()
            done = subprocess.run([arguments.hoist, "check", pack.name, "--terminates", "--json"],
                                  capture_output=True, check=False)
            seconds = time.perf_counter() - start
        answer = json.loads(done.stdout)["packs"][0]["terminates"]
        print(f"| {problem.stem} | {len(translation.rules)} | {answer} | {seconds:.2f} |", flush=True)


if __name__ == "__main__":
    main()
