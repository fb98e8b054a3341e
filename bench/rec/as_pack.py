"""Writes a REC specification's rules as a .hoist pack, with the strategy `run`."""

import re
from dataclasses import dataclass, field
from pathlib import Path

SECTIONS = {"SORTS", "CONS", "OPNS", "VARS", "RULES", "EVAL", "END-SPEC"}


@dataclass
class Translation:
    rules: list[str] = field(default_factory=list)
    terms: list[str] = field(default_factory=list)
    files: set[Path] = field(default_factory=set)

    def pack(self) -> str:
        named = [f"rule r{number}: {rule}" for number, rule in enumerate(self.rules)]
        return "\n".join([*named, "strategy run = innermost(rules)", ""])


def lines_of(path: Path) -> list[str]:
    lines: list[str] = []
    for line in path.read_text(encoding="latin-1").splitlines():
        pasted = re.match(r'\s*#include\s+"(.+)"', line)
        lines += lines_of(path.parent / pasted[1]) if pasted else [re.sub("[#%].*", "", line).strip()]
    return [line for line in lines if line]


def as_term(text: str, variables: list[str]) -> str:
    """Every symbol gets a prefix, so that none is a keyword or an operator of hoist's."""

    def rename(name: re.Match[str]) -> str:
        return f"?v{variables.index(name[0])}" if name[0] in variables else f"`o_{name[0]}`"

    return re.sub(r"""[\w'"]+""", rename, text.replace(";", ",")).strip()


def as_rule(line: str, variables: list[str]) -> str:
    equation, *conditions = re.split(r"\s(?:and-)?if\s", line.replace("-><-", "=").replace("->/<-", "<>"))
    clauses = []
    for condition in conditions:
        left, relation, right = re.split("(<>|=)", condition)
        operator = "==" if relation == "=" else "!="
        clauses.append(f"run({as_term(left, variables)}) {operator} run({as_term(right, variables)})")
    rule = " => ".join(as_term(side, variables) for side in equation.split("->"))
    return f"{rule} where {', '.join(clauses)}" if clauses else rule


def translate(path: Path, into: Translation) -> Translation:
    into.files.add(path)
    section = ""
    variables: list[str] = []
    for line in lines_of(path):
        if line.startswith("REC-SPEC"):
            for name in line.partition(":")[2].split():
                if (included := path.with_name(name.lower() + ".rec")) not in into.files:
                    translate(included, into)
        elif line in SECTIONS:
            section = line
        elif section == "VARS":
            variables += line.partition(":")[0].split()
        elif section == "RULES":
            into.rules.append(as_rule(line, variables))
        elif section == "EVAL":
            into.terms.append(as_term(line, []))
    return into


def unfold(printed: str) -> str:
    """A result of `hoist rewrite`, which may name shared subterms with `let`, as `hoist rec` prints it."""
    values: dict[str, str] = {}

    def expand(text: str) -> str:
        """Only the names that `let` gives lack the prefix."""
        names = re.sub(r"""(?<![\w'"])(?!o_)[\w'"]+""", lambda name: values[name[0]], text) if values else text
        return names.replace("`", "").replace(" ", "")

    *definitions, body = printed.strip().split(" in ")
    for definition in definitions:
        name, _, value = definition.removeprefix("let ").partition(" = ")
        values[name] = expand(value)
    return re.sub(r"(?<=[(,\[])o_", "", expand(body))
