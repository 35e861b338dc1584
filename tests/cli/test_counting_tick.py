"""What a steady tick of `stat` does, as the difference between a long run and a short one."""

import os
import pathlib
import re

from support import TestCase, jsonl_rows

SHORT, LONG = 5, 45
FORMATS = (["-x,"], ["-j"], ["--format", "csv"], ["--format", "jsonl"], ["--format", "table"],
           ["--format", "prometheus"], ["--format", "wide", "--top", 1])


class Tick(TestCase):
    def setUp(self):
        super().setUp()
        self.require_counting("cpus")
        if re.search(b"__[at]san_init", pathlib.Path(self.program()).read_bytes()):
            self.skipTest("a sanitizer has an allocator and system calls of its own")

    def ticking(self, ticks, *options):
        return ["stat", "-a", "-A", "-I", 10, "-n", ticks, "-o", os.devnull,
                "-e", "cs,faults,cpu-clock,migrations", "-M", "ratio=faults / cs", *options]

    def test_nothing_is_allocated(self):
        preload = {"LD_PRELOAD": self.built("tests/preload/allocations.so")}
        for options in (*FORMATS, ["-x,", "--record", os.devnull]):
            with self.subTest(options):
                runs = [self.pmtop(*self.ticking(ticks, *options), env=preload)
                        for ticks in (SHORT, LONG)]
                short, long = (int(run.stderr.rpartition("allocations: ")[2]) for run in runs)
                # A buffer may grow once, for a longer number.
                self.assertLessEqual(long - short, 1)

    def test_one_read_for_each_cpu_one_sleep_and_no_open(self):
        names = ["read", "openat", "perf_event_open", "timerfd_settime"]
        events = ",".join(f"syscalls:sys_enter_{name}" for name in names)

        def fewest_calls(ticks):
            """A tick that loses its CPU between two reads makes them again."""
            return min([row["value"] for row in self.stat(
                "-e", f"{events},syscalls:sys_enter_*poll", "--", self.program(),
                *self.ticking(ticks, "-x,"), tracefs=True)] for _ in range(8))

        short, long = fewest_calls(SHORT), fewest_calls(LONG)
        each = [(more - fewer) / (LONG - SHORT) for fewer, more in zip(short, long)]
        self.assertEqual([*each[:4], sum(each[4:])],
                         [os.sysconf("SC_NPROCESSORS_ONLN"), 0, 0, 1, 1])

    def test_a_delay_between_two_reads_is_in_no_rate(self):
        cpus = os.sysconf("SC_NPROCESSORS_ONLN")
        for read in (cpus, 2 * cpus, 3 * cpus):
            delayed = self.command([
                "strace", "-o", os.devnull, "-P", "anon_inode:[perf_event]",
                "-e", f"inject=read:delay_enter=300000:when={read}", self.program(),
                "stat", "-a", "-A", "-I400", "-n3", "-e", "cpu-clock", "--format", "jsonl"])
            for row in jsonl_rows(delayed.stdout):
                self.assertAlmostEqual(row["rate"], 1000, delta=250, msg=(read, row))
