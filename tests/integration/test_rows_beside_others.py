"""Rows by thread and cgroup beside the real perf, strace and promtool."""

import json
import os
import re

from support import TestCase
from support.family import FamilyCase


class BesidePerf(FamilyCase):
    """perf runs pmtop, so both count the same work."""

    def setUp(self):
        super().setUp()
        self.require_program("perf")

    def both(self, perf_options, options, command, key):
        self.command(["perf", "stat", "-j", "-o", "perf.log", "-e", "faults", *perf_options, "--",
                      self.program(), "stat", "-j", "-o", "own.log", "-e", "faults", *options, "--",
                      *command], tracefs=True)
        return [{row[key]: float(row["counter-value"])
                 for row in map(json.loads, re.findall("^{.*", (self.tmp / log).read_text(), re.M))
                 if row["counter-value"][0] != "<" and row["pcnt-running"] == 100}
                for log in ("perf.log", "own.log")]

    def assert_agree(self, count, delta):
        """On some kernels attribution loses a little now and then, and says so."""
        for _ in range(20):
            perf, own = count()
            if perf.keys() <= own.keys():
                break
        self.assertGreaterEqual(min(perf.values()), 4000)
        for name, value in perf.items():
            self.assertAlmostEqual(own[name], value, delta=delta)

    def test_cgroups_by_list_and_by_pattern(self):
        a, b = self.make_cgroup("a"), self.make_cgroup("b")
        (a / "inner").mkdir()
        self.addCleanup((a / "inner").rmdir)
        work = ["sh", "-c", "; ".join(
            f"sh -c 'echo $$ >{cgroup}/cgroup.procs; exec {self.plain} - - f{faults}'"
            for cgroup, faults in ((a, 3000), (a / "inner", 5000), (b, 9000)))]
        names = f"{a.name},{b.name}"
        for theirs, ours, count in ((names, "-G", 2), (names, "--for-each-cgroup", 2),
                                    (f"^{self.scratch.name}[ab]$", "--for-each-cgroup", 2),
                                    (f"{self.scratch.name}.*", "--for-each-cgroup", 3)):
            with self.subTest(theirs=theirs, ours=ours):
                perf, own = self.both(["-a", "--for-each-cgroup", theirs], ["-a", ours, theirs],
                                      work, "cgroup")
                self.assertEqual(own, perf)
                self.assertEqual(len(own), count)
                self.assertGreater(min(own.values()), 5000)
        self.assert_agree(lambda: self.both(["-a", "--for-each-cgroup", b.name],
                                            ["-a", "--per-cgroup"], work, "cgroup"), delta=100)

    def count_threads(self, by_tid):
        os.mkfifo(gate := self.tmp / "gate")
        worker = self.start(["sh", "-c", f'exec "$@" <{gate}', "sh", *self.family(
            "[ g f9000 r s60000 ] [ g f4000 r s60000 ] r s60000")])
        holder = self.start(["sh", "-c", f"exec sleep 60 >{gate}"])
        self.assertEqual(worker.stdout.readline(), "ready\n")
        tids = set(os.listdir(f"/proc/{worker.pid}/task")) - {str(worker.pid)}
        options = ["--per-thread", *(["-t", ",".join(tids)] if by_tid else ["-p", worker.pid])]
        release = f"kill {holder.pid}; head -2 /proc/{os.getpid()}/fd/{worker.stdout.fileno()}"
        perf, own = self.both(options, options, ["sh", "-c", release], "thread")
        gate.unlink()
        return {f"family-{tid}": perf[f"family-{tid}"] for tid in tids}, own

    def test_named_threads(self):
        self.assert_agree(lambda: self.count_threads(by_tid=True), delta=0)

    def test_the_threads_of_a_process(self):
        self.assert_agree(lambda: self.count_threads(by_tid=False), delta=20)


class BesideStrace(TestCase):
    SCRIPT = ("import os\nprint(flush=True)\nos.open('gate', os.O_RDONLY)\n"
              "for i in range(900):\n os.getppid()\n i % 3 or os.getuid()\n i % 9 or os.umask(0)\n"
              "os._exit(0)")

    def test_the_top_system_calls_of_a_process(self):
        self.require_program("strace")
        self.require_counting("cpus")
        os.mkfifo(self.tmp / "gate")
        worker = self.start(["/usr/bin/python3", "-c", self.SCRIPT])
        worker.stdout.readline()
        strace = self.start(["strace", "-c", "-U", "calls,name", "-S", "calls", "-o", "calls", "-p",
                             worker.pid])
        self.assertIn("attached", strace.stderr.readline())
        rows = self.stat("-e", "syscalls:sys_enter_*", "--top", 3, "-p", worker.pid, "--", "sh",
                         "-c", ": >gate; until [ -s calls ]; do sleep 0.05; done", tracefs=True)
        strace.wait(60)
        theirs = re.findall(r"^ *(\d+) (\w+)$", (self.tmp / "calls").read_text(), re.M)[:3]
        self.assertEqual([(row["value"], row["name"], row["state"]) for row in rows],
                         [(int(calls), f"syscalls:sys_enter_{name}", "exact")
                          for calls, name in theirs])
        self.assertEqual([row["value"] for row in rows], [900, 300, 100])


class Promtool(FamilyCase):
    def check(self, text):
        self.require_program("promtool")
        self.command(["promtool", "check", "metrics"], input=text)

    def test_the_label_of_a_cgroup_with_any_name(self):
        plain = self.make_cgroup("a")
        self.make_cgroup('"} 1 \\ \x1b\udcff')
        text = self.pmtop("stat", "--for-each-cgroup", f"^{self.scratch.name}", "-e", "cs,cs:k",
                          "-M", "one=1+cs", "--format=prometheus", "true").stdout
        self.assertEqual(text.count("pmtop_events_total{"), 4)
        self.assertIn(f'pmtop_metric{{metric="one",cgroup="/{plain.name}"}} 1\n', text)
        self.assertIn(f'cgroup="/{self.scratch.name}\\"}} 1 \\\\ //1b//ff"', text)
        self.check(text)

    def test_the_state_of_a_cgroup_that_was_removed(self):
        a, b = self.make_cgroup("a"), self.make_cgroup("b")
        text = self.pmtop("stat", f"-G{a},{b}", "-e", "cs", "--format=prometheus",
                          "rmdir", b).stdout
        self.assertEqual(re.findall("^pmtop_state(.*) 1", text, re.M), [
            f'{{event="cs",cgroup="/{b.name}",of="{of}",state="partial"}}'
            for of in ("interval", "total")])
        self.check(text)
