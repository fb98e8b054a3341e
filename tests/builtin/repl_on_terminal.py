"""Types at `hoist repl` through a pseudo-terminal: completion, history, and Ctrl-C."""

import os
import pty
import select
import sys
import tempfile
import time


class Terminal:
    def __init__(self, state: str) -> None:
        self.process, self.device = pty.fork()
        if self.process == 0:
            environment = os.environ | {"XDG_STATE_HOME": state, "HOME": state, "TERM": "xterm"}
            os.execve(sys.argv[1], ["hoist", "repl", "--fuel", "1000000000000"], environment)
        self.unread = b""
        self.expect("hoist> ")

    def expect(self, text: str) -> None:
        while text.encode() not in self.unread:
            assert select.select([self.device], [], [], 60)[0], f"waited for {text!r}, and saw {self.unread!r}"
            self.unread += os.read(self.device, 4096)
        self.unread = self.unread.partition(text.encode())[2]

    def enter(self, keys: str, *answers: str, prompt: str = "hoist> ") -> None:
        time.sleep(0.05)  # the editor takes the terminal just after it prints the prompt
        os.write(self.device, keys.encode())
        for answer in (*answers, prompt):
            self.expect(answer)

    def quit(self) -> None:
        os.write(self.device, b"quit\n")
        assert os.waitpid(self.process, 0)[1] == 0


with tempfile.TemporaryDirectory() as folder:
    first = Terminal(folder)
    first.enter("term map(g, map(f, xs))\n", "\n")
    first.enter("app\ttopdown(mapFus\t)\n", "map(fun x => g(f(x)), xs)")
    first.enter("undo\n", "map(g, map(f, xs))")
    first.enter("\x1b[A\x1b[A\n", "fired: mapFusion")

    first.enter("term dropped(\\\n", prompt="...> ")
    first.enter("half typed", prompt="half typed")
    first.enter("\x03")
    first.enter("term fresh(1 + 2)\n", "\nfresh(1 + 2)")

    first.enter("rule same: ?x => ?x\n", "\n")
    os.write(first.device, b"apply repeatN(100000000000, same)\n")
    first.expect("\n")
    time.sleep(0.5)
    first.enter("\x03", "cancelled")
    first.enter("term kept(between, sessions)\n", "\n")
    first.quit()

    second = Terminal(folder)
    second.enter("\x1b[A\x1b[A\n", "\nkept(between, sessions)")
    second.quit()
