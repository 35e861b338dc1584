"""Tasks that slip away are counted where the kernel allows it, or make a total partial."""

import os
import resource
import signal
import time

from support import TestCase, csv_rows, jsonl_rows, one_row, total, wait_until
from support.fake import on_fake
from support.family import ENDED, FamilyCase
from support.watching import Watching

FAULTS = 50_000
START_UP = 500


def states(rows):
    return {row["state"] for row in rows}


def known(rows, **columns):
    return total([row for row in rows if row["value"] is not None], **columns)


class Gaps(FamilyCase):
    def count(self, *arguments, user=False, **options):
        result = self.command([*(self.user if user else []), self.program(), "stat", "--format",
                               "jsonl", "-e", "faults", *arguments], **options)
        return jsonl_rows(result.stdout), result.stderr

    def watch(self, *arguments, user=False, **options):
        return Watching(self, "-e", "faults", *arguments, prefix=self.user if user else [],
                        **options)

    def assert_whole(self, rows, faults, start_up=START_UP):
        self.assertEqual(states(rows), {"exact"})
        self.assertIn(total(rows) - faults, range(start_up))

    def whole_at_last(self, count, faults):
        """On some kernels attribution loses a little now and then, and must say so. It also
        stands down while a neighbour switches very often, so the tries are spread out."""
        for tries in range(20):
            rows = count()
            if states(rows) == {"exact"}:
                break
            self.assertIn("partial", states(rows))
            time.sleep(tries / 5)
        self.assert_whole(rows, faults)


class Setuid(Gaps):
    def test_root_counts_a_setuid_command_and_a_setuid_child(self):
        for command in ([self.setuid, "-", "-", f"f{FAULTS}"], self.family(f"( u f{FAULTS} )"),
                        self.family(f"( f{FAULTS // 2} u ( f{FAULTS // 2} ) )")):
            for options in ([], ["--per-process"]):
                with self.subTest(command=command[3:], options=options):
                    self.whole_at_last(lambda: self.count(*options, "--", *command)[0], FAULTS)

    def test_root_counts_it_from_the_next_interval_where_standby_would_cost_too_much(self):
        many = ",".join(name + mode for mode in ("", ":u", ":k") for name in (
            "minor-faults", "major-faults", "alignment-faults", "emulation-faults"))
        worker = self.start_family(f"r g ( u s1000 f{FAULTS} )")
        watching = self.watch("-e", f"{many},cs,migrations,cpu-clock,task-clock,faults:u",
                              "-p", worker.pid)
        worker.stdin.close()
        rows = [row for row in watching.finish() if row["name"] == "faults"]
        self.assertIn("partial", states(rows))
        self.assertAlmostEqual(total(rows), FAULTS, delta=FAULTS / 5)
        self.assertIn("--per-process counts", watching.process.stderr.read().decode())

    def test_an_ordinary_user_is_told_of_even_the_smallest(self):
        for command in ([self.setuid, "-", "-"], self.family(f"f{FAULTS} ( u )")):
            rows, messages = self.count("--", *command, user=True)
            self.assertEqual((rows[0]["state"], rows[0]["coverage"]), ("partial", None))
            self.assertRegex(messages, "setuid.*suid-family; sudo pmtop")

    def test_the_cause_is_given_for_the_event_that_it_concerns(self):
        said = self.command([*self.user, self.program(), "stat", "-e", "duration_time,faults",
                             *self.family("u f100")]).stderr
        self.assertRegex(said, r"^pmtop: faults: the kernel takes the counters off")

    def test_intervals_are_exact_again_after_it_but_not_while_its_orphan_runs(self):
        for steps, is_exact in (("( u f1000 ) s600", True), ("( u { s500 f9000 } q ) s600", False)):
            worker = self.start_family(f"r g {steps}", self.user)
            watching = self.watch("-p", worker.pid, user=True, interval=100)
            before = watching.rows[-1]["time"]
            worker.stdin.close()
            rows = watching.finish()
            first = next(row["time"] for row in rows if row["state"] == "partial")
            self.assertGreater(first, before)
            later = [row for row in rows if row["time"] > first + 0.35]
            self.assertIn("exact" if is_exact else "partial", states(later))

    def test_the_accounts_alone_notice_it_without_the_records(self):
        def no_room_for_them():
            resource.setrlimit(resource.RLIMIT_NOFILE, (200, 200))
        worker = self.start_family(f"t60 r g ( u f{FAULTS} )", self.user)
        watching = self.watch("-p", worker.pid, user=True, preexec_fn=no_room_for_them,
                              interval=200)
        worker.stdin.close()
        self.assertIn("partial", states(watching.finish()))
        self.assertIn("the kernel's own accounts", watching.process.stderr.read().decode())


