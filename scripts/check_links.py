#!/usr/bin/env python3
"""check_links.py FILE...: find links in Markdown, and pages named in other files, that lead
nowhere. Run it in the top folder."""

import collections
import functools
import re
import sys
from collections.abc import Iterator
from pathlib import Path

FENCED = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
CODE_SPAN = re.compile(r"`[^`\n]*`")
HEADING = re.compile(r"^#+ +(.*)", re.MULTILINE)
LOCAL_LINK = re.compile(r"\]\((?![a-z]+:)(?P<file>[^)#]*)(?:#(?P<anchor>[^)]*))?\)")
NAMED_PAGE = re.compile(r"\b(?P<file>docs/[\w/-]+\.md)(?:#(?P<anchor>[\w-]+))?")


def without(pattern: re.Pattern[str], text: str) -> str:
    """Keeps the numbers of the lines."""
    return pattern.sub(lambda match: "\n" * match[0].count("\n"), text)


@functools.cache
def anchors(page: Path) -> set[str]:
    """As GitHub makes them: the second heading of one name ends in -1."""
    names = collections.Counter(re.sub(r"[^\w -]", "", title.strip().lower()).replace(" ", "-")
                                for title in HEADING.findall(without(FENCED, page.read_text())))
    return {f"{name}-{n}" if n else name for name, count in names.items() for n in range(count)}


def problems(path: Path) -> Iterator[str]:
    text, pattern, folder = path.read_text(), NAMED_PAGE, Path()
    if path.suffix == ".md":
        text, pattern, folder = without(CODE_SPAN, without(FENCED, text)), LOCAL_LINK, path.parent
    for link in pattern.finditer(text):
        line = text.count("\n", 0, link.start()) + 1
        target = folder / link["file"] if link["file"] else path
        if not target.exists():
            yield f"{path}:{line}: there is no {link['file']}"
        elif link["anchor"] and link["anchor"] not in anchors(target):
            yield f"{path}:{line}: {target.name} has no heading for #{link['anchor']}"


def main() -> int:
    found = [problem for name in sys.argv[1:] for problem in problems(Path(name))]
    for problem in found:
        print(problem, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
