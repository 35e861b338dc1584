"""Counting for real: CPUs, commands, processes, cgroups and limits."""

import os
import pathlib
import re
import resource
import signal
import subprocess

from support import TestCase, jsonl_rows, one_row, total, wait_until
from support.family import cgroup_root
from support.watching import Watching

FAULTS = 20_000
START_UP = 500
CPU = max(os.sched_getaffinity(0))


def state_of(pid):
    return pathlib.Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]


class Commands(TestCase):
    def setUp(self):
        super().setUp()
        self.require_counting("kernel")

    def test_faults_agree_with_perf(self):
        self.require_program("perf")
        work = self.workload("faults", FAULTS)
        # perf mounts tracefs where it finds none, so it gets a namespace of its own.
        private = {"tracefs": True} if os.geteuid() == 0 else {}
        theirs = self.command(["perf", "stat", "-x,", "-e", "faults", *work], **private).stderr
        ours = one_row(self.stat("-e", "faults", "--", *work))
        self.assertAlmostEqual(ours["value"], int(theirs.split(",")[0]), delta=20)
        self.assertEqual((ours["state"], ours["coverage"], ours["mode"]), ("exact", 1, "all"))

    def test_faults_land_on_the_cpu_that_took_them_and_are_not_scaled(self):
        rows = self.stat("-A", "-e", "faults", "--", *self.workload("faults", FAULTS, cpu=CPU))
        self.assertGreaterEqual(one_row(rows, scope=f"cpu{CPU}")["value"], FAULTS)
        self.assertLess(total(rows), FAULTS + START_UP)
        self.assertEqual({row["state"] for row in rows}, {"exact"})

    def test_counting_starts_at_the_exec(self):
        rows = self.stat("-e", "syscalls:sys_enter_execve,syscalls:sys_exit_execve", "--",
                         *self.workload("faults", 0), tracefs=True)
        self.assertEqual([row["value"] for row in rows], [0, 1])

    def test_no_count_is_lost_while_it_forks_rapidly(self):
        work = self.workload("storm", 1500)
        whole = total(self.stat("-e", "faults,cs", "--", *work), name="faults")
        rows = self.stat("-e", "faults,cs", "-I", 10, "--", *work)
        pieces = sum(row["value"] or 0 for row in rows if row["name"] == "faults")
        self.assertAlmostEqual(pieces, whole, delta=whole / 10)

    def test_statuses(self):
        for command, status in ((["no-such-command"], 127), ([self.write("text", "")], 126),
                                (["sh", "-c", "exit 7"], 7), (["sh", "-c", "kill -9 $$"], 137)):
            with self.subTest(command):
                self.pmtop("stat", "-e", "faults", "--", *command, status=status)

    def test_it_gets_the_limits_signals_and_descriptors_that_pmtop_got(self):
        def arrange():
            resource.setrlimit(resource.RLIMIT_NOFILE, (100, 200))
            signal.signal(signal.SIGHUP, signal.SIG_IGN)
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
        for probe in (["grep", "-hE", "Sig(Blk|Ign)|open files", "/proc/self/status",
                       "/proc/self/limits"], ["ls", "/proc/self/fd"]):
            self.assertEqual(
                self.pmtop("stat", "-e", "faults", "-o", "rows", *probe, preexec_fn=arrange).stdout,
                self.command(probe, preexec_fn=arrange).stdout)


class Cpus(TestCase):
    def setUp(self):
        super().setUp()
        self.require_counting("cpus")

    def test_a_pinned_workload_shows_on_its_cpu(self):
        rows = self.stat("-C", CPU, "-A", "-e", "faults", "--",
                         *self.workload("faults", FAULTS, cpu=CPU))
        self.assertEqual(one_row(rows)["scope"], f"cpu{CPU}")
        self.assertGreaterEqual(one_row(rows)["value"], FAULTS)

    def test_members_of_different_pmus_all_count(self):
        rows = self.stat("-a", "-e", "cs,cpu-clock,task-clock,sched:sched_switch", "--",
                         *self.workload("switches", 100), tracefs=True)
        self.assertEqual([row["name"] for row in rows if not row["value"] > 0], [])

    def test_an_absent_cpu(self):
        result = self.pmtop("stat", "-C", "8000", "-n1", "-e", "cs", status=2)
        self.assertRegex(result.stderr, "no CPU 8000; this machine has CPUs 0")

    def test_a_stop_makes_one_long_interval(self):
        watching = Watching(self, "-C", CPU, "-e", "cpu-clock")
        watching.process.send_signal(signal.SIGSTOP)
        wait_until(lambda: state_of(watching.process.pid) == "T")
        self.stat("-e", "cs", "-I", 100, "-n", 2)
        watching.process.send_signal(signal.SIGCONT)
        watching.until(lambda rows: any(row["value"] > 190 for row in rows[:-3]))
        at = next(index for index, row in enumerate(watching.rows) if row["value"] > 190)
        self.assertEqual({row["state"] for row in watching.rows}, {"exact"})
        self.assertGreater(watching.rows[at + 3]["time"] - watching.rows[at]["time"], 0.04)

    def limited(self, *limits):
        names = "cs faults minor-faults major-faults migrations cpu-clock task-clock".split()
        events = ",".join(name + mode for name in names for mode in ("", ":k"))
        return self.pmtop("stat", "--format", "jsonl", "-n1", "-I10", "-e", events, status=None,
                          preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, limits))

    def test_the_soft_descriptor_limit_is_raised(self):
        rows = jsonl_rows(self.limited(16, resource.getrlimit(resource.RLIMIT_NOFILE)[1]).stdout)
        self.assertEqual({row["state"] for row in rows}, {"exact"})

    def test_past_the_hard_limit_it_says_how_many_are_needed(self):
        result = self.limited(16, 16)
        needed = int(re.search(r"(\d+) file descriptors are needed", result.stderr)[1])
        self.assertNotEqual({row["state"] for row in jsonl_rows(result.stdout)}, {"exact"})
        rows = jsonl_rows(self.limited(needed, needed).stdout)
        self.assertEqual({row["state"] for row in rows}, {"exact"})

    def test_nothing_is_left_holding_its_output(self):
        """The output ends, and the helper that closes tracepoints holds only those."""
        tag = f"helper-{os.getpid()}"
        self.pmtop("stat", "-n1", "-I10", "-o", tag, "-e", "sched:sched_process_*", tracefs=True)
        for cmdline in pathlib.Path("/proc").glob("[0-9]*/cmdline"):
            try:
                held = tag.encode() in cmdline.read_bytes() and list(cmdline.parent.glob("fd/*"))
                for fd in held or []:
                    self.assertEqual(os.readlink(fd), "anon_inode:[perf_event]")
            except (FileNotFoundError, ProcessLookupError, PermissionError):
                pass
        self.assertIn("sched_process_fork", (self.tmp / tag).read_text())