class Plain(Gaps):
    def test_a_command_that_gets_ready_late_has_no_gap(self):
        """On one CPU at real-time priority, the child runs only when pmtop waits."""
        ahead = ["chrt", "-f", "1", "taskset", "-c", min(os.sched_getaffinity(0))]
        if self.command([*ahead, "true"], status=None).returncode:
            self.skipTest("this user may not run at real-time priority")
        output = self.command([*ahead, self.program(), "stat", "--format", "jsonl", "-e", "faults",
                               "true"]).stdout
        self.assertEqual(states(jsonl_rows(output)), {"exact"})

    def test_what_perf_does_not_count_of_a_task_is_no_gap(self):
        self.write("Makefile", "all: $(shell seq 40)\n%:\n\t@cat Makefile | sort >/dev/null\n")
        populate = "import mmap; mmap.mmap(-1, 1 << 28, mmap.MAP_PRIVATE | mmap.MAP_POPULATE)"
        for command in (["true"], ["make", "-j4"], self.workload("storm", 300),
                        self.workload("switches", 2000), ["/usr/bin/python3", "-c", populate],
                        ["dd", "if=/dev/zero", "of=/dev/null", "bs=200M", "count=1"]):
            for user in (False, True):
                for options in ([], ["-I", 20]):
                    with self.subTest(command[:2], user=user, options=options):
                        rows, _ = self.count(*options, "--", *command, user=user)
                        self.assertEqual(states(rows), {"exact"})

    def test_a_child_from_before_is_no_part_of_a_process_even_when_it_is_waited_for(self):
        worker = self.start_family(f"( r g f{FAULTS} ) [ g s500 ]")
        watching = self.watch("-p", worker.pid)
        worker.stdin.close()
        self.assert_whole(watching.finish(), 0)


class Attach(Gaps):
    def attach_while_threads_are_born(self, user, **options):
        worker = self.start_family("t300 r t1200 r", self.user if user else [])
        watching = self.watch("-p", worker.pid, user=user, interval=100, **options)
        worker.stdout.readline()
        worker.stdin.close()
        return watching.finish(), watching.process.stderr.read().decode()

    def test_threads_born_meanwhile_count_once(self):
        for user in (False, True):
            with self.subTest(user=user):
                rows, messages = self.attach_while_threads_are_born(user)
                self.assertEqual(states(rows), {"exact"}, (messages, total(rows)))
                self.assertIn(total(rows) - 150_000, range(10 * 1500))

    def test_without_the_records_they_count_or_make_it_partial(self):
        def no_room_for_them():
            resource.setrlimit(resource.RLIMIT_NOFILE, (limit, limit))
        limit = 4 * 300 * os.cpu_count() - 1
        rows, messages = self.attach_while_threads_are_born(True, preexec_fn=no_room_for_them)
        self.assertLess(known(rows), 150_000 + 10 * 1500)
        if states(rows) == {"exact"}:
            self.assertGreaterEqual(total(rows), 150_000)
        else:
            self.assertRegex(messages, "faster than the counters|file descriptors")


class Cgroup(Gaps):
    def test_it_has_no_value_while_it_is_gone_and_counts_again_when_it_is_back(self):
        cgroup = self.make_cgroup()
        watching = self.watch("-G", cgroup)
        for _ in range(2):
            cgroup.rmdir()
            watching.until(lambda rows: rows[-1]["state"] == "not-counted")
            self.assertIsNone(watching.rows[-1]["value"])
            cgroup.mkdir()
            watching.until(lambda rows: rows[-1]["state"] == "exact")
            self.command([*self.within(cgroup), *self.workload("faults", FAULTS)])
        self.assertIn(known(watching.finish(interrupt=True)) - 2 * FAULTS, range(START_UP))
        self.assertIn("the cgroup was removed", watching.process.stderr.read().decode())

    def test_a_restart_within_one_total_is_counted_and_partial(self):
        cgroup = self.make_cgroup()
        work = " ".join(self.workload("faults", FAULTS))
        rows, _ = self.count("-G", cgroup, "--", "sh", "-c", f"rmdir {cgroup}; mkdir {cgroup}; "
                             f"sleep 1; echo $$ >{cgroup}/cgroup.procs; exec {work}")
        self.assertEqual((rows[0]["state"], rows[0]["coverage"]), ("partial", None))
        self.assertIn(rows[0]["value"] - FAULTS, range(START_UP))


