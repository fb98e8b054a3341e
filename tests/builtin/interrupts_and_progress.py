"""Ctrl-C, closed pipes and the progress line. Each test waits for a sign from work that never ends by itself."""

import itertools
import os
import pty
import random
import resource
import select
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

HOIST = os.path.abspath(sys.argv.pop(1))
EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
COMMANDS = subprocess.run([HOIST, "--help"], capture_output=True, text=True, check=True).stdout
PATIENCE = 120
ERASE = "\r\x1b[K"

FUEL = str(10**15)
COUNT = ["rewrite", "-p", "count.hoist", "-s", "repeat(count)", "-e", "n(0)", "--fuel", FUEL]
SORT = ["rec", str(EXAMPLES / "rec/sort.rec")]
DOUBLE = ["run", "-e", "fun (xs : [N]f32) => map(fun x => x + x, xs)", "-i", "xs.csv"]
NEEDS_A_COMPILER = {
    "compiling the rules": [*SORT, "--native"],
    "compiling the C": [*DOUBLE, "-o", "kept.csv"],
    "running mkoctfile": ["tym", "sieve.tym", "--build"],
}
ENDLESS_WORK = {
    "evaluating": ["eval", "-e", "ifold(fun s i => ifold(fun t j => j, s, 2000000000), 0, 2000000000)", "--fuel", FUEL],
    "searching for a layout": ["plan", "dense.csv", "--time-limit", "1000", "-o", "kept.csv"],
    "rewriting": ["compile", "-p", "count.hoist", "-s", "repeat(topdown(more))", "-e", "fun (x : i32) => x + 1"]
    + ["--fuel", FUEL, "-o", "kept.csv"],
    "compiling the pipeline": ["mote", ".", "-o", "kept.csv"],
}
# Like a real driver, it leaves the work to a child.
ENDLESS_COMPILER = """#!/bin/sh
sh -c 'echo $$ > "$HOME/started"; exec sleep 600'
exit 1
"""


def is_built(arguments: list[str]) -> bool:
    return f"\n  {arguments[0]} " in COMMANDS


def is_running(process: int) -> bool:
    try:
        return ") Z " not in Path(f"/proc/{process}/stat").read_text()
    except OSError:
        return False


def dense_buffers() -> str:
    """Padding keeps any layout above the peak of live bytes, and they are too many to search through."""
    draw = random.Random(1).randrange
    rows = (f"b{i},{i // 4},{i // 4 + draw(5, 15)},{draw(900, 1100)},{16 << draw(5)}\n" for i in range(2000))
    return "id,lower,upper,size,alignment\n" + "".join(rows)


