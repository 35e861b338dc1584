"""Rows by thread, name and cgroup; -t, and several cgroups."""

import os
import pathlib
import signal

from support import TestCase, jsonl_rows, one_row, total, wait_until
from support.fake import on_fake
from support.family import FamilyCase
from support.waiting import PATIENCE
from support.watching import Watching

START_UP = 600


def threads_of(pid, count):
    """In the order of their birth."""
    wait_until(lambda: len(os.listdir(f"/proc/{pid}/task")) == count)
    return sorted(map(int, os.listdir(f"/proc/{pid}/task")), key=lambda tid: (tid - pid) % 2**22)


class Rows(FamilyCase):
    def assert_faults(self, rows, wanted, **columns):
        self.assertIn(total(rows, **columns) - wanted, range(START_UP), columns)

    def replayed(self, *options):
        return jsonl_rows(self.pmtop("replay", "r", "--format=jsonl", *options).stdout)

    def counted_whole(self, *arguments):
        return self.once_exact(
            lambda: self.stat("-e", "faults", "--record=r", "--force", *arguments))


class ByTask(Rows):
    def test_threads_and_names_add_up_and_replay(self):
        rows = self.counted_whole("--per-thread", "--",
                                  *self.family("( f3000 ) ( u f5000 ) [ f9000 ] [ f7000 ]"))
        largest = self.replayed("--per-thread", "--top", 4)
        for row, faults in zip(largest, (9000, 7000, 5000, 3000), strict=True):
            self.assertRegex(row["scope"], r"^tid\d+$")
            self.assert_faults([row], faults)
        self.assertEqual(self.replayed("--per-thread"), rows)
        names = self.replayed("--per-name")
        self.assert_faults(names, 19000, scope="name", comm="family")
        self.assert_faults(names, 5000, scope="name", comm="suid-family")
        self.assertEqual({total(names), total(self.replayed())}, {total(rows)})
        self.assertIn(f"family-{largest[0]['scope'][3:]},{largest[0]['value']},",
                      self.pmtop("replay", "r", "--per-thread", "-x,").stdout)

    def test_cgroups_have_their_own_tasks(self):
        a, b = self.make_cgroup("a"), self.make_cgroup("b")
        command = [*self.within(a), *self.workload("faults", 8000)]
        command = [*self.within(b), "sh", "-c", '"$@"; exec "$0" "$0" - f4000', self.plain,
                   *command]
        rows = self.counted_whole("--per-cgroup", "--", *command)
        self.assert_faults(rows, 8000, scope=f"cgroup:/{a.name}")
        self.assert_faults(rows, 4000, scope=f"cgroup:/{b.name}")
        self.assertEqual(self.replayed("--per-cgroup"), rows)

    def test_a_process_that_moves_leaves_its_earlier_counts_behind(self):
        a, b = self.make_cgroup("a"), self.make_cgroup("b")
        rows = self.counted_whole("--per-cgroup", "--", *self.within(a),
                                  *self.family(f"f8000 s5 c{b} f4000"))
        self.assert_faults(rows, 8000, scope=f"cgroup:/{a.name}")
        self.assert_faults(rows, 4000, scope=f"cgroup:/{b.name}")

    def test_the_sum_of_intervals_keeps_both_cgroups_of_a_process(self):
        a, b = self.make_cgroup("a"), self.make_cgroup("b")
        rows = self.counted_whole("--per-cgroup", "-I20", "--summary", "--", *self.within(a),
                                  *self.family(f"f8000 s60 c{b} s60 f4000"))
        sums = [row for row in rows if row["time"] is None]
        self.assert_faults(sums, 8000, scope=f"cgroup:/{a.name}")
        self.assert_faults(sums, 4000, scope=f"cgroup:/{b.name}")

    def test_a_process_that_is_moved_while_it_runs_counts_in_its_new_cgroup(self):
        """On a quiet machine nothing takes its CPU, so no switch tells of the move."""
        cpus = sorted(os.sched_getaffinity(0))
        a, b = self.make_cgroup("a"), self.make_cgroup("b")
        worker = self.start_family(f"r g c{b} b300",
                                   [*self.within(a), "taskset", "-c", str(cpus[-1])])
        watching = Watching(self, "-p", worker.pid, "-e", "task-clock", "--per-cgroup",
                            prefix=["taskset", "-c", str(cpus[0])])
        worker.stdin.close()
        rows = watching.finish()
        left = sum(row["value"] for row in rows if row["scope"] == f"cgroup:/{a.name}")
        self.assertLess(left, total(rows, scope=f"cgroup:/{b.name}") / 20)

    def test_a_users_process_and_a_thread_are_found_in_the_cgroup_that_they_moved_to(self):
        a, b = self.make_cgroup("a"), self.make_cgroup("b")
        for target in ("user", "-t"):
            with self.subTest(target):
                worker = self.start_family("r g f4000 s200", [*self.within(a), *self.user])
                watching = Watching(self, "-e", "faults", "--per-cgroup", prefix=self.user,
                                    *(["-t", worker.pid] if target == "-t" else []))
                (b / "cgroup.procs").write_text(str(worker.pid))
                moved = f"cgroup:/{b.name}"
                watching.until(lambda rows: any(row["scope"] == moved for row in rows))
                worker.stdin.close()
                worker.wait()
                rows = watching.finish(interrupt=target == "user")
                self.assert_faults(rows, 4000, scope=moved)


