"""The base class of the tests that drive the real program."""

import os
import pathlib
import shlex
import shutil
import subprocess
import tempfile
import time
import unittest

from . import host
from .rows import jsonl_rows, strict_json
from .terminal import Terminal

INHERITED = ("PATH", "ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS", "LSAN_OPTIONS")
COUNTING = {"user": "its own processes in user mode", "kernel": "in kernel mode",
            "cpus": "on all CPUs", "hardware": "hardware events"}


class TestCase(unittest.TestCase):
    """Each test gets an empty working folder, `tmp`, with a home of its own in it."""

    maxDiff = None

    def setUp(self):
        self.scratch = pathlib.Path(tempfile.mkdtemp(prefix="pmtop-")).resolve()
        self.addCleanup(shutil.rmtree, self.scratch, ignore_errors=True)
        self.scratch.chmod(0o755)
        self.tmp = self.scratch / "work"
        self.home = self.tmp / "home"
        self.home.mkdir(parents=True)
        self.config_dir = self.home / ".config" / "pmtop"
        self.data_dir = self.home / ".local" / "share" / "pmtop"
        self.env = {name: os.environ[name] for name in INHERITED if name in os.environ}
        self.env.update(HOME=self.home, LANG="C.UTF-8", TZ="UTC",
                        XDG_CONFIG_HOME=self.config_dir.parent, XDG_DATA_HOME=self.data_dir.parent,
                        XDG_DATA_DIRS=self.tmp / "share", XDG_CACHE_HOME=self.home / ".cache")

    def write(self, path, content):
        """Write text or bytes to a path, which may be relative to `tmp`, and return the path."""
        path = self.tmp / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def built(self, name):
        """The path of a file of the build folder, copied if an ordinary user could not run it."""
        path = host.BUILD / name
        if host.reachable_by_all(path):
            return str(path)
        copy = self.scratch / path.name
        return str(copy) if copy.exists() else shutil.copy(path, copy)

    def program(self, fake=False):
        return self.built("tests/pmtop-fake" if fake else "pmtop")

    def workload(self, name, *arguments, cpu=None):
        """The command line of a program of tests/workloads, pinned if a CPU is given."""
        pin = [] if cpu is None else ["taskset", "-c", str(cpu)]
        return [*pin, self.built(f"tests/workloads/{name}"), *map(str, arguments)]

    def environment(self, changes=None):
        merged = {**self.env, **(changes or {})}
        return {name: str(value) for name, value in merged.items() if value is not None}

    def wrap(self, command, tracefs=None, unprivileged=False):
        prefix = [] if tracefs is None else host.with_tracefs(tracefs)
        if unprivileged and os.geteuid() == 0:
            # That user cannot write gcov's counts into the build folder, so they are dropped.
            counts = self.scratch / "gcov"
            counts.mkdir(exist_ok=True)
            prefix += [*host.as_ordinary_user(), "env", f"GCOV_PREFIX={counts}"]
            for path in [counts, self.tmp, *self.tmp.rglob("*")]:
                os.chown(path, host.NOBODY, host.NOBODY, follow_symlinks=False)
        return prefix + [word if isinstance(word, bytes) else str(word) for word in command]

    def start(self, command, env=None, tracefs=None, unprivileged=False, text=True, **options):
        """Start any command in the background. It is killed when the test ends."""
        defaults = dict(stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                        cwd=self.tmp)
        if text:
            defaults.update(encoding="utf-8", errors="surrogateescape")
        process = subprocess.Popen(self.wrap(command, tracefs, unprivileged),
                                   env=self.environment(env), **{**defaults, **options})
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def command(self, command, status=0, input=None, timeout=120, **options):
        """Run any command to its end and check its exit status, unless `status` is None."""
        if input is not None:
            options["stdin"] = subprocess.PIPE
        process = self.start(command, **options)
        stdout, stderr = process.communicate(input, timeout)
        if status is not None and process.returncode != status:
            self.fail(f"{shlex.join(map(str, command))}: status {process.returncode}, not {status}"
                      f"\n--- stdout\n{(stdout or '')[-2000:]}\n--- stderr\n{stderr}")
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def pmtop(self, *arguments, fake=False, **options):
        return self.command([self.program(fake), *arguments], **options)

    def once_exact(self, count):
        """The first of the rows from `count()` that are all exact. On some kernels attribution
        loses a little now and then, and says so. That comes in bursts, so the tries are spread."""
        for tries in range(20):
            rows = count()
            if {row["state"] for row in rows} == {"exact"}:
                return rows
            time.sleep(tries / 5)
        return self.fail(rows)

    def start_pmtop(self, *arguments, fake=False, **options):
        return self.start([self.program(fake), *arguments], **options)

    def pmtop_json(self, *arguments, **options):
        return strict_json(self.pmtop(*arguments, "--json", **options).stdout)

    def stat(self, *arguments, **options):
        return jsonl_rows(self.pmtop("stat", "--format", "jsonl", *arguments, **options).stdout)

    def terminal(self, command, size=(100, 30), env=None, **options):
        """Start any command in a terminal of (columns, rows)."""
        terminal = Terminal(self.wrap(command, **options), size, self.environment(env), self.tmp)
        self.addCleanup(terminal.close)
        return terminal

    def monitor(self, *arguments, fake=False, **options):
        return self.terminal([self.program(fake), *arguments], **options)

    def shell(self, env=None, **options):
        """A terminal with a shell at its prompt, for job control."""
        terminal = self.terminal(["sh", "-i"], env={"PS1": "ready> ", **(env or {})}, **options)
        terminal.wait_for("ready>")
        return terminal

    def can_count(self, what="cpus", unprivileged=False):
        """Ask the kernel, not pmtop. `what` is a key of COUNTING."""
        result = self.command(self.workload("can_count", what), status=None,
                              unprivileged=unprivileged)
        self.assertIn(result.returncode, (0, 1), result.stderr)
        return result.returncode == 0

    def require_counting(self, what="cpus", unprivileged=False):
        if not self.can_count(what, unprivileged):
            who = "an ordinary user" if unprivileged else "this user"
            self.skipTest(f"{who} cannot count {COUNTING[what]} here")

    def require_cgroups(self):
        if " cgroup" not in pathlib.Path("/proc/mounts").read_text():
            self.skipTest("no cgroup hierarchy is mounted here")

    def require_program(self, name):
        if not shutil.which(name):
            self.skipTest(f"{name} is not installed")
