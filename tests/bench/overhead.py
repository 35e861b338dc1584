"""The line of the benchmark for what attribution and sampling cost the measured program."""

import functools
import os
import subprocess
import threading

from lines import KEY_BAR, Figure, require_root
from probes import OnTerminal, ahead_of_others, cpu_time, interleaved, whole_run

SWITCHES, RUN_MS = 50_000, 500
EVENTS = "task-clock,page-faults,cpu-migrations,major-faults"


def run_load(bench, busy_ns):
    with ahead_of_others():
        return whole_run(bench.program("workloads/pingpong"), str(SWITCHES), str(busy_ns))[0]


def work_for_the_pace(bench):
    """How much work between two switches makes the load last RUN_MS by itself."""
    bare, = interleaved(9, lambda: run_load(bench, 0))
    return max(round((RUN_MS - bare) * 1e6 / SWITCHES), 0)


def beside(load, ready, *command, key=b""):
    """The load's wall time while the command watches the machine, and the command's CPU time."""
    with OnTerminal(*command, stderr=subprocess.STDOUT) as program:
        if key:
            program.read_until(KEY_BAR)
            os.write(program.fd, key)
        program.read_until(ready)
        program.read_for(0.5)
        before = cpu_time(program.pid)
        # What a watcher puts off until its buffer is full or its interval ends is its cost too.
        reader = threading.Thread(target=program.read_for, args=[RUN_MS / 1000 + 1])
        reader.start()
        wall = load()
        reader.join()
        cpu = cpu_time(program.pid) - before
        program.process.terminate()
        program.read_to_end()
    return wall, cpu


def beside_perf(load, *options):
    """Also with the CPU time of perf's report, since pmtop shows its results as it goes."""
    wall, cpu = beside(load, b"mmap size", "perf", "record", "-v", "-a", "-B", "-N", *options)
    return wall, cpu, cpu + whole_run("perf", "report", "--stdio", "--no-inline")[1]


def overhead(bench):
    require_root()
    load = functools.partial(run_load, bench, work_for_the_pace(bench))
    view = functools.partial(beside, load)
    record = functools.partial(beside_perf, load)
    alone, processes, switches, functions, stacks = interleaved(
        9, load,
        lambda: view(b"unattributed", bench.pmtop, "-e", "cs," + EVENTS, key=b"4"),
        lambda: record("--switch-events", "-e", f"{{cs/period=1/,{EVENTS}}}:S"),
        lambda: view(rb"[1-9][\d,]* samples", bench.pmtop, "-e", "cpu-clock", key=b"7"),
        lambda: record("-e", "cpu-clock", "-F", "999", "--call-graph", "dwarf"))
    for name, own, perf in ("Processes", processes, switches), ("Functions", functions, stacks):
        yield Figure(f"A load of 100,000 switches a second, {name} open", "ms", own[0], 1.15,
                     "alone", alone)
        yield Figure("The same", "ms", own[0], 1.05, "perf record", perf[0])
        yield Figure("The same, the watcher's own CPU", "ms", own[1], None, "perf record", perf[1])
        yield Figure("The same", "ms", own[1], 1, "perf record, report", perf[2])


LINES = {"overhead": overhead}