class Threads(Rows):
    def test_only_the_named_threads_count_and_need_no_rights(self):
        for prefix in ([], self.user):
            worker = self.start_family("[ g f9000 ] [ g f4000 [ f20000 ] ] [ g f30000 ] r", prefix)
            _, first, second, _ = threads_of(worker.pid, 4)
            watching = Watching(self, "-t", f"{first},{second},{first}", "-e", "faults,user_time",
                                "--per-thread", prefix=prefix)
            worker.stdin.close()
            rows = watching.finish()
            self.assertEqual({row["state"] for row in rows if row["name"] == "user_time"},
                             {"unsupported"})
            rows = [row for row in rows if row["name"] == "faults"]
            self.assertEqual({row["state"] for row in rows}, {"exact"})
            self.assert_faults(rows, 9000, scope=f"tid{first}", comm="family")
            self.assert_faults(rows, 4000, scope=f"tid{second}")
            self.assert_faults(rows, 13000)

    def test_a_setuid_program_makes_the_count_partial(self):
        worker = self.start_family("r g u s1000 f9000")
        watching = Watching(self, "-t", worker.pid, "-e", "faults")
        worker.stdin.close()
        self.assertIn("partial", {row["state"] for row in watching.finish()})
        self.assertIn("setuid", watching.process.stderr.read().decode())

    def test_a_setuid_program_that_has_ended_before_pmtop_looks(self):
        for steps, state in (("u f9000", "partial"), ("x f9000", "exact"), ("f9000", "exact")):
            with self.subTest(steps):
                worker = self.start_family(f"r g {steps}")
                watching = Watching(self, "-t", worker.pid, "-e", "faults")
                watching.process.send_signal(signal.SIGSTOP)
                os.waitid(os.P_PID, watching.process.pid, os.WSTOPPED)
                worker.stdin.close()
                worker.wait(PATIENCE)
                watching.process.send_signal(signal.SIGCONT)
                self.assertEqual({row["state"] for row in watching.finish()}, {"exact", state})

    def test_the_monitor_and_a_profile_take_a_thread(self):
        worker = self.start(self.workload("load", 30))
        self.monitor("-t", worker.pid, "-e", "faults").wait_for(f"thread {worker.pid}")
        text = self.pmtop("profile", "-t", worker.pid, "-e", "faults", "--duration", 1,
                          "--format=jsonl").stdout
        self.assertIn("load", {row["module"] for row in jsonl_rows(text)})

    def test_another_users_thread_is_refused(self):
        result = self.command([*self.user, self.program(), "stat", "-t", os.getpid()], status=1)
        self.assertIn("you may not count thread", result.stderr)


