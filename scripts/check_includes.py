#!/usr/bin/env python3
"""check_includes.py FILE...: hold C files to the layers of docs/development/architecture.md."""

import functools
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Each folder may use these, and whatever they may use.
USES: dict[str, list[str]] = {
    "src/base": [],
    "src/perf": ["src/base"],
    "src/proc": ["src/base"],
    "src/machine": ["src/perf"],
    "src/event": ["src/machine"],
    "src/formula": ["src/base"],
    "src/config": ["src/base"],
    "src/catalog": ["src/event", "src/formula"],
    "src/stats": ["src/catalog", "src/proc"],
    "src/count": ["src/stats"],
    "src/record": ["src/stats"],
    "src/profile": ["src/count"],
    "src/session": ["src/config", "src/profile", "src/record"],
    "src/selftest": ["src/session"],
    "ui/term": ["src/session"],
    "ui/cli": ["src/selftest", "ui/term"],
    "ui/main.c": ["ui/cli"],
}

INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*"(.+?)"', re.MULTILINE)
CURSES = re.compile(r"#\s*include\s*<(ncursesw?/.*|n?curses\.h|term\.h|panel\.h)>")
# _exit() is left to the child between fork and exec, and abort() to broken invariants.
PRINTS_OR_EXITS = re.compile(
    r"(?<![\w.])(?<!->)(?<!format\()(?:"
    r"(?:v?printf|puts|putchar|perror|v?errx?|v?warnx?|exit|quick_exit)\s*\(|(?:stdout|stderr)\b)")
# A declaration or definition that other files can see. Both start in the first column.
FUNCTION = re.compile(
    r"^(?!static\b|typedef\b)(?:__attribute__\(\(.*\)\)\s+)?(?:\w[\w *]*[ *])?(?P<name>[a-z]\w*)"
    r"\((?!\*)[^;{}]*\)\s*(?P<end>[;{])", re.MULTILINE)
COMMENT_OR_LITERAL = re.compile(r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""", re.S)


def layer(path: Path) -> str:
    return "/".join(path.parts[:2])


def allowed(name: str) -> set[str]:
    return {name}.union(*map(allowed, USES[name]))


def line_of(match: re.Match[str]) -> int:
    return match.string.count("\n", 0, match.start()) + 1


@functools.cache
def includes(path: Path) -> list[tuple[int, Path]]:
    """The project's headers that a file includes, each with its line."""
    found = []
    for match in INCLUDE.finditer(path.read_text()):
        candidates = [folder / match[1] for folder in (path.parent, Path("src"), Path("ui"))]
        header = next((candidate for candidate in candidates if candidate.exists()), None)
        if header:
            found.append((line_of(match), header.resolve().relative_to(Path.cwd())))
    return found


def module(path: Path) -> Path:
    """A .c file and its header count as one."""
    return path.with_suffix("")


@functools.cache
def modules_used_by(name: Path) -> list[Path]:
    files = [path for path in (name.with_suffix(".h"), name.with_suffix(".c")) if path.exists()]
    return sorted({module(header) for path in files for _, header in includes(path)} - {name})


@functools.cache
def routes_from(start: Path) -> dict[Path, list[Path]]:
    """The shortest chain of includes to each module that `start` depends on."""
    routes = {start: [start]}
    queue = [start]
    for name in queue:
        for used in modules_used_by(name):
            if used not in routes:
                routes[used] = [*routes[name], used]
                queue.append(used)
    return routes


def code_of(path: Path) -> str:
    return COMMENT_OR_LITERAL.sub(lambda match: "\n" * match[0].count("\n"), path.read_text())


@functools.cache
def declaring_headers() -> dict[str, list[Path]]:
    headers: dict[str, list[Path]] = {}
    for path in sorted([*Path("src").rglob("*.h"), *Path("ui").rglob("*.h")]):
        for match in FUNCTION.finditer(code_of(path)):
            headers.setdefault(match["name"], []).append(path)
    return headers


def foreign_definitions(path: Path, code: str) -> Iterator[tuple[int, str]]:
    """Callers of such a function depend on this file without including it, which hides circles."""
    for match in FUNCTION.finditer(code):
        for header in declaring_headers().get(match["name"], []):
            if match["end"] == "{" and module(header) != module(path):
                yield line_of(match), f"{match['name']}() is declared in another module's {header}"


def problems(path: Path) -> Iterator[tuple[int, str]]:
    if layer(path) not in USES:
        yield 1, f"{layer(path)} has no place among the layers of {sys.argv[0]}"
        return
    for line, header in includes(path):
        if layer(header) not in allowed(layer(path)):
            yield line, f"{layer(path)} may not use {header}"
        way_back = routes_from(module(header)).get(module(path), [])
        if len(way_back) > 1:
            yield line, "a circle: " + " -> ".join(map(str, [module(path), *way_back]))

    code = code_of(path)
    yield from foreign_definitions(path, code)
    if layer(path) != "ui/term":
        yield from ((line_of(match), "only ui/term uses curses") for match in CURSES.finditer(code))
    if path.parts[0] == "src":
        for match in PRINTS_OR_EXITS.finditer(code):
            yield line_of(match), f"nothing in src/ prints or exits: {match[0].rstrip('(')}"


def main() -> int:
    found = [f"{name}:{line}: {problem}"
             for name in sys.argv[1:] for line, problem in problems(Path(name))]
    for message in found:
        print(message, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
