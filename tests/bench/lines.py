"""The lines of the benchmark. Each is a function that yields its figures."""

import dataclasses
import functools
import json
import os
import pathlib
import signal
import statistics
import subprocess

from probes import (OnTerminal, Ticking, ahead_of_others, cpu_time, interleaved,
                    main_thread_time, now, peak_mb, whole_run)

TRACEFS = pathlib.Path("/sys/kernel/tracing")
QUERIES = ["l2 miss", "last level cache miss", "branch mispredict", "e t a",
           "mem_load_retired.l3_miss"]
KEY_BAR = b"help"  # the last word that is drawn
A_RATE = rb"\d[^\x1b]*/s"
CASCADE_LAKE = "0x50657"  # family, model and stepping, as CPUID gives them


class Skip(Exception):
    pass


def require_root():
    if not os.access(TRACEFS / "available_events", os.R_OK):
        raise Skip("needs root, to count every CPU and to read tracefs")


@dataclasses.dataclass
class Figure:
    """With a peer the limit is on the ratio to it. Without a limit it is only reported."""

    work: str
    unit: str
    own: float
    limit: float | None
    peer: str = ""
    peers: float = 0


class Bench:
    """What the lines share. The working folder is an empty one, and also the home."""

    def __init__(self, build, corpus):
        self.build, self.corpus = build, corpus
        self.pmtop = str(build / "pmtop")
        self.cpus = os.sysconf("SC_NPROCESSORS_ONLN")

    def program(self, name):
        return str(self.build / "tests" / name)

    def tracepoints(self, count):
        """Evenly from all, less those of system calls, which share one hook in the kernel."""
        require_root()
        names = sorted(name for name in (TRACEFS / "available_events").read_text().split()
                       if "syscalls:" not in name and name[0].isalpha())
        return [names[i * len(names) // count] for i in range(count)]

    def floor(self, interval, path, names):
        ids = [(TRACEFS / "events" / name.replace(":", "/") / "id").read_text().strip()
               for name in names]
        return [self.program("bench/floor"), str(interval), path,
                *map("{}={}".format, ids, names)]

    @functools.cached_property
    def imported(self):
        """The environment in which Linux's tables are imported."""
        if not self.corpus:
            raise Skip("needs the public catalogs: name the folder of their archives with CORPUS=")
        env = {"XDG_DATA_HOME": os.path.abspath("imported")}
        subprocess.run([self.pmtop, "catalog", "import", self.corpus / "pmu-events"], check=True,
                       env={**os.environ, **env}, capture_output=True)
        return env

    def fake(self, name, **script):
        pathlib.Path(name).write_text(json.dumps(script))
        return {"PMTOP_FAKE": name}

    def cascade_lake(self, **script):
        """The environment of a fake Cascade Lake, whose catalog is the largest."""
        example = pathlib.Path(__file__).parents[2] / "config" / "machines" / "skylake.json"
        machine = json.loads(example.read_text())
        machine["cpuid"]["0x1"][0] = CASCADE_LAKE
        return {**self.imported, **self.fake("cascadelakex.json", machine=machine, **script)}

    @functools.cached_property
    def search_ms(self):
        """Also writes large.json."""
        output = subprocess.check_output([self.program("bench/search"), "large.json", *QUERIES])
        return json.loads(output)["ms"]

    def ticks(self, *arguments, env=None):
        with OnTerminal(self.program("bench/ticks"), *arguments, env=env,
                        stderr=subprocess.PIPE) as program:
            program.read_to_end()
            said = program.process.stderr.read()
        if program.process.returncode:
            raise RuntimeError(said.decode())
        return json.loads(said)


def tick(bench):
    names = bench.tracepoints(64)
    rows = len(names) * bench.cpus
    options = ["stat", "-x,", "-a", "-A", "-I", "100", "-o", "rows", "-e", ",".join(names)]

    def cost(command):
        with Ticking(command, "rows", rows) as program:
            first_cpu, first = program.cpu_time_after(2)
            last_cpu, last = program.cpu_time_after(first + 10)
        return (last_cpu - first_cpu) / (last - first)

    # While this one holds the tracepoints, the others need not wait for the kernel to let go.
    with Ticking(bench.floor(3600_000, "held", names), "held", rows) as holder:
        holder.cpu_time_after(1)
        own, perf, floor = interleaved(11, *(functools.partial(cost, command) for command in (
            [bench.pmtop, *options], ["perf", *options], bench.floor(100, "rows", names))))
    work = "CPU per tick: stat -x, -a -A -I 100, 64 tracepoints"
    yield Figure(work, "ms", own, 0.10, "perf stat", perf)
    yield Figure("The same", "ms", own, 1.5, "bare loop", floor)


def fill_history(monitor):
    """At the shortest interval, and then back to a second."""
    monitor.read_until(A_RATE)
    os.write(monitor.fd, b"-" * 6)
    monitor.read_for(7)
    monitor.press(b"+" * 6)


def refresh(bench):
    require_root()

    def second_of(program):
        program.settle()
        before = cpu_time(program.pid)
        program.read_for(2)
        return (cpu_time(program.pid) - before) / 2

    with OnTerminal(bench.pmtop) as monitor, OnTerminal("htop", "-d", "10") as htop:
        fill_history(monitor)
        own, peers = interleaved(7, lambda: second_of(monitor), lambda: second_of(htop))
    processes = len(list(pathlib.Path("/proc").glob("[0-9]*")))
    yield Figure("CPU per refresh of the default screen", "ms", own, 0.33,
                 f"htop, {processes} processes", peers)


def start(bench):
    require_root()
    options = ["stat", "-e", "cs,faults", "--", "true"]
    with ahead_of_others():
        own, perf = interleaved(101, lambda: whole_run(bench.pmtop, *options),
                                lambda: whole_run("perf", *options))
    yield Figure("stat -e cs,faults -- true, start to exit", "ms", own[0], 0.75, "perf stat",
                 perf[0])


def listing(bench):
    require_root()
    with ahead_of_others():
        own, perf = interleaved(41, lambda: whole_run(bench.pmtop, "list"),
                                lambda: whole_run("perf", "list"))
    yield Figure("list, start to exit", "ms", own[0], 0.5, "perf list", perf[0])


def first_screen(bench):
    require_root()

    def until_drawn(program, env):
        with OnTerminal(program, env=env) as monitor:
            return monitor.read_until(KEY_BAR) - monitor.started

    cascade_lake = bench.cascade_lake()
    with ahead_of_others():
        here, largest, perf = interleaved(
            21, lambda: until_drawn(bench.pmtop, bench.imported),
            lambda: until_drawn(bench.program("pmtop-fake"), cascade_lake),
            lambda: whole_run("perf", "list")[0])
    yield Figure("Start to first screen, Linux's tables imported", "ms", here, 0.5, "perf list",
                 perf)
    yield Figure("The same on a fake Cascade Lake", "ms", largest, 0.5, "perf list", perf)


def quitting(bench):
    names = bench.tracepoints(16)
    events = ["-e", ",".join(names)]

    def interrupt(program):
        command = [program, "stat", "-x,", "-a", "-A", "-I", "100", "-o", "rows", *events]
        with Ticking(command, "rows", len(names) * bench.cpus) as stat:
            # By then the last program's tracepoints are closed.
            stat.cpu_time_after(12)
            start = now()
            stat.process.send_signal(signal.SIGINT)
            stat.process.wait()
            return now() - start

    def key(action):
        with OnTerminal(bench.pmtop, *events) as monitor:
            monitor.read_until(A_RATE)
            monitor.read_for(1.2)
            return action(monitor)

    def leave(monitor):
        start = now()
        os.write(monitor.fd, b"q")
        monitor.read_to_end()
        return now() - start

    perf, stat, quit, toggle = interleaved(
        3, lambda: interrupt("perf"), lambda: interrupt(bench.pmtop), lambda: key(leave),
        lambda: key(lambda monitor: monitor.press(b" ")))
    for work, own in (("Quit the monitor", quit), ("Toggle one off", toggle), ("End stat", stat)):
        yield Figure(f"{work}, 16 tracepoints open", "ms", own, 0.1, "perf stat's exit", perf)


def memory(bench):
    require_root()
    with OnTerminal(bench.pmtop) as monitor:
        fill_history(monitor)
        yield Figure("Peak memory: default screen, history full", "MB", peak_mb(monitor.pid), 8.5)
    with OnTerminal(bench.pmtop, "--model", "cascadelakex", env=bench.imported) as monitor:
        monitor.read_until(b"entries")
        monitor.press(b"/l2 miss")
        yield Figure("Peak memory: searching Cascade Lake's catalog", "MB", peak_mb(monitor.pid),
                     14)


def search(bench):
    yield Figure("Search of 50,000 entries, slowest keystroke", "ms", bench.search_ms, 5)


def keys(bench):
    if not os.path.exists("large.json"):
        list(search(bench))
    typed = [key for query in QUERIES for key in ["/", *query, "\x15", "\r"]]

    def cost(monitor, key):
        before = main_thread_time(monitor.pid)
        monitor.press(key.encode())
        return main_thread_time(monitor.pid) - before

    def type_all():
        with OnTerminal(bench.pmtop, "--catalog", "large.json", "-I", "60000") as monitor:
            monitor.read_until(A_RATE)
            monitor.settle()
            before = main_thread_time(monitor.pid)
            os.write(monitor.fd, b"/")
            monitor.read_until(b"entries")
            monitor.settle()
            opening = main_thread_time(monitor.pid) - before
            monitor.press(b"\r")
            return [opening, *(cost(monitor, key) for key in typed)]

    times = list(map(statistics.median, zip(*(type_all() for _ in range(5)))))
    yield Figure("Key to redrawn screen, 50,000 entries, slowest key", "ms", max(times), 5)


def scale(bench):
    events = ",".join(f"r{code:x}" for code in range(0x101, 0x121))

    def cost(cpus):
        env = bench.fake("scale.json", cpus=cpus, sockets=2, varied=True, waves=True)
        figures = bench.ticks("redraw", "-e", events, env=env)
        assert figures["values"] == 32 * cpus, figures
        return figures["ms"], figures["kb"] * 1024 / 1e6

    large, small = interleaved(3, lambda: cost(1024), lambda: cost(102))
    yield Figure("Tick and redraw, 1,024 fake CPUs x 32 events", "ms", large[0], 11, "102 CPUs",
                 small[0])
    yield Figure("The same, peak memory", "MB", large[1], 11, "102 CPUs", small[1])


def metrics(bench):
    figures = bench.ticks("metrics", env=bench.cascade_lake(cpus=256, sockets=2, counters=1000))
    assert figures["metrics"] == 200 and figures["values"] > 0.9 * 200 * 256, figures
    yield Figure("200 of Cascade Lake's metrics on 256 fake CPUs", "ms", figures["ms"], 10)


def growth(bench):
    require_root()
    # Freed blocks that glibc keeps for the thread would count as in use.
    figures = bench.ticks("toggling", env={"GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"})
    assert figures["toggles"] == 10_000, figures
    for key, what, unit, size in (("heap", "heap in use", "kB", 1000),
                                  ("kb", "anonymous memory", "kB", 1000 / 1024),
                                  ("descriptors", "descriptors", "", 1)):
        yield Figure(f"100,000 ticks with toggling: {what}", unit, figures["last"][key] / size, 1,
                     "the first 1,000", figures["first"][key] / size)


def false_alarms(bench):
    """Chance alone moves a share of 5% by 1.1 points in this many trials, so the limit is 8%."""
    trials, names = 400, ("duration_time", "task-clock")
    pathlib.Path("lines").write_text("".join(f"{i * 7919 % 5003}\n" for i in range(5000)))
    command = [bench.pmtop, "compare", "-r", "10", "--format", "jsonl", "-e", ",".join(names),
               "sort lines", "sort lines"]
    rows = [json.loads(line) for _ in range(trials)
            for line in subprocess.check_output(command).splitlines()]
    for name in names:
        alarms = sum(row["name"] == name and row["verdict"] in ("higher", "lower") for row in rows)
        yield Figure(f"compare calls equal commands different: {name}", "%", 100 * alarms / trials,
                     8)


LINES = {"tick": tick, "refresh": refresh, "start": start, "list": listing, "screen": first_screen,
         "quit": quitting, "memory": memory, "search": search, "keys": keys, "scale": scale,
         "metrics": metrics, "growth": growth, "alarms": false_alarms}
