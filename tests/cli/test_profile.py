"""pmtop profile on the real kernel: shares, stacks, gaps, targets and formats."""

import os
import platform
import resource
import signal
import subprocess
import time

from support import TestCase, csv_rows, wait_until
from support.fake import on_fake
from support.profiles import MAIN_THROUGH_QSORT, ProfileCase, by_function, share_of_samples


class Shares(ProfileCase):
    def test_faults_split_as_they_were_made(self):
        for unprivileged in (False, True):
            with self.subTest(unprivileged=unprivileged):
                self.require_counting("user", unprivileged)
                rows, _ = self.profile("-e", "faults", "--", *self.hot("faults", 30),
                                       unprivileged=unprivileged)
                self.assertEqual(list(rows)[:2], ["many_faults", "few_faults"])
                for name, share in (("many_faults", 0.8), ("few_faults", 0.2)):
                    self.assertLess(rows[name]["error"], 0.04)
                    self.assertAlmostEqual(rows[name]["self"], share, delta=rows[name]["error"])
                self.assertEqual(rows["many_faults"]["module"], "hot")
                self.assertAlmostEqual(sum(row["value"] for row in rows.values()), 30000, delta=200)

    def test_a_short_loop_does_not_fall_into_step_with_the_period(self):
        """Some 4,500 faults a second, in rounds of five."""
        process = self.start(self.hot("paced", 0))
        wait_until(lambda: int(open(f"/proc/{process.pid}/stat").read().split()[9]) > 500)
        rows, _ = self.profile("-e", "faults", "-p", process.pid, "--duration", "1")
        self.assertAlmostEqual(share_of_samples(rows, "many_faults"), 0.8, delta=0.1)

    def test_the_error_covers_children_that_are_all_sampled_at_one_place(self):
        """Every fault of one child fits in the ring, however late that is read."""
        whole, said = self.profile("-e", "faults", "--period", 1, "--", *self.hot("kids", 1))
        self.assertEqual([whole[name]["value"] for name in ("many_faults", "few_faults")], [32, 8])
        self.assertEqual((whole["many_faults"]["error"], "short threads" in said), (0, False))
        rows, said = self.profile("-e", "faults", "--", *self.hot("kids", 300))
        counted = sum(row["value"] for row in rows.values())
        self.assertAlmostEqual(rows["many_faults"]["self"], 300 * 32 / counted,
                               delta=rows["many_faults"]["error"])
        self.assertIn("short threads", said)

    def test_a_process_whose_first_thread_has_exited_has_names(self):
        process = self.start(self.hot("headless", 0))
        wait_until(lambda: "(hot) Z" in open(f"/proc/{process.pid}/stat").read())
        rows, _ = self.profile("-e", "cpu-clock", "-p", process.pid, "--duration", "0.3")
        self.assertEqual(next(name for name in rows if name[0] != "["), "spin_here")
        self.assertNotIn("[unknown]", rows)

    def test_the_error_is_that_of_so_many_samples(self):
        rows, _ = self.profile("-e", "faults", "--", *self.hot("faults", 30))
        samples, share = sum(row["samples"] for row in rows.values()), rows["many_faults"]["self"]
        self.assertAlmostEqual(rows["many_faults"]["error"],
                               1.96 * (share * (1 - share) / samples) ** 0.5, delta=0.001)

    def test_a_long_rare_sleep_tops_the_waits_and_not_the_switches(self):
        self.require_counting("kernel")
        waits, _ = self.profile("--off-cpu", "--", *self.hot("waits", 3))
        self.assertEqual(next(name for name in waits if name != "[preempted]"), "sleeps_long")
        self.assertEqual((waits["sleeps_long"]["samples"], waits["sleeps_long"]["unit"]),
                         (3, "msec"))
        self.assertGreaterEqual(waits["sleeps_long"]["value"], 590)
        switches, _ = self.profile("-e", "cs", "--", *self.hot("waits", 1))
        self.assertGreater(switches["naps_often"]["self"], switches["sleeps_long"]["self"])

    def test_a_wait_that_has_not_ended_counts(self):
        self.require_counting("kernel")
        rows, _ = self.profile("--off-cpu", "--duration", "0.5", "--", "sleep", "60")
        self.assertGreater(sum(row["value"] for row in rows.values()), 400)

    def test_a_thread_that_waits_from_before_the_start_has_a_row(self):
        self.require_counting("kernel")
        sleeper = self.start(["sleep", "60"])
        wait_until(lambda: "(sleep) S" in open(f"/proc/{sleeper.pid}/stat").read())
        rows, said = self.profile("--off-cpu", "--duration", "0.2", "-p", sleeper.pid)
        self.assertEqual(list(rows), ["[unsampled]"])
        self.assertIn("already waiting", said)

    def test_a_tracepoint_is_charged_to_the_function_that_calls(self):
        self.require_counting("kernel")
        rows, _ = self.profile("-e", "raw_syscalls:sys_enter", "--", *self.hot("waits", 1),
                               tracefs=True)
        self.assertEqual([(rows[name]["value"], rows[name]["error"])
                          for name in ("naps_often", "sleeps_long")], [(10, 0), (1, 0)])

    def test_so_is_that_of_one_system_call_whose_samples_are_of_user_mode(self):
        self.require_counting("kernel")
        rows, _ = self.profile("-e", "syscalls:sys_enter_clock_nanosleep", "--",
                               *self.hot("waits", 1), tracefs=True)
        self.assertEqual([rows[name]["value"] for name in ("naps_often", "sleeps_long")], [10, 1])

    def test_a_tracepoint_that_counts_an_amount_adds_it_up(self):
        self.require_counting("kernel")
        rows, _ = self.profile("-e", "sched:sched_stat_runtime", "--", *self.hot("spin", 100),
                               tracefs=True)
        self.assertAlmostEqual(rows["main"]["total"] * sum(row["value"] for row in rows.values()),
                               100e6, delta=30e6)

    def test_a_period_can_be_given(self):
        rows, _ = self.profile("-e", "faults", "--period", 101, "--", *self.hot("faults", 10))
        self.assertEqual(rows["many_faults"]["value"], 101 * rows["many_faults"]["samples"])


