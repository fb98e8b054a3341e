"""Runs the scripts against a pretended apt, to see which packages they choose."""

import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TOOLS = ["bash", "env", "awk", "sort", "sed", "grep", "dirname", "nproc", "mv"]
APT = {
    "dpkg-query": 'grep -qxF -- "${*: -1}" "$STATE/installed" && printf installed',
    "apt-cache": """
        if grep -qxF -- "$2" "$STATE/offered"; then printf '%s:\\n  Candidate: 1.0\\n' "$2"
        else printf '%s:\\n  Candidate: (none)\\n%s-doc:\\n  Candidate: 1.0\\n' "$2" "$2"; fi""",
    "apt-get": """
        case $1 in
          indextargets) [[ ! -s $STATE/offered ]] || echo lists ;;
          update) echo update >>"$STATE/log"; [[ ! -f $STATE/fresh ]] || mv "$STATE/fresh" "$STATE/offered" ;;
          install) for name in "${@:7}"; do
              grep -qxF -- "$name" "$STATE/offered" || exit 100
              echo "$name" >>"$STATE/installed"; echo "$name" >>"$STATE/log"
            done ;;
        esac""",
}


def listed_names():
    lines = [line for path in (ROOT / "scripts/packages").iterdir() for line in path.read_text().splitlines()]
    return {name.strip() for line in lines for name in line.split("#")[0].split("?")[0].split("|")} - {""}


class Packages(unittest.TestCase):
    def run_script(self, command, installed=(), offered=(), lists_are_empty=False, has_apt=True):
        """Only the pretended programs and a few plain tools are on the PATH."""
        with tempfile.TemporaryDirectory() as name:
            state = Path(name)
            for tool in TOOLS:
                (state / tool).symlink_to(shutil.which(tool))
            for tool, body in ({"sudo": '"$@"', "cmake": ":", "ctest": ":"} | (APT if has_apt else {})).items():
                (state / tool).write_text(f"#!/usr/bin/env bash\n{body}\n")
                (state / tool).chmod(0o755)
            files = {"log": (), "offered": (), "installed": installed}
            for file, names in (files | {"fresh" if lists_are_empty else "offered": offered}).items():
                (state / file).write_text("".join(f"{one}\n" for one in names))
            done = subprocess.run(
                [state / "bash", "-c", command],
                cwd=ROOT,
                env={"PATH": name, "STATE": name},
                capture_output=True,
                text=True,
                check=False,
            )
            return done.returncode, (state / "log").read_text().split(), done.stderr

    def install(self, requests, **system):
        return self.run_script(f"source scripts/lib/common.sh; install_packages {requests}", **system)

    def test_the_first_name_on_offer_is_taken(self):
        self.assertEqual(self.install("'a | b | c' d", offered="bcd")[:2], (0, ["update", "b", "d"]))

    def test_any_installed_name_will_do(self):
        self.assertEqual(self.install("'a | b'", installed="b", offered="ab"), (0, [], ""))

    def test_an_optional_part_is_left_out_with_a_message(self):
        message = "This system has no package a or b, so this is left out: the proofs.\n"
        self.assertEqual(self.install("'a | b ? the proofs'", offered="c"), (0, [], message))
        self.assertEqual(self.install("'a ? the proofs' c", offered="c")[:2], (0, ["update", "c"]))

    def test_empty_lists_are_updated_first(self):
        self.assertEqual(self.install("'a ? x'", offered="a", lists_are_empty=True)[:2], (0, ["update", "a"]))

    def test_a_required_package_is_named_and_the_rest_installed(self):
        status, log, errors = self.install("'a | b' c", offered="c")
        self.assertEqual((status, log), (1, ["update", "c"]))
        self.assertRegex(errors, r"HOIST_NO_INSTALL=1:\n  a or b\n$")

    def test_another_system_gets_a_list(self):
        status, _, errors = self.run_script("scripts/test", has_apt=False)
        self.assertEqual(status, 0)
        for line in ["cmake", "doctest-dev", "lld (optional: for the faster linker)"]:
            self.assertEqual(errors.count(f"\n  {line}\n"), 1)

    def test_only_all_adds_the_large_tools(self):
        large = {"octave", "gcc-arm-none-eabi", "qemu-system-arm", "libhalide14-0-dev"}
        for command, expected in [("scripts/build", set()), ("scripts/test", set()), ("scripts/test --all", large)]:
            status, log, _ = self.run_script(command, offered=listed_names())
            self.assertEqual((status, large & set(log)), (0, expected))
            self.assertIn("cmake", log)

    def test_a_system_without_the_packages_of_debian_12(self):
        offered = listed_names() - {"libboost1.81-dev", "libhalide14-0-dev"}
        status, log, errors = self.run_script("scripts/test --all", offered=offered)
        self.assertEqual(status, 0)
        self.assertIn("libboost-dev", log)
        self.assertIn("left out: the Halide example", errors)


unittest.main()