class Cgroups(Rows):
    def setUp(self):
        super().setUp()
        self.a, self.b = self.make_cgroup("a"), self.make_cgroup("b")
        self.scopes = [f"cgroup:/{self.a.name}", f"cgroup:/{self.b.name}"]
        self.both = f"-G{self.a.name},{self.b}"

    def work(self, *shares):
        return ["--", "sh", "-c", "; ".join(
            f"sh -c 'echo $$ >\"{cgroup}/cgroup.procs\"; exec {self.workload('faults', n)[0]} {n}'"
            for cgroup, n in shares)]

    def make_inner(self, name):
        inner = self.a / name
        inner.mkdir()
        self.addCleanup(inner.rmdir)
        return inner

    def test_each_has_its_rows_in_every_format(self):
        rows = self.stat(self.both, "-e", "faults", "-M", "twice=2*faults", "--record=r",
                         *self.work((self.a, 3000), (self.b, 8000)))
        self.assertEqual([row["scope"] for row in rows], self.scopes * 2)
        self.assert_faults(rows[:1], 3000, state="exact")
        self.assert_faults(rows[1:2], 8000, state="exact")
        faults = rows[1]["value"]
        self.assertEqual(rows[3]["value"], 2 * faults)
        self.assertEqual(self.replayed(), rows)
        self.assertEqual(self.replayed("--per-cgroup", "--top=1"), [rows[1], rows[3]])
        for option, wanted in (
                ("--format=prometheus", f'{{event="faults",cgroup="/{self.b.name}"}} {faults}\n'),
                ("-x,", f"{faults},,faults,{self.b.name},"),
                ("-j", f'"event" : "faults", "cgroup" : "{self.b.name}"'),
                ("--format=table", self.scopes[1]), ("--format=wide", self.scopes[1])):
            self.assertIn(wanted, self.pmtop("replay", "r", option).stdout)
        self.assertIn("only the total of each",
                      self.pmtop("replay", "r", "-A", "-j", status=1).stderr)

    def test_repeats_give_the_mean_of_each(self):
        rows = self.stat(self.both, "-r3", "-e", "faults",
                         *self.work((self.a, 3000), (self.b, 8000)))
        for row, scope, faults in zip(rows, self.scopes, (3000, 8000), strict=True):
            self.assertEqual((row["scope"], row["runs"]), (scope, 3))
            self.assertAlmostEqual(row["value"], faults, delta=START_UP)

    def test_a_pattern_finds_nested_ones_and_the_outer_includes_the_inner(self):
        inner = self.make_inner("in, ner")
        rows = self.stat("-a", "--for-each-cgroup", f"^{self.a.name}", "-e", "faults", "--record=r",
                         *self.work((self.a, 3000), (inner, 8000)))
        self.assertEqual([row["scope"] for row in rows],
                         [self.scopes[0], f"{self.scopes[0]}/in, ner"])
        self.assert_faults(rows[1:], 8000)
        self.assert_faults(rows[:1], 3000 + rows[1]["value"])
        self.assertIn("/in_ ner,", self.pmtop("replay", "r", "-x,").stdout)
        self.shell_says(f"{self.program()} replay r", "lies within")

    def shell_says(self, line, wanted):
        terminal = self.terminal(["sh", "-c", f"{line}; read x"], size=(200, 30))
        terminal.wait_for(wanted)

    def test_one_cgroup_keeps_its_scope_even_with_a_comma_in_its_name(self):
        for name in (self.make_inner("x,y"), f"{self.b},/{self.b.name}/"):
            self.assertEqual(one_row(self.stat("-G", name, "-e", "cs", "true"))["scope"], "all")

    def test_one_goes_and_returns_while_the_other_counts_on(self):
        watching = Watching(self, self.both, "-e", "faults")
        self.a.rmdir()
        watching.until(lambda rows: rows[-2]["state"] == "not-counted")
        self.command([*self.within(self.b), *self.workload("faults", 8000)])
        self.a.mkdir()
        watching.until(lambda rows: rows[-2]["state"] == "exact")
        self.command([*self.within(self.a), *self.workload("faults", 3000)])
        rows = watching.finish(interrupt=True)
        self.assertEqual({row["state"] for row in rows if row["scope"] == self.scopes[1]},
                         {"exact"})
        self.assert_faults(rows, 8000, scope=self.scopes[1])
        self.assert_faults(rows, 3000, scope=self.scopes[0], state="exact")

    def test_the_monitor_has_a_row_for_each(self):
        screen = self.monitor(self.both, "-e", "faults", size=(160, 30))
        for wanted in ("2 cgroups", f"/{self.a.name}", f"/{self.b.name}"):
            screen.wait_for(wanted)

    def test_a_profile_samples_them_all(self):
        text = self.pmtop("profile", self.both, "-e", "faults", "--format=jsonl",
                          *self.work((self.a, 3000), (self.b, 8000))).stdout
        self.assertAlmostEqual(total(jsonl_rows(text)), 11000, delta=START_UP)

    def test_a_cpu_that_is_offline_leaves_no_gap(self):
        rows = self.stat(self.both, "-n3", "-I20", "-e", "cycles",
                         **on_fake(self, cpus=4, hotplug=[{"cpu": 3, "online": False, "at_ms": 0}]))
        self.assertEqual([row["state"] for row in rows[-2:]], ["exact"] * 2)

    def test_wrong_lists(self):
        for options, status, said in (
                ([f"-G{self.a},no-such"], 1, "there is no cgroup 'no-such'"),
                ([f"-G{self.a},,{self.b}"], 2, "the root cgroup is /"),
                (["--for-each-cgroup=^no-such"], 1, "no cgroup matches"),
                (["--for-each-cgroup=a["], 2, "not a regular expression"),
                ([self.both, "-A"], 2, "name one with -G"),
                ([self.both, "--per-process"], 2, "name one with -G")):
            self.assertIn(said, self.pmtop("stat", *options, "true", status=status).stderr)


