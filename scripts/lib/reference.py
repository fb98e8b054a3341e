"""Lists the public names that have no comment, from Doxygen's XML.

Doxygen's own warning passes over enumerators, and over all that is in an undocumented namespace.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, parse

NAMED_COMPOUNDS = {"class", "struct", "union", "concept", "namespace"}


def has_comment(element: Element) -> bool:
    parts = element.findall("briefdescription") + element.findall("detaileddescription")
    return any(text.strip() for part in parts for text in part.itertext())


def is_boilerplate(member: Element, owner: str) -> bool:
    """Whether it adds no name: a destructor, a deleted function, or a defaulted constructor or assignment."""
    name = member.findtext("name", "")
    ending = member.findtext("argsstring", "").replace(" ", "")
    is_special = name in ("operator=", owner.partition("<")[0].rpartition("::")[2])
    return name.startswith("~") or ending.endswith("=delete") or (is_special and ending.endswith("=default"))


def is_befriended_class(member: Element) -> bool:
    return member.get("kind") == "friend" and "(" not in member.findtext("argsstring", "")


def undocumented(compound: Element) -> Iterator[tuple[Element, str]]:
    """Each name, with the element that knows its place."""
    owner = compound.findtext("compoundname", "")
    # Doxygen makes up a namespace for a base class in `detail`, whose definition it has not seen.
    if compound.get("prot") == "private" or "detail" in owner.partition("<")[0].split("::"):
        return
    if compound.get("kind") in NAMED_COMPOUNDS and not has_comment(compound):
        yield compound, owner
    for member in compound.iterfind("sectiondef/memberdef"):
        if member.get("prot") == "private" or is_befriended_class(member) or is_boilerplate(member, owner):
            continue
        name = f"{owner}::{member.findtext('name')}"
        if not has_comment(member):
            yield member, name
        for value in member.iterfind("enumvalue"):
            if not has_comment(value):
                yield member, f"{name}::{value.findtext('name')}"


def main(folder: Path) -> int:
    found: set[tuple[str, int, str]] = set()
    for entry in parse(folder / "index.xml").iterfind("compound"):
        for compound in parse(folder / f"{entry.get('refid')}.xml").iterfind("compounddef"):
            for element, name in undocumented(compound):
                place = element.find("location")
                assert place is not None
                found.add((place.get("file", ""), int(place.get("line", "1")), name))
    for file, line, name in sorted(found):
        print(f"include/{file}:{line}: error: {name} has no /// comment", file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