class Gaps(ProfileCase):
    def test_kernel_time_that_a_user_cannot_sample_has_a_row(self):
        self.require_counting("user", unprivileged=True)
        if self.can_count("kernel", unprivileged=True):
            self.skipTest("an ordinary user may sample the kernel here")
        rows, said = self.profile("-e", "cpu-clock", "--", *self.hot("kernel", 150),
                                  unprivileged=True)
        self.assertGreater(rows["[kernel]"]["self"], 0.8)
        self.assertGreater(rows["[kernel]"]["value"], 120)
        self.assertIn("sudo", said)

    def test_threads_too_short_for_a_sample_are_not_called_kernel_time(self):
        """The 200 threads use 100 ms. How many get a sample depends on who follows whom."""
        self.require_counting("user", unprivileged=True)
        pmtop = self.start_pmtop("profile", "-e", "cpu-clock", "--format", "jsonl", "-o", "rows",
                                 "--", *self.hot("threads", 200), unprivileged=True)
        self.assertEqual(pmtop.stdout.readline(), "spun\n")
        pmtop.terminate()
        pmtop.wait(60)
        rows = by_function((self.tmp / "rows").read_text())
        self.assertLess(rows.get("[kernel]", {"self": 0})["self"], 0.25)
        self.assertGreaterEqual(sum(row["value"] for row in rows.values()), 100)

    def test_a_run_shorter_than_the_period_is_not_called_kernel_time(self):
        self.require_counting("user", unprivileged=True)
        rows, _ = self.profile("-e", "cpu-clock", "--period", 10**10, "--", *self.hot("spin", 100),
                               unprivileged=True)
        self.assertEqual(list(rows), ["[unsampled]"])
        self.assertGreaterEqual(rows["[unsampled]"]["value"], 95)

    def test_a_users_waits_have_their_time_and_say_why_no_stack(self):
        self.require_counting("user", unprivileged=True)
        if self.can_count("kernel", unprivileged=True):
            self.skipTest("an ordinary user may sample the kernel here")
        rows, said = self.profile("--off-cpu", "--", *self.hot("waits", 1), unprivileged=True)
        self.assertGreaterEqual(rows["[kernel]"]["value"], 195)
        self.assertIn("may not sample", said)

    def test_the_kernels_functions_have_names(self):
        self.require_counting("kernel")
        if not int(open("/proc/kallsyms").readlines()[-1].split()[0], 16):
            self.skipTest("the kernel hides its addresses")
        self.assertRegex(self.heaviest("-e", "cpu-clock", "--", *self.hot("kernel", 100)),
                         r";run_kernel;.*;vfs_read;")

    def test_lost_samples_have_a_row_and_the_total_holds(self):
        """pmtop is stopped while the faults overflow the ring of one CPU."""
        pin = f"taskset -c {min(os.sched_getaffinity(0))}"
        stop = "kill -STOP $PPID; while read -r _ _ s _ </proc/$PPID/stat; [ $s != T ]; do :; done"
        process = self.start_pmtop(
            "profile", "-e", "faults", "--format", "jsonl", "-o", "rows", "--", "sh", "-c",
            f"{stop}; {pin} {' '.join(self.hot('faults', 300))}; kill -CONT $PPID")
        self.assertEqual(process.wait(120), 0)
        rows = by_function((self.tmp / "rows").read_text())
        self.assertGreater(rows["[lost]"]["self"], 0.3)
        self.assertIsNone(rows["[lost]"]["error"])
        self.assertAlmostEqual(sum(row["value"] for row in rows.values()), 300000, delta=1000)


