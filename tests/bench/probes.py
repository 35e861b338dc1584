"""Ways to run a program and see what it costs. Times are in milliseconds."""

import contextlib
import fcntl
import os
import pathlib
import re
import select
import statistics
import struct
import subprocess
import termios
import time

COLUMNS, LINES = 160, 50
PATIENCE = 60


def now():
    return time.perf_counter() * 1000


def cpu_time(pid):
    """Of all the threads of a running process; the id is what clock_getcpuclockid() gives."""
    return time.clock_gettime(~pid << 3 | 2) * 1000


def main_thread_time(pid):
    """Exact while that thread sleeps."""
    return int(pathlib.Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e6


def peak_mb(pid):
    status = pathlib.Path(f"/proc/{pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e6


@contextlib.contextmanager
def ahead_of_others():
    """For wall times: what is started meanwhile does not queue behind the machine's other work."""
    with contextlib.suppress(PermissionError):
        os.sched_setscheduler(0, os.SCHED_RR, os.sched_param(1))
    try:
        yield
    finally:
        os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))


def interleaved(rounds, *measurers):
    """Call each in turn, `rounds` times over, and return the median for each of them. One that
    returns several figures gets the median of each."""
    results = zip(*([measure() for measure in measurers] for _ in range(rounds)))
    return [tuple(map(statistics.median, zip(*own))) if isinstance(own[0], tuple)
            else statistics.median(own) for own in results]


def whole_run(*command):
    """The wall time and the CPU time from start to exit."""
    quiet = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_WRONLY, 0) for fd in (1, 2)]
    start = now()
    pid = os.posix_spawnp(command[0], command, os.environ, file_actions=quiet)
    _, status, usage = os.wait4(pid, 0)
    wall = now() - start
    if status:
        raise RuntimeError(f"{' '.join(command)} failed")
    return wall, (usage.ru_utime + usage.ru_stime) * 1000


class Ticking:
    """A program that adds `rows` rows, each naming a CPU, to a file in every tick."""

    def __init__(self, command, path, rows):
        self.path, self.rows = pathlib.Path(path), rows
        self.path.write_text("")
        self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL,
                                        stderr=subprocess.PIPE)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self.process.kill()
        return self.process.communicate()[1]

    def cpu_time_after(self, ticks):
        """Its CPU time at a moment when it sleeps, and the ticks that it has made by then."""
        deadline, before = time.monotonic() + PATIENCE, None
        while self.process.poll() is None and time.monotonic() < deadline:
            seen = cpu_time(self.process.pid), self.path.read_bytes().count(b"CPU") / self.rows
            if seen == before and seen[1] >= ticks and seen[1].is_integer():
                return seen
            before = seen
            time.sleep(0.03)
        raise RuntimeError(f"{self.process.args[0]} did not write {ticks} ticks: {self.stop()}")


class OnTerminal:
    """A program on a pseudo-terminal whose output is read and dropped."""

    def __init__(self, *command, env=None, **options):
        self.fd, terminal = os.openpty()
        fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", LINES, COLUMNS, 0, 0))
        self.started = now()
        self.process = subprocess.Popen(command, stdin=terminal, stdout=terminal,
                                        env={**os.environ, **(env or {})}, **options)
        self.pid = self.process.pid
        os.close(terminal)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.fd)

    def read(self, seconds):
        """Empty when nothing comes in that time, or the program has ended."""
        ready = select.select([self.fd], [], [], seconds)[0]
        try:
            return os.read(self.fd, 1 << 16) if ready else b""
        except OSError:
            return b""

    def read_until(self, pattern):
        """Return the time at which it came."""
        seen, deadline = b"", time.monotonic() + PATIENCE
        while not re.search(pattern, seen):
            more = self.read(PATIENCE)
            if not more or time.monotonic() > deadline:
                raise RuntimeError(f"{self.process.args[0]} never showed {pattern}: {seen[-300:]}")
            seen += more
        return now()

    def read_for(self, seconds):
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            self.read(left)

    def read_to_end(self):
        while self.read(PATIENCE * 10):
            pass
        self.process.wait()

    def settle(self, seconds=0.02):
        """Read until it has not run for that long. Return the time of its last output."""
        last, before = now(), None
        while before != (before := cpu_time(self.pid)):
            while self.read(seconds):
                last = now()
        return last

    def press(self, keys):
        """Return the wall time until the last of the answer."""
        start = now()
        os.write(self.fd, keys)
        return self.settle() - start
