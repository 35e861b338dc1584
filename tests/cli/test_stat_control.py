"""-D, -i, --control and --timeout: what is counted, and that it is called exact."""

import os
import subprocess
import sys

from support import TestCase, jsonl_rows, one_row, total
from support.control import DESCRIPTORS, FIFOS, with_pipes
from support.fake import on_fake
from support.family import FamilyCase

DISABLED = ("-D", "-1", "--control", FIFOS)
ENABLE, DISABLE = (f"echo {word} >&8; read ack <&9" for word in ("enable", "disable"))
LATE_PARENT = """
import os, sys, time
child = os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:])
os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT)
for command in (b"disable", b"enable") * 4:
    os.write(8, command)
    os.read(9, 5)
    time.sleep(0.1)
os.wait()
"""


class Control(TestCase):
    def setUp(self):
        super().setUp()
        self.require_counting("user")
        self.pipes = with_pipes(self)

    def run_stat(self, *arguments, fake=False, **options):
        return self.command([*self.pipes, self.program(fake), "stat", "--format", "jsonl",
                             *arguments], **options)

    def rows(self, *arguments, **options):
        return jsonl_rows(self.run_stat(*arguments, **options).stdout)

    def test_counts_only_the_regions(self):
        for unprivileged in {False, os.geteuid() == 0
                             and self.can_count("user", unprivileged=True)}:
            rows = self.rows(*DISABLED, "-e", "faults,duration_time",
                             *self.workload("region", 4000),
                             unprivileged=unprivileged)
            row = one_row(rows, name="faults")
            seconds = one_row(rows, name="duration_time")["value"] / 1e9
            self.assertAlmostEqual(row["value"], 20000, delta=10)
            self.assertEqual((row["state"], row["coverage"]), ("exact", 1))
            self.assertAlmostEqual(row["rate"] * seconds, row["value"], delta=1)

    def test_a_rate_is_over_the_enabled_time(self):
        script = f"sleep .2; {ENABLE}; sleep .2; {DISABLE}; sleep 2"
        rows = self.rows(*DISABLED, "-a", "-e", "instructions,cycles", "-M", "ipc", "sh", "-c",
                         script,
                         **on_fake(self, cpus=2))
        self.assertAlmostEqual(one_row(rows, name="cycles")["rate"] / 4e9, 1, delta=0.25)
        self.assertAlmostEqual(one_row(rows, name="ipc")["value"], 1.5, delta=0.01)
        self.assertTrue(0.2 <= rows[0]["time"] < 2.2, rows)

    def test_short_regions_are_scaled_together(self):
        """No single region is long enough for every event to get a turn."""
        events = [f"r{code:x}" for code in range(0x100, 0x110)]
        script = f"for i in $(seq 300); do {ENABLE}; {DISABLE}; done"
        script += f"; {ENABLE}; sleep 0.001; {DISABLE}"  # the fake rotates only in a longer one
        rows = self.rows(*DISABLED, "-a", "-e", ",".join(events), "sh", "-c", script,
                         **on_fake(self, cpus=1, threads=1))
        self.assertEqual({row["state"] for row in rows} - {"not-counted"}, {"estimated"})

    def test_intervals_are_cut_at_each_switch_and_add_up(self):
        rows = self.rows(*DISABLED, "-I60000", "--summary", "--record", "run", "-e", "faults",
                         *self.workload("region", 1000))
        self.assertEqual([row["state"] for row in rows], ["not-counted", "exact"] * 6)
        self.assertEqual((rows[-1]["time"], rows[-1]["value"]),
                         (None, sum(row["value"] or 0 for row in rows[:-1])))
        self.assertEqual(jsonl_rows(self.pmtop("replay", "run", "--format", "jsonl").stdout),
                         rows[:-1])

    def test_processes_get_their_share_of_the_regions(self):
        self.require_counting("cpus")
        rows = self.once_exact(lambda: self.rows(*DISABLED, "--per-process", "-e", "faults",
                                                 *self.workload("region", 1000)))
        self.assertAlmostEqual(one_row(rows, comm="region")["value"], 5000, delta=10)
        self.assertAlmostEqual(total(rows), 5000, delta=10)

    def test_a_child_that_is_waited_for_late_is_no_gap(self):
        """Only then do its faults reach its parent's account."""
        self.write("late.py", LATE_PARENT)
        row, = self.rows("--control", FIFOS, "-e", "faults", sys.executable, "late.py",
                         *self.workload("faults", 50000))
        self.assertEqual((row["value"] > 50000, row["state"]), (True, "exact"))

    def test_each_repeat_starts_disabled(self):
        row, = self.rows("-D", "-1", "--control", DESCRIPTORS, "-r3", "-e", "faults",
                         *self.workload("region", 1000))
        self.assertEqual((round(row["value"], -2), row["runs"], row["state"]), (5000, 3, "exact"))

    def test_commands_as_programs_send_them(self):
        faults = " ".join(map(str, self.workload("faults", 3000)))
        for send in (r"printf 'enable'", r"printf 'enable\0'", r"printf 'enable\r\n'",
                     r"(printf ena; sleep .1; echo ble)"):
            script = f"echo ping >&8; read ack <&9; {faults}; {send} >&8; read ack <&9; {faults}"
            row, = self.rows(*DISABLED, "-e", "faults", "sh", "-c", script)
            self.assertAlmostEqual(row["value"], 3100, delta=200, msg=send)

    def test_a_command_that_is_not_followed_is_a_failure(self):
        result = self.run_stat(*DISABLED, "-e", "faults", "sh", "-c",
                               "echo enable faults >&8; read a <&9", status=1)
        self.assertIn("'enable faults' is not supported", result.stderr)
        self.assertIn("no 'enable' came", result.stderr)
        self.assertEqual(jsonl_rows(result.stdout)[0]["state"], "not-counted")

    def test_goes_on_when_the_sender_has_gone(self):
        row, = self.stat("--control", "fd:0", "--timeout", "100", "-e", "duration_time", "sleep",
                         "100", input="")
        self.assertGreaterEqual(row["value"], 1e8)

    def test_a_wrong_channel_runs_nothing(self):
        self.write("plain", "")
        for channel, status, said in (("commands", 2, "fifo:PATH"), ("fifo:missing", 1, "mkfifo"),
                                      ("fifo:plain", 1, "no named pipe"),
                                      ("fd:3", 2, "3<FILE"), ("fd:8,7", 2, "7>FILE"),
                                      ("fd:8,8", 2, "a pipe of their own"),
                                      ("fd:x", 2, "'x'"), ("fd:0", 1, "a pipe")):
            self.assertIn(said,
                          self.run_stat("--control", channel, "touch", "ran", status=status).stderr)
        self.assertIn("add --control", self.run_stat("-D", "-1", "touch", "ran", status=2).stderr)
        self.assertFalse((self.tmp / "ran").exists())