class Refusals(TestCase):
    def test_targets_and_splits_that_do_not_go_together(self):
        for options, said in ((["-t1", "-p1"], "choose one"), (["-t1", "-a"], "choose one"),
                              (["-t1", "-G/"], "choose one"), (["-tx"], "-t takes thread ids"),
                              (["-G/", "--for-each-cgroup=/"], "choose one"),
                              (["--per-name", "--per-thread"], "choose one"),
                              (["--per-thread", "--format=prometheus"], "a series for every"),
                              (["--per-cgroup", "--format=prometheus"], "--for-each-cgroup")):
            self.assertIn(said, self.pmtop("stat", *options, status=2).stderr)

    def test_a_sockets_count_is_not_given_out_as_a_threads(self):
        rows = self.stat("-t", os.getpid(), "-n1", "-I20", "-e", "package_power,cycles",
                         **on_fake(self, machine="skylake"))
        self.assertEqual((rows[0]["scope"], rows[0]["state"]), ("machine", "exact"))
        result = self.pmtop("stat", "-t", os.getpid(), "-n1", "-I20", "-e", "package_power,cycles",
                            "--per-thread", "--format=jsonl", **on_fake(self, machine="skylake"))
        self.assertEqual([row["scope"] for row in jsonl_rows(result.stdout)
                          if row["name"] == "package_power"], ["unattributed"])
        self.assertIn("package_power: it is not counted for each thread", result.stderr)

    def test_an_absent_thread(self):
        self.require_counting("user")
        tid = int(pathlib.Path("/proc/sys/kernel/pid_max").read_text())
        self.assertRegex(self.pmtop("stat", "-t", tid, status=1).stderr, f"no thread {tid}")