class Command(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        os.chdir(self.folder)
        Path("tmp").mkdir()
        Path("count.hoist").write_text(
            "rule count: n(?x) => n(?y) where ?y = eval(?x + 1)\n"
            "rule more: ?x + ?n => ?x + ?m where ?m = eval(?n + 1)\n"
        )
        Path("xs.csv").write_text("1,2,3\n")
        Path("kept.csv").write_text("old\n")
        Path("sieve.tym").write_text((EXAMPLES / "tym/sieve.tym").read_text())
        Path("mkoctfile").write_text(ENDLESS_COMPILER)
        Path("mkoctfile").chmod(0o755)
        self.plain = os.environ | {"HOME": folder.name, "TMPDIR": f"{folder.name}/tmp", "TERM": "xterm"}
        self.endless = self.plain | {
            "CC": "mkoctfile",
            "HOIST_CXX": "mkoctfile",
            "HOIST_CACHE": f"{folder.name}/cache",
            "PATH": f"{folder.name}:{os.environ['PATH']}",
        }

    def hoist(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run([HOIST, *arguments], capture_output=True, text=True, env=self.plain, check=False)

    def interrupt_on_terminal(self, arguments: list[str], sign: str) -> str:
        """Types Ctrl-C once `sign` shows. Returns all that the terminal got."""
        process, device = pty.fork()
        if process == 0:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            os.execve(HOIST, ["hoist", *arguments], self.endless)
        seen = ""
        try:
            while select.select([device], [], [], PATIENCE)[0]:
                had_sign = sign in seen
                seen += os.read(device, 4096).decode()
                if sign in seen and not had_sign:
                    os.write(device, b"\x03")
        except OSError:
            pass  # the command has closed the terminal
        else:
            os.kill(process, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(process, 0)[1])
        os.close(device)
        self.assertEqual(status, 3, seen)
        self.assertIn(ERASE + "error: cancelled", seen)
        return seen

    def assert_no_litter(self) -> None:
        self.assertEqual([*Path("tmp").iterdir(), *Path().glob(".hoist-*"), *Path().glob("*.oct")], [])
        self.assertEqual(Path("kept.csv").read_text(), "old\n")

    def test_a_long_run_counts_its_steps_on_a_terminal(self) -> None:
        seen = self.interrupt_on_terminal(COUNT, " steps (")
        self.assertRegex(seen, r"\rrewriting: \d+ steps \(\d+ s\)")
        self.assertTrue(seen.endswith("rules firing: count\r\n"), seen)

    def test_ctrl_c_in_each_kind_of_work(self) -> None:
        Path("dense.csv").write_text(dense_buffers())
        os.mkfifo("pipeline.py")  # reading it never ends
        for sign, arguments in ENDLESS_WORK.items():
            with self.subTest(sign):
                if not is_built(arguments):
                    self.skipTest(f"needs hoist {arguments[0]}")
                self.interrupt_on_terminal(arguments, sign)
                self.assert_no_litter()

    def test_no_progress_goes_to_a_pipe(self) -> None:
        stopped = self.hoist(*COUNT, "--deadline", "1.3")
        self.assertRegex(stopped.stderr, r"\Aerror: the deadline passed[^\n\x1b]*\n\Z")

    def test_ctrl_c_while_a_compiler_runs(self) -> None:
        for sign, arguments in NEEDS_A_COMPILER.items():
            with self.subTest(sign):
                if not is_built(arguments):
                    self.skipTest(f"needs hoist {arguments[0]}")
                self.interrupt_on_terminal(arguments, sign)
                self.assert_no_litter()

    def test_a_signal_to_hoist_alone_reaches_the_compiler(self) -> None:
        started = Path("started")
        endings = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]
        for ending, arguments in itertools.product(endings, filter(is_built, NEEDS_A_COMPILER.values())):
            started.write_text("")
            with subprocess.Popen(
                [HOIST, *arguments],
                stderr=subprocess.PIPE,
                env=self.endless,
                preexec_fn=lambda: signal.signal(ending, signal.SIG_DFL),
            ) as process:
                while not started.read_text() and process.poll() is None:
                    time.sleep(0.01)
                process.send_signal(ending)
                self.assertRegex(process.communicate(timeout=PATIENCE)[1], b"^error: cancelled")
            self.assertEqual(process.returncode, 3)
            give_up = time.monotonic() + PATIENCE
            while is_running(int(started.read_text())):
                self.assertLess(time.monotonic(), give_up, "the compiler was left running")
                time.sleep(0.01)
            self.assert_no_litter()

    def test_a_compiler_with_a_launcher_under_a_parent_that_ignores_sigchld(self) -> None:
        ended = subprocess.run(
            [HOIST, *SORT, "--native"],
            capture_output=True,
            text=True,
            env=self.plain | {"HOIST_CXX": "env c++", "HOIST_CACHE": "", "XDG_CACHE_HOME": "relative"},
            check=False,
            preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN),
        )
        self.assertEqual((ended.returncode, ended.stdout), (0, self.hoist(*SORT).stdout), ended.stderr)
        self.assertEqual(len(list(Path(".cache/hoist").iterdir())), 1)
        self.assertFalse(Path("relative").exists())

    def test_a_closed_pipe_ends_quietly(self) -> None:
        for arguments in filter(is_built, [SORT, DOUBLE, ["doc"], ["tym", "sieve.tym"], [*COUNT, "--trace", "-"]]):
            reading, writing = os.pipe()
            os.close(reading)
            ended = subprocess.run(
                [HOIST, *arguments], stdout=writing, stderr=subprocess.PIPE, env=self.plain, check=False
            )
            os.close(writing)
            self.assertEqual((ended.returncode, ended.stderr), (-signal.SIGPIPE, b""), arguments)
            self.assert_no_litter()

    def test_a_trace_records_a_stop_by_memory_as_such(self) -> None:
        stopped = self.hoist(*COUNT, "--memory", "1", "--trace", "t.jsonl")
        self.assertIn("more than 1 MiB", stopped.stderr)
        self.assertIn("more than 1 MiB", self.hoist("trace", "stats", "t.jsonl").stdout)

    def test_a_failed_allocation_names_the_rules_and_ends_the_trace(self) -> None:
        Path("wide.hoist").write_text(f"rule widen: [?xs...] => [{', '.join(['?xs...'] * 500)}]\n")
        stopped = subprocess.run(
            [HOIST, "rewrite", "-p", "wide.hoist", "-s", "repeat(widen)", "-e", "[a]", "--trace", "t.jsonl"],
            capture_output=True,
            text=True,
            check=False,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 29, 1 << 29)),
        )
        self.assertEqual(stopped.returncode, 3)
        self.assertIn("out of memory; rules firing: widen", stopped.stderr)
        self.assertIn("out of memory", self.hoist("trace", "stats", "t.jsonl").stdout)

    def test_rec_reports_a_stop_as_rewrite_does(self) -> None:
        stopped = self.hoist(*SORT, "--fuel", "1")
        self.assertEqual(stopped.returncode, 3)
        self.assertRegex(stopped.stderr, r"^error: out of fuel.*\n.*--fuel")

    @unittest.skipUnless(is_built(["compile"]), "needs the array packs")
    def test_no_nearest_miss_follows_a_reason(self) -> None:
        laplacian = "fun (rows : [3][3]f32) => dot(join([[0, 1, 0], [1, -4, 1], [0, 1, 0]]), join(rows))"
        failed = self.hoist("rewrite", "-s", "separable", "-e", laplacian)
        self.assertEqual(failed.returncode, 1)
        self.assertRegex(failed.stderr, r"\Aerror: .* failed.*: .*\n\Z")


result = unittest.main(exit=False).result
sys.exit(1 if not result.wasSuccessful() else 77 if result.skipped else 0)