class Timers(TestCase):
    def test_time_starts_after_the_delay(self):
        for flags in (("--timeout", "300"), ("-I300", "-n1")):
            row, = self.stat("-D", "2000", *flags, "-a", "-e", "cycles", **on_fake(self, cpus=2))
            self.assertTrue(0.29 <= row["time"] < 2, row)
            self.assertAlmostEqual(row["value"] / row["time"] / 4e9, 1, delta=0.2)
            self.assertAlmostEqual(row["rate"] / 4e9, 1, delta=0.2)

    def test_a_command_that_ends_within_the_delay_has_no_count(self):
        self.require_counting("user")
        result = self.pmtop("stat", "-D", "100000", "-x,", "-e", "faults", "true")
        self.assertRegex(result.stdout, "^<not counted>,")
        self.assertIn("within the delay", result.stderr)

    def test_a_timeout_ends_each_run_before_the_next(self):
        self.require_counting("user")
        script = ("trap 'kill $!; sleep .2; printf e >>log; exit' TERM; "
                  "printf s >>log; sleep 100 & wait")
        row, = self.stat("--timeout", "1000", "-r2", "--post", "printf p >>log", "-e", "faults",
                         "sh", "-c", script)
        self.assertEqual(((self.tmp / "log").read_text(), row["runs"]), ("sepsep", 2))


class Families(FamilyCase):
    def count(self, user, *arguments):
        stat = [*user, self.program(), "stat", "--format", "jsonl", "-e", "faults"]
        row, = jsonl_rows(self.command([*stat, *arguments]).stdout)
        return row

    def test_no_inherit_is_exact_whatever_the_children_do(self):
        for user in ((), self.user):
            row = self.count(user, "-i", *self.family("f3000 ( f50000 ) [ f20000 ] ( u f20000 )"))
            self.assertEqual((row["value"] // 1000, row["state"]), (3, "exact"))

    def test_no_inherit_is_partial_when_the_command_itself_slips_away(self):
        self.assertEqual(self.count(self.user, "-i", *self.family("f1000 u f20000"))["state"],
                         "partial")

    def test_no_inherit_counts_the_threads_that_a_process_has(self):
        target = self.start(self.workload("on_cue", 5000), stdin=subprocess.PIPE)
        self.assertEqual(target.stdout.readline(), "ready\n")
        stat = self.start_pmtop("stat", "--format", "jsonl", "-e", "faults", "-i", "-I20",
                                "--summary", "-p", str(target.pid))
        stat.stdout.readline()
        target.communicate("\n")
        row = jsonl_rows(stat.stdout.read())[-1]
        self.assertEqual((row["value"] // 1000, row["state"]), (10, "exact"))

    def test_a_gap_counts_only_while_counting_is_enabled(self):
        # Any orphan on the machine could be the setuid program's, and would make it partial.
        alone = ["unshare", "--pid", "--fork", "--mount-proc"]
        if self.command([*alone, "true"], status=None).returncode:
            self.skipTest("no pid namespace can be made")
        prefix = [*alone, *with_pipes(self), *self.user]
        gap = " ".join(map(str, self.family("u f20000")))
        for script, state in ((f"{gap}; {ENABLE}; ls", "exact"), (f"{ENABLE}; {gap}", "partial")):
            self.assertEqual(self.count(prefix, *DISABLED, "sh", "-c", script)["state"], state,
                             script)
