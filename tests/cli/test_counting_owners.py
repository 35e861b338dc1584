"""Attribution to processes, for real."""

import collections
import os
import pathlib
import pwd
import shutil
import subprocess
import sys

from support import TestCase, csv_rows, jsonl_rows, one_row, total, wait_until

COUNTS = {"one": 1000, "two": 2000, "three": 3000, "four": 4000, "five": 5000}
START_UP = 300


class Owners(TestCase):
    def setUp(self):
        super().setUp()
        self.require_counting("cpus")

    def five(self):
        for name in COUNTS:
            shutil.copy(self.built("tests/workloads/faults"), self.tmp / f"job-{name}")
        return ["sh", "-c", "".join(f"./job-{name} {n} & " for name, n in COUNTS.items()) + "wait"]

    def check_row(self, rows, count, **columns):
        """Some kernels write no sample for certain tasks. Then a row may be partial, and what it
        lacks is unattributed."""
        own = [row for row in rows if columns.items() <= row.items()]
        if {row["state"] for row in own} == {"exact"}:
            self.assertIn(total(own) - count, range(START_UP), columns)
        else:
            self.assertIn("partial", {row["state"] for row in rows}, columns)
            self.assertLess(total(own), count + START_UP, columns)
            self.assertGreaterEqual(total(own) + total(rows, scope="unattributed"), count, columns)

    def check_five(self, rows):
        for name, count in COUNTS.items():
            self.check_row(rows, count, comm=f"job-{name}")

    def without_losses(self, *arguments):
        rows = self.stat("--per-process", "-e", "faults", *arguments)
        return rows if {row["state"] for row in rows} == {"exact"} else None

    def test_five_short_lived_processes_get_their_own_counts(self):
        rows = self.stat("-a", "--per-process", "-e", "faults", "--", *self.five())
        self.check_five(rows)
        one_row(rows, scope="unattributed")

    def test_a_commands_own_processes_and_no_others(self):
        self.start(self.workload("load"))
        rows = wait_until(lambda: self.without_losses("--", *self.five()))
        self.check_five(rows)
        self.assertEqual({row["comm"] for row in rows if row["value"]},
                         {"sh", *(f"job-{name}" for name in COUNTS)})

    def test_a_process_that_runs_through_intervals_loses_nothing(self):
        shutil.copy(self.built("tests/workloads/faults"), self.tmp / "job-long")
        rows = self.stat("-a", "--per-process", "-I", 10, "-e", "faults", "--",
                         "./job-long", 100_000)
        scope = next(row["scope"] for row in rows if row["comm"] == "job-long")
        self.check_row(rows, 100_000, scope=scope)

    def test_children_that_are_reaped_at_once_keep_their_counts_and_their_parents_name(self):
        shutil.copy(self.built("tests/workloads/storm"), self.tmp / "job-storm")
        rows = wait_until(lambda: self.without_losses("-a", "--", "./job-storm", 500))
        enough = collections.Counter(row["value"] >= 10 for row in rows
                                     if row["comm"] == "job-storm")
        self.assertEqual(enough, {True: 501})

    def test_two_processes_that_had_one_pid_keep_their_own_counts_in_a_replay_too(self):
        own_pids = ["unshare", "--pid", "--fork", "--mount-proc"]
        if subprocess.run([*own_pids, "true"], check=False).returncode:
            self.skipTest("no pid namespace can be made")
        self.five()
        script = "".join(f"echo 499 >/proc/sys/kernel/ns_last_pid; ./job-{name} {COUNTS[name]}; "
                         for name in ("one", "five"))
        self.command([*own_pids, self.program(), "stat", "--per-process", "-e", "faults",
                      "--format", "csv", "-o", "live", "--record", "run", "--",
                      "sh", "-c", script + "true"])
        replayed = self.pmtop("replay", "run", "--per-process", "--format", "csv").stdout
        for text in (self.tmp / "live").read_text(), replayed:
            rows = csv_rows(text)
            for name in "one", "five":
                one_row(rows, scope="pid500", comm=f"job-{name}")
                self.check_row(rows, COUNTS[name], comm=f"job-{name}")

    def test_command_lines_leave_the_screen_only_when_asked_for(self):
        secret = '=pass"word,\n\x1b[2J'
        process = self.start([sys.executable, "-c", "while True: pass", secret])
        wait_until(lambda: "word" in pathlib.Path(f"/proc/{process.pid}/cmdline").read_text())
        options = ["--per-process", "-p", process.pid, "-e", "cs", "-I", 100, "-n", 3]
        self.assertNotIn("word", str(self.stat(*options, "--record", "plain")))
        self.assertNotIn("word", (self.tmp / "plain").read_text())
        self.stat(*options, "--command-lines", "--record", "full")
        replay = ["replay", "full", "--per-process", "--format"]
        self.assertNotIn("word", self.pmtop(*replay, "jsonl").stdout)
        wanted = pwd.getpwuid(os.geteuid()).pw_name, " ".join(process.args)
        for rows in (self.stat(*options, "--command-lines"),
                     jsonl_rows(self.pmtop(*replay, "jsonl", "--command-lines").stdout)):
            self.assertEqual({(row["user"], row["command"]) for row in rows
                              if row["scope"] == f"pid{process.pid}"}, {wanted})
        rows = csv_rows(self.pmtop(*replay, "csv", "--command-lines").stdout)
        self.assertTrue(any('pass"word,' in row["command"] for row in rows))
        self.assertIn("--per-process", self.pmtop("stat", "--command-lines", status=2).stderr)

    def test_the_rows_of_a_clock_add_up_to_the_time_of_the_cpu(self):
        rows = self.stat("-C", 0, "--per-process", "-e", "cpu-clock", "-I", 200, "-n", 2)
        first, second = sorted({row["time"] for row in rows})
        self.assertAlmostEqual(total(rows, time=second), 1000 * (second - first), delta=20)
        is_whole = all(row["state"] == "exact" for row in rows if row["time"] == second)
        self.assertEqual(total(rows, time=second, scope="unattributed") > 0,
                         not (is_whole and any(row["scope"] == "idle" for row in rows)))