class Stacks(ProfileCase):
    def setUp(self):
        super().setUp()
        if platform.machine() not in ("x86_64", "aarch64"):
            self.skipTest("stacks are unwound on x86-64 and arm64")

    def test_they_reach_main_through_qsort_without_frame_pointers(self):
        stacks = self.stacks("-e", "faults", "--", *self.hot("faults", 5))
        own = [stack for stack in stacks if stack.endswith(("many_faults", "few_faults"))]
        self.assertEqual(len(own), 2)
        for stack in own:
            self.assertRegex(stack, "^hot;_start;")
            self.assertRegex(stack, MAIN_THROUGH_QSORT)

    def test_they_pass_through_a_signal_handler(self):
        self.assertRegex(self.heaviest("-e", "cpu-clock:u", "--", *self.hot("signal", 60)),
                         MAIN_THROUGH_QSORT + "run_signal;.*;on_signal;run_spin;spin_here$")

    def test_a_go_function_without_a_frame_keeps_its_caller(self):
        self.require_program("go")
        self.write("leaf.go", """package main
//go:noinline
func leaf(n int) (sum int) { for i := 0; i < n; i++ { sum += i * i }; return }
//go:noinline
func middle() int { return leaf(200000000) + 1 }
func main() { println(middle()) }
""")
        self.command(["go", "build", "leaf.go"], env={"GOPROXY": "off", "GOTOOLCHAIN": "local"})
        self.assertRegex(self.heaviest("-e", "cpu-clock:u", "--", "./leaf"),
                         r"^leaf;runtime\.goexit.*;main\.main;main\.middle;main\.leaf$")

    def test_one_that_is_too_deep_is_marked(self):
        result = self.pmtop("profile", "-e", "cpu-clock:u", "--format", "folded", "--",
                            *self.hot("deep", 60))
        self.assertIn("hot;[cut];run_deep;run_spin;spin_here ", result.stdout)
        self.assertIn("stacks are cut", result.stderr)

    def test_short_lived_processes_have_names(self):
        script = f"for i in $(seq 20); do {' '.join(self.hot('faults', 1))}; done"
        rows, _ = self.profile("-e", "faults", "--", "sh", "-c", script)
        self.assertAlmostEqual(rows["many_faults"]["value"], 16000, delta=2000)


