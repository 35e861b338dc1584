"""What an ordinary user gets at paranoid level 2."""

import os
import shutil
import subprocess

from support import TestCase, jsonl_rows, one_row
from support.watching import Watching

FAULTS = 20_000


class OrdinaryUser(TestCase):
    def setUp(self):
        super().setUp()
        self.require_counting("user", unprivileged=True)
        if self.can_count("kernel", unprivileged=True):
            self.skipTest("an ordinary user may count kernel mode here")

    def test_a_command_counts_in_user_mode_and_what_would_read_0_says_why(self):
        result = self.pmtop("stat", "--format", "jsonl", "-e", "faults,cs,task-clock", "--",
                            *self.workload("faults", FAULTS), unprivileged=True)
        faults, switches, clock = jsonl_rows(result.stdout)
        self.assertAlmostEqual(faults["value"], FAULTS, delta=500)
        self.assertEqual((faults["mode"], clock["mode"]), ("user", "all"))
        self.assertEqual((switches["value"], switches["state"]), (None, "no-permission"))
        self.assertIn("sysctl kernel.perf_event_paranoid", result.stderr)

    def test_all_cpus_are_refused_and_not_narrowed(self):
        result = self.pmtop("stat", "-a", "-n1", "-e", "faults", status=1, unprivileged=True)
        self.assertRegex(result.stderr, "perf_event_paranoid is 2(.|\n)*sysctl")

    def test_another_users_process_is_refused(self):
        if os.geteuid() != 0:
            self.skipTest("needs root, to be another user")
        result = self.pmtop("stat", "-p", os.getpid(), "-e", "faults", status=1, unprivileged=True)
        self.assertIn("another user", result.stderr)

    def test_without_a_target_the_scope_is_the_user(self):
        row = one_row(self.stat("-n1", "-I10", "-e", "faults", unprivileged=True))
        self.assertEqual((row["scope"], row["mode"]), ("user", "user"))

    def test_new_processes_are_picked_up_and_nothing_counts_twice(self):
        watching = Watching(self, "--per-process", "-e", "faults,task-clock", unprivileged=True)
        program = shutil.copy(self.built("tests/workloads/on_cue"), self.tmp / "newcomer")
        worker = self.start([program, FAULTS], stdin=subprocess.PIPE, unprivileged=True)
        self.assertEqual(worker.stdout.readline(), "ready\n")
        watching.until(lambda rows: any(row["comm"] == "newcomer" for row in rows))
        worker.communicate("go\n")
        self.check_total(watching, {"newcomer"}, 4 * FAULTS)

    def test_processes_that_live_for_a_moment_are_in_their_parents_row(self):
        program = shutil.copy(shutil.which("sh"), self.tmp / "parent")
        shutil.copy(self.built("tests/workloads/faults"), self.tmp / "brief")
        shell = self.start([program, "-c", "echo; read cue; ./brief 5000; ./brief 5000; :"],
                           stdin=subprocess.PIPE, unprivileged=True)
        shell.stdout.readline()
        watching = Watching(self, "--per-process", "-e", "faults", interval=200, unprivileged=True)
        shell.communicate("go\n")
        self.check_total(watching, {"parent", "brief"}, 10_000)

    def check_total(self, watching, names, expected):
        def faults(rows):
            return sum(row["value"] or 0 for row in rows
                       if row["comm"] in names and row["name"] == "faults")
        watching.until(lambda rows: faults(rows) >= 0.98 * expected)
        self.assertLess(faults(watching.finish(interrupt=True)), expected + 1000)