class LostRecords(Gaps):
    def test_rows_are_partial_and_the_total_stays_whole(self):
        ping_pong = ("import os\nr, w = os.pipe(); s, x = os.pipe()\n"
                     "if not os.fork(): r, x = s, w\n"
                     "for _ in range(30000): os.write(x, b'.'); os.read(r, 1)")
        for target in ("-a", "-p"):
            with self.subTest(target):
                worker = self.start_family(f"r g f{FAULTS} r s100", ["taskset", "-c", "0"])
                watching = self.watch("--per-process", *(["-a"] if target == "-a" else
                                                         ["-p", worker.pid]))
                watching.process.send_signal(signal.SIGSTOP)
                self.command(["taskset", "-c", "0", "python3", "-c", ping_pong])
                worker.stdin.close()
                worker.wait()
                watching.process.send_signal(signal.SIGCONT)
                watching.until(lambda rows: known(rows, scope="unattributed") >= FAULTS)
                rows = watching.finish(interrupt=target == "-a")
                lost = max((row for row in rows if row["scope"] == "unattributed"),
                           key=lambda row: row["value"])
                tasks = [row for row in rows
                         if row["time"] == lost["time"] and row["scope"].startswith("pid")]
                self.assertLessEqual(states(tasks), {"partial"})
                if target == "-a":
                    self.assertTrue(tasks)
                else:
                    self.assertIn(total(rows) - FAULTS, range(START_UP))
                self.assertIn("some counts have no owner", watching.process.stderr.read().decode())


class OwnProcesses(Gaps):
    def test_a_short_one_that_another_user_starts_makes_the_total_partial(self):
        watching = self.watch(user=True, interval=300)
        begin = len(watching.rows)
        self.command([*self.user, *self.workload("faults", 2000)])
        watching.until(lambda rows: "partial" in states(rows[begin:]))
        self.assertIsNone(watching.rows[-1]["coverage"])
        watching.finish(interrupt=True)
        self.assertIn("another user's process starts", watching.process.stderr.read().decode())

    def test_each_thread_has_a_row_also_one_that_is_born_later(self):
        worker = self.start_family("t4 r s700 t4 r g", self.user)
        terminal = self.opened(self.terminal([*self.user, self.program(), "-I50", "-e", "faults"],
                                             size=(100, 40)))
        terminal.keys("4", "a", "a", "t")
        worker.stdout.readline()
        terminal.wait_for(lambda screen: screen.count("worker") == 8)
        worker.stdin.close()

        def workers(screen):
            return [int(line.split("worker")[0].split()[-1].lstrip("~≥>")) for line in
                    screen.splitlines() if "worker" in line]
        terminal.wait_for(lambda screen: [100 <= count < 110 for count in workers(screen)]
                          == [True] * 8)


class Orphans(Gaps):
    def test_they_stay_the_targets_when_the_view_and_the_selection_change(self):
        steps = f"{{ r g f{FAULTS} }}"
        for user, target in ((False, "command"), (False, "-p"), (True, "command"), (True, "-p")):
            with self.subTest(user=user, target=target):
                prefix = self.user if user else []
                gate, recording = self.tmp / f"gate{user}{target}", f"rec{user}{target}"
                os.mkfifo(gate, 0o666)
                gate.chmod(0o666)
                held = os.open(gate, os.O_RDWR)
                script = ["sh", "-c", f'read go <{gate}; exec "$@" <{gate} >{gate}.out', "sh",
                          *self.family(steps)]
                what = (["--", *script] if target == "command" else
                        ["-p", self.start([*prefix, *script]).pid])
                terminal = self.opened(self.terminal([*prefix, self.program(), "-I50", "-e",
                                                      "faults", "--record", recording, *what]))
                wait_until(lambda: (self.tmp / recording).read_text().count("\n") > 3)
                os.write(held, b"go\n")
                ready = gate.with_name(gate.name + ".out")
                wait_until(lambda: ready.exists() and ready.read_text())
                self.answer(terminal, "e", "minor-faults")
                terminal.keys("4")
                terminal.wait_for("unattributed")
                wait_until(lambda: "minor-faults" in self.replayed(recording, text=True))
                os.close(held)
                terminal.wait_for(ENDED)
                self.quit(terminal)
                rows = self.replayed(recording)
                for name in ("faults", "minor-faults"):
                    named = [row for row in rows if row["name"] == name and row["value"]]
                    self.assertEqual(states(named), {"exact"})
                    self.assertIn(sum(int(row["value"]) for row in named) - FAULTS,
                                  range(START_UP))

    def replayed(self, recording, text=False):
        output = self.pmtop("replay", "--format", "csv", recording).stdout
        if text:
            return "".join(line for line in output.splitlines() if "exact" in line)
        return csv_rows(output)


class Share(TestCase):
    def test_a_cpu_that_goes_offline_tells_how_much_of_the_interval_it_counted(self):
        options = on_fake(self, cpus=2, hotplug=[{"cpu": 1, "online": False, "at_ms": 1000}])
        rows = self.stat("-A", "-e", "faults", "-I", 2000, "-n1", **options)
        whole, part = (one_row(rows, scope=scope) for scope in ("cpu0", "cpu1"))
        self.assertEqual((whole["state"], part["state"]), ("exact", "partial"))
        self.assertAlmostEqual(part["coverage"], part["value"] / whole["value"], delta=0.03)