class Targets(ProfileCase):
    def test_a_running_process_until_the_duration_passes(self):
        process = self.start(self.hot("spin", 0))
        rows, _ = self.profile("-e", "cpu-clock", "-p", process.pid, "--duration", "0.5")
        self.assertGreater(share_of_samples(rows, "spin_here"), 0.6)

    def test_the_period_follows_the_rate_of_a_running_process(self):
        process = self.start(self.hot("faults", 0))
        wait_until(lambda: int(open(f"/proc/{process.pid}/stat").read().split()[9]) > 2000)
        rows, _ = self.profile("-e", "faults", "-p", process.pid, "--duration", "0.4")
        self.assertGreater(rows["many_faults"]["value"] / rows["many_faults"]["samples"], 2)

    def test_every_cpu(self):
        self.require_counting("cpus")
        stacks = self.stacks("-a", "-e", "cpu-clock", "--", *self.hot("spin", 100))
        self.assertRegex("\n".join(stacks), r"(?m)^hot;.*spin_here")

    def test_a_program_that_starts_on_another_cpu_has_names(self):
        self.require_counting("cpus")
        cpus = sorted(os.sched_getaffinity(0))
        if len(cpus) < 2:
            self.skipTest("there is one CPU")
        # It is forked on the sampled CPU, execs on another, and comes back.
        hot = " ".join(self.hot("faults", 20))
        script = (f"mkfifo go ready; HOT_WAIT=1 taskset -c {cpus[1]} {hot} "
                  f"<>go >ready & read word <ready; taskset -pc {cpus[0]} $! >&2; echo >go; wait")
        stacks = self.stacks("-e", "faults", "--period", 101, "-C", cpus[0], "--",
                             "taskset", "-c", cpus[0], "sh", "-c", script)
        named = [weight for stack, weight in stacks.items() if stack.endswith(";many_faults")]
        self.assertGreater(sum(named), 8000)

    def test_ctrl_c_prints_what_there_is(self):
        process = self.start(self.hot("spin", 0))
        pmtop = self.start_pmtop("profile", "-e", "cpu-clock", "-p", process.pid)
        wait_until(lambda: len(os.listdir(f"/proc/{pmtop.pid}/task")) >= 3)
        time.sleep(0.3)
        pmtop.send_signal(signal.SIGINT)
        self.assertIn("spin_here", pmtop.communicate(timeout=60)[0])
        self.assertEqual(pmtop.returncode, 0)

    def test_the_commands_status_is_kept(self):
        self.pmtop("profile", "--", "sh", "-c", "exit 7", status=7)
        self.assertIn("no-such", self.pmtop("profile", "--", "no-such", status=127).stderr)

    def test_a_small_budget_of_locked_memory_is_enough(self):
        self.require_counting("user", unprivileged=True)
        rows, _ = self.profile(
            "-e", "cpu-clock", "--", *self.hot("spin", 60), unprivileged=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_MEMLOCK, (1 << 21, 1 << 21)))
        self.assertIn("spin_here", rows)


class Formats(ProfileCase):
    def test_the_table_leads_to_the_line(self):
        text = self.pmtop("profile", "-e", "faults", "--", *self.hot("faults", 10)).stdout
        self.assertRegex(text, r"^faults: 10,\d\d\d in [\d.]+ s, \d+ samples, \d+ lost\n")
        self.assertRegex(text, r"\n +\d\d\.\d% +\d\.\d% +\d\d\.\d% +\d+  many_faults +hot\n")
        self.assertRegex(text, r"called from +100%  run_faults\n +lines +100%  hot.c:\d+")

    def test_csv_has_the_documented_columns(self):
        text = self.pmtop("profile", "-e", "faults", "--format", "csv", "--",
                          *self.hot("faults", 5), stdin=subprocess.DEVNULL).stdout
        self.assertEqual(text.splitlines()[0],
                         "function,module,self,total,samples,error,value,unit")
        self.assertEqual(csv_rows(text)[0]["function"], "many_faults")

    def test_the_default_is_cycles_or_else_the_clock(self):
        text = self.pmtop("profile", "--", *self.hot("spin", 20)).stdout
        self.assertRegex(text, "^(cycles|cpu-clock):" if self.can_count("hardware")
                         else "^cpu-clock:")

    def test_perfs_precision_modifiers_are_taken(self):
        rows, _ = self.profile("-e", "faults:upp", "--", *self.hot("faults", 2))
        self.assertIn("many_faults", rows)

    def test_a_time_that_no_counter_counts_has_no_profile(self):
        self.assertIn("has no profile",
                      self.pmtop("profile", "-e", "user_time", "--", "true", status=1).stderr)

    def test_wrong_calls_name_the_fix(self):
        for arguments, wanted in (
                (["-e", "faults,cpu-clock"], "choose among faults, cpu-clock"),
                (["-e", "faults", "-e", "cs"], "give -e once"),
                (["-e", "faults", "--off-cpu"], "leave out -e"),
                (["-e", "fautls"], "faults"),
                (["--off-cpu", "--period", "7"], "leave out -e and --period"),
                (["-e", "cpu-clock", "--period", "1000"], "give --period 10000 or more"),
                (["--period", "0"], "--period takes"),
                (["--duration", "0"], "--duration takes"),
                (["--format", "prometheus"], "folded or pprof")):
            with self.subTest(arguments):
                self.assertIn(wanted, self.pmtop("profile", *arguments, "--", "true",
                                                 status=2).stderr)
        self.assertIn("prometheus", self.pmtop("stat", "--format", "folded", "true",
                                               status=2).stderr)


