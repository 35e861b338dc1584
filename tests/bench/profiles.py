"""The lines of the benchmark for profiles."""

import os
import pathlib
import subprocess

from lines import Figure, require_root
from probes import OnTerminal, interleaved


def cost(*command):
    """CPU time and peak memory, as GNU time sees them: a Python parent would lend its own."""
    subprocess.run(["time", "-o", "usage", "-f", "%U %S %M", *command], check=True,
                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    user, system, kb = map(float, pathlib.Path("usage").read_text().split())
    return (user + system) * 1000, kb * 1024 / 1e6


def profile(bench):
    require_root()

    def with_perf():
        record = cost("perf", "record", "-e", "cpu-clock", "-F", "999", "--call-graph", "dwarf",
                      "-p", pid, "--", "sleep", "3")
        report = cost("perf", "report", "--stdio", "--no-inline")
        return record[0] + report[0], max(record[1], report[1])

    def first_function(*command, key=b""):
        with OnTerminal(*command) as program:
            if key:
                program.read_until(b"help")
                os.write(program.fd, key)
            return program.read_until(b"spin_here") - program.started

    with subprocess.Popen([bench.program("workloads/hot"), "mixed", "0"]) as busy:
        pid = str(busy.pid)
        try:
            own, perf = interleaved(3, lambda: cost(bench.pmtop, "profile", "-e", "cpu-clock",
                                                    "-p", pid, "--duration", "3"), with_perf)
            view, top = interleaved(
                3, lambda: first_function(bench.pmtop, "-p", pid, key=b"7"),
                lambda: first_function("perf", "top", "-e", "cpu-clock", "-F", "999", "-p", pid))
        finally:
            busy.kill()
    peer = "perf record, report"
    yield Figure("profile of 3 s with stacks: CPU", "ms", own[0], 0.25, peer, perf[0])
    yield Figure("The same, peak memory", "MB", own[1], 0.5, peer, perf[1])
    yield Figure("Start to first function on screen", "ms", view, 0.25, "perf top", top)


def forks(bench):
    require_root()

    def peak(count):
        return cost(bench.pmtop, "profile", "-e", "cpu-clock", "--",
                    bench.program("workloads/storm"), str(count))[1]

    many, few = interleaved(3, lambda: peak(50_000), lambda: peak(5_000))
    yield Figure("profile of 50,000 forks: peak memory", "MB", many, 1.25, "5,000 forks", few)


LINES = {"profile": profile, "forks": forks}