class Processes(TestCase):
    def setUp(self):
        super().setUp()
        self.require_counting("kernel")

    def waiting_worker(self):
        worker = self.start(self.workload("on_cue", FAULTS), stdin=subprocess.PIPE)
        self.assertEqual(worker.stdout.readline(), "ready\n")
        return worker

    def test_old_and_new_threads_and_children_count_once_until_the_last_target_ends(self):
        first, second = self.waiting_worker(), self.waiting_worker()
        thread = max(map(int, os.listdir(f"/proc/{first.pid}/task")))
        watching = Watching(self, "-e", "faults", "-p", f"{first.pid},{second.pid},{thread}")
        first.communicate("go\n")
        watching.until(lambda rows: total(rows) >= 4 * FAULTS)
        second.communicate("go\n")
        self.assertAlmostEqual(total(watching.finish()), 8 * FAULTS + START_UP, delta=START_UP)
        self.assertEqual(watching.process.returncode, 0)

    def test_a_sleeper_reads_a_true_zero(self):
        worker = self.waiting_worker()
        threads = os.listdir(f"/proc/{worker.pid}/task")
        wait_until(lambda: set(map(state_of, threads)) == {"S"})
        row = one_row(self.stat("-e", "faults", "-p", worker.pid, "-n1", "-I10"))
        self.assertEqual((row["value"], row["state"]), (0, "exact"))

    def test_a_process_that_is_absent_or_has_ended(self):
        self.assertIn("no process 4194303",
                      self.pmtop("stat", "-e", "faults", "-p", 4194303, status=1).stderr)
        zombie = self.start(["true"])
        wait_until(lambda: state_of(zombie.pid) == "Z")
        self.assertIn("has already ended",
                      self.pmtop("stat", "-e", "faults", "-p", zombie.pid, status=1).stderr)


class Cgroups(TestCase):
    def setUp(self):
        super().setUp()
        self.require_counting("cpus")
        if not cgroup_root():
            self.skipTest("cannot make a cgroup here")
        self.cgroup = cgroup_root() / self.scratch.name
        self.cgroup.mkdir()
        self.addCleanup(self.cgroup.rmdir)
        work = " ".join(self.workload("faults", FAULTS))
        self.script = f"{work}; echo $$ >{self.cgroup}/cgroup.procs; exec {work}"

    def test_only_what_runs_inside_is_counted(self):
        for name in (self.cgroup.name, f"/{self.cgroup.name}", self.cgroup):
            with self.subTest(name):
                rows = self.stat("-G", name, "-e", "faults", "--", "sh", "-c", self.script)
                self.assertAlmostEqual(total(rows), FAULTS + START_UP / 2, delta=START_UP / 2)

    def test_its_processes_are_told_apart(self):
        rows = self.once_exact(lambda: self.stat("-G", self.cgroup, "--per-process", "-e", "faults",
                                                 "--", "sh", "-c", self.script))
        self.assertAlmostEqual(total(rows, comm="faults"), FAULTS, delta=START_UP)

    def test_an_absent_cgroup_and_a_folder_that_is_none(self):
        for name, message in (("no-such", "there is no cgroup 'no-such' under /"),
                              (self.tmp, "not in the cgroup hierarchy")):
            self.assertIn(message, self.pmtop("stat", "-G", name, "-e", "cs", status=1).stderr)


class Hardware(TestCase):
    LOOP = 1_000_000_000

    def setUp(self):
        super().setUp()
        self.require_counting("hardware")

    def test_a_loop_reads_its_instructions(self):
        rows = self.stat("-e", "instructions:u", "--", *self.workload("spin", self.LOOP))
        self.assertAlmostEqual(total(rows), self.LOOP, delta=self.LOOP / 1000)

    def test_more_events_than_counters_all_get_a_turn(self):
        names = ("instructions", "cycles", "branches", "branch-misses")
        events = [name + mode for name in names for mode in (":u", ":k", "")]
        rows = self.stat("-e", ",".join(events), "--", *self.workload("spin", 4 * self.LOOP))
        self.assertNotIn("not-counted", {row["state"] for row in rows})
        self.assertAlmostEqual(total(rows, name="instructions:u"), 4 * self.LOOP,
                               delta=self.LOOP / 2)