class OtherMachines(TestCase):
    """The fake kernel opens sampling events and counts them, and writes samples if asked."""

    def profile(self, machine, *arguments, status=0, **script):
        return self.pmtop("profile", "-a", "--duration", "0.05", *arguments, status=status,
                          **on_fake(self, machine=machine, **script))

    def test_what_is_counted_without_a_sample_is_unsampled(self):
        self.assertRegex(self.profile("skylake").stdout, r"(?s)^cycles: .*100.0% .*\[unsampled\]")

    def test_the_default_is_the_clock_where_the_pmu_cannot_interrupt(self):
        self.assertRegex(self.profile("z15").stdout, "^cpu-clock: ")
        self.assertIn("cpu-clock works", self.profile("z15", "-e", "cycles", status=1).stderr)

    def test_events_that_only_sample_are_taken_and_traces_are_not(self):
        self.profile("skylake", "-e", "cpu/event=0xcd,umask=1,ldlat=30/pp")
        files = {f"/sys/bus/event_source/devices/{name}/type": str(number)
                 for name, number in (("ibs_op", 41), ("intel_pt", 42))}
        self.assertIn("ibs_op", self.profile("zen5", "-e", "ibs_op//", files=files).stdout)
        self.assertIn("writes a trace",
                      self.profile("skylake", "-e", "intel_pt//", files=files, status=1).stderr)

    IBS = {"/sys/bus/event_source/devices/ibs_op/type": "41"}

    def test_precise_samples_are_read_and_named(self):
        for machine, event, script, function in (
                ("skylake", "cycles", {}, "sampled_cause"),
                ("skylake", "cpu/event=0xcd,umask=1,ldlat=30/pp", {}, "sampled_cause"),
                ("zen5", "ibs_op//", {"files": self.IBS}, "sampled_cause"),
                ("zen5", "cycles", {"files": self.IBS}, "sampled_cause"),
                ("zen5", "cycles:u", {"files": self.IBS}, "sampled_skid"),
                ("zen5", "instructions", {"files": self.IBS}, "sampled_skid")):
            with self.subTest(machine=machine, event=event):
                result = self.profile(machine, "-e", event, "--format", "jsonl", samples=True,
                                      cpus=2, **script)
                rows = by_function(result.stdout)
                self.assertEqual([name for name in rows if rows[name]["samples"]], [function])
                self.assertEqual("not precise" in result.stderr, function == "sampled_skid")

    def test_a_sample_weighs_the_period_that_the_pmu_took(self):
        rows = by_function(self.profile("zen5", "-e", "ibs_op//", "--period", 1007, "--format",
                                        "jsonl", samples=True, cpus=2, files=self.IBS).stdout)
        self.assertEqual(rows["sampled_cause"]["value"], 992 * rows["sampled_cause"]["samples"])

    def test_ibs_says_that_it_needs_the_kernel_too(self):
        result = self.pmtop("profile", "-e", "ibs_op//", "--", "true", status=1,
                            **on_fake(self, machine="zen5", files=self.IBS, allow="user"))
        self.assertIn("cannot leave out the kernel", result.stderr)

    def test_a_metric_offers_its_inputs_and_an_uncore_event_is_refused(self):
        self.assertIn("choose among instructions, cycles",
                      self.profile("skylake", "-e", "ipc", status=2).stderr)
        self.assertIn("has no profile",
                      self.profile("skylake", "-e", "power/energy-pkg/", status=1).stderr)
