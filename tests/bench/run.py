#!/usr/bin/env python3
"""Measures pmtop beside its peers, and prints a table. Exits 1 if a target is missed."""

import argparse
import collections
import os
import pathlib
import subprocess
import sys
import tempfile

import lines
import overhead
import profiles
import replays
from lines import TRACEFS, Bench, Skip

LINES = {**lines.LINES, **profiles.LINES, **replays.LINES, **overhead.LINES}
INSIDE = "PMTOP_BENCH_NAMESPACE"
ROW = "| {:7} | {:60} | {:>9} | {:27} | {:>6} | {:>6} | {:6} |"


def enter_mount_namespace():
    """perf mounts tracefs by itself, which must not outlast the run."""
    if os.geteuid() == 0 and INSIDE not in os.environ:
        os.execvpe("unshare", ["unshare", "--mount", sys.executable, "-B", *sys.argv],
                   {**os.environ, INSIDE: "1"})
    if os.geteuid() == 0 and not os.path.ismount(TRACEFS):
        subprocess.run(["mount", "-t", "tracefs", "nodev", TRACEFS])


def amount(number, unit):
    digits = 0 if number >= 100 or not unit else 1 if number >= 10 else 2 if number >= 1 else 3
    return f"{number:,.{digits}f} {unit}".strip()


def print_figure(name, figure):
    judged = figure.own / figure.peers if figure.peer else figure.own
    beside, ratio, limit = "", "", f"{figure.limit} {figure.unit}"
    if figure.peer:
        beside = f"{figure.peer}: {amount(figure.peers, figure.unit)}"
        ratio, limit = f"{judged:.3f}x"[:5].rstrip("x") + "x", f"{figure.limit}x"
    if figure.limit is None:
        limit, verdict = "none", ""
    else:
        verdict = "holds" if judged <= figure.limit else "MISSED"
    print(ROW.format(name, figure.work, amount(figure.own, figure.unit), beside, ratio, limit,
                     verdict), flush=True)
    return verdict


def run_lines(bench, names):
    verdicts = collections.Counter()
    print(ROW.format("Line", "Work", "pmtop", "Beside", "Ratio", "Target", ""))
    print("|---" * 7 + "|")
    for name in names:
        try:
            verdicts.update(print_figure(name, figure) for figure in LINES[name](bench))
        except Skip as reason:
            print(f"| {name:7} | skipped: {reason}", flush=True)
            verdicts["skipped"] += 1
    print(f"\n{verdicts['holds']} hold, {verdicts['MISSED']} missed, {verdicts['skipped']} skipped"
          f"; {bench.cpus} CPUs, load {os.getloadavg()[0]:.1f}")
    return 1 if verdicts["MISSED"] else 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=pathlib.Path)
    parser.add_argument("--corpus", type=pathlib.Path, help="the unpacked public catalogs")
    parser.add_argument("--only", default=",".join(LINES), help="lines, parted by commas")
    options = parser.parse_args()
    names = options.only.replace(",", " ").split()
    if not set(names) <= set(LINES):
        parser.error(f"the lines are {', '.join(LINES)}")
    enter_mount_namespace()
    bench = Bench(options.build.resolve(), options.corpus and options.corpus.resolve())
    with tempfile.TemporaryDirectory(prefix="pmtop-bench-") as home:
        os.chdir(home)
        path = os.environ["PATH"]
        os.environ.clear()
        os.environ.update(PATH=path, HOME=home, XDG_DATA_DIRS=home, LANG="C.UTF-8",
                          TERM="xterm-256color")
        return run_lines(bench, names)


if __name__ == "__main__":
    sys.exit(main())
