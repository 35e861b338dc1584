"""perf stat's flags: repeats, hooks, where rows go, which events count, and what is refused."""

import json
import shlex
import signal
import statistics

from support import TestCase, csv_rows, jsonl_rows, one_row, wait_until
from support.control import FIFOS, with_pipes
from support.fake import on_fake
from support.sweep import SweepCase

WRITE = "syscalls:sys_enter_write"
WRITES = ["sh", "-c", "dd if=/dev/zero of=/dev/null bs=7 count=30 status=none; echo >/dev/null"]


class Counting(TestCase):
    def setUp(self):
        super().setUp()
        self.require_counting("user")

    def log(self):
        return (self.tmp / "log").read_text() if (self.tmp / "log").exists() else ""


class Repeats(Counting):
    def growing(self):
        return ["sh", "-c", f"echo >>log; {self.workload('faults')[0]} $(($(wc -l <log) * 10000))"]

    def test_gives_the_mean_and_its_standard_error(self):
        rows = self.stat("-r4", "-e", "faults", "-M", "half=faults/2", *self.growing())
        row = one_row(rows, name="faults")
        self.assertAlmostEqual(row["value"], 25000, delta=1000)
        self.assertAlmostEqual(row["spread"] * row["value"],
                               statistics.stdev([1e4, 2e4, 3e4, 4e4]) / 2, delta=20)
        self.assertAlmostEqual(row["rate"] * row["time"], row["value"], delta=10)
        self.assertEqual((row["runs"], one_row(rows, name="half")["value"]), (4, row["value"] / 2))

    def test_every_format_shows_the_spread(self):
        table = r"faults  \(\+- \d+\.\d\d%\)[^$]*seconds elapsed  \(\+- [^$]*Means of 2 runs"
        for options, pattern in (([], table),
                                 (["--format", "csv"], r",runs,spread\n.*,2,0\.\d+\n"),
                                 (["-x,"], r"^\d+,,faults(:u)?,\d+\.\d\d%,\d+,100\.00,,\n"),
                                 (["-j"], r'"variance" : \d+\.\d\d, "event-runtime"')):
            self.assertRegex(self.pmtop("stat", "-r2", "-e", "faults", *options,
                                        *self.growing()).stdout, pattern)

    def test_rows_by_cpu_have_their_own_means(self):
        rows = self.stat("-r3", "-a", "-A", "--top", "1", "-e", "cycles", "sleep", "0.05",
                         **on_fake(self, cpus=4, hot_cpu=2))
        self.assertEqual([(row["scope"], row["runs"]) for row in rows], [("cpu2", 3)])

    def test_a_failed_run_counts_and_gives_the_status(self):
        result = self.pmtop("stat", "-r3", "--format", "jsonl", "-e", "faults", "sh", "-c",
                            "echo >>log; [ $(wc -l <log) != 2 ] || exit 7", status=7)
        self.assertEqual((jsonl_rows(result.stdout)[0]["runs"], result.stderr),
                         (3, "pmtop: run 2 ended with status 7\n"))

    def test_a_run_that_cannot_start_leaves_the_means_of_those_before(self):
        job = self.write("job", "#!/bin/sh\necho >>log; [ $(wc -l <log) != 2 ] || rm job\n")
        job.chmod(0o755)
        result = self.pmtop("stat", "-r5", "--format", "jsonl", "-e", "faults", job, status=127)
        self.assertEqual(jsonl_rows(result.stdout)[0]["runs"], 2)
        self.assertIn("stopped after 2 of 5 runs", result.stderr)

    def test_so_does_a_target_that_has_ended(self):
        target = self.start(["sleep", "100"])
        result = self.pmtop("stat", "-r5", "--format", "jsonl", "-e", "faults", "-p", target.pid,
                            "sh", "-c", f"kill {target.pid}; while ! grep -q zombie "
                            f"/proc/{target.pid}/status; do :; done", status=1)
        self.assertEqual(jsonl_rows(result.stdout)[0]["runs"], 1)

    def interrupt_third(self, *options):
        process = self.start_pmtop("stat", *options, "--format", "csv", "-e", "faults", "sh", "-c",
                                   "echo >>log; [ $(wc -l <log) != 3 ] || "
                                   "{ touch third; exec sleep 100; }")
        wait_until((self.tmp / "third").exists)
        process.send_signal(signal.SIGINT)
        output, messages = process.communicate()
        self.assertEqual((process.returncode, self.log()), (130, "\n" * 3))
        return csv_rows(output), messages

    def test_an_interrupt_gives_the_mean_of_the_whole_runs(self):
        rows, messages = self.interrupt_third("-r100")
        self.assertEqual([row["runs"] for row in rows], ["2"])
        self.assertIn("stopped after 2 of 100 runs", messages)

    def test_for_ever_prints_each_run(self):
        rows, _ = self.interrupt_third("-r0")
        self.assertEqual([row["name"] for row in rows], ["faults"] * 3)

    def test_for_ever_gives_each_table_its_heading(self):
        process = self.start_pmtop("stat", "-r0", "-e", "faults", "true")
        lines = [process.stdout.readline() for _ in range(20)]
        rows = [i for i, line in enumerate(lines) if "faults" in line]
        self.assertGreater(len(rows), 1)
        self.assertEqual({lines[i - 1].split()[-1] for i in rows}, {"name"})
        process.terminate()
        process.communicate()


class Hooks(Counting):
    def test_their_time_and_output_stay_out_of_the_rows(self):
        spin = "i=0; while [ $((i += 1)) -lt 200000 ]; do :; done; echo text"
        rows = self.stat("-r2", "--pre", spin, "--post", spin, "-e", "user_time", "true")
        self.assertLess(rows[0]["value"], 1e8)

    def test_a_failure_of_pre_runs_nothing_and_keeps_the_old_rows(self):
        self.write("rows", "old")
        result = self.pmtop("stat", "--pre", "exit 9", "-o", "rows", "touch", "log", status=9)
        self.assertIn("--pre failed with status 9", result.stderr)
        self.assertEqual(((self.tmp / "rows").read_text(), (self.tmp / "log").exists()),
                         ("old", False))

    def test_a_wrong_name_is_found_before_pre(self):
        self.pmtop("stat", "--pre", "echo >log", "-e", "no-such-event", "true", status=2)
        self.assertEqual(self.log(), "")

    def test_pre_may_build_the_command(self):
        self.stat("--pre", "cp /bin/true built", "-e", "faults", "./built")

    def test_a_signal_ends_the_hook(self):
        process = self.start_pmtop("stat", "--pre", "echo >log; exec sleep 100", "true")
        wait_until(self.log)
        process.terminate()
        self.assertEqual((process.communicate()[0], process.returncode), ("", 143))


class Rows(Counting):
    def test_append_keeps_one_header_and_whole_lines(self):
        command = ["stat", "--append", "-o", "log", "--format", "csv", "-e", "faults", "true"]
        self.pmtop(*command)
        self.write("log", self.log().rstrip("\n"))
        self.pmtop(*command)
        self.assertEqual([row["name"] for row in csv_rows(self.log())], ["faults"] * 2)

    def test_append_leaves_a_recording_whole(self):
        self.pmtop("stat", "--record", "log", "-e", "faults", "true")
        before = self.log()
        for force in ([], ["--force"]):
            self.pmtop("stat", "--append", *force, "-o", "log", "-e", "faults", "true", status=1)
        self.assertEqual(self.log(), before)

    def test_log_fd_leaves_standard_output_to_the_command(self):
        result = self.pmtop("stat", "--log-fd", "2", "-x,", "-e", "faults", "echo", "text")
        self.assertEqual(result.stdout, "text\n")
        self.assertRegex(result.stderr, r"^\d+,,faults")

    def test_the_summary_of_a_metric_is_over_the_summed_counts(self):
        *intervals, cycles, instructions, ipc = self.stat("-I20", "-n5", "--summary", "-e",
                                                          "cycles,instructions", "-M", "ipc",
                                                          **on_fake(self, cpus=2, waves=True))
        self.assertEqual(cycles["value"],
                         sum(row["value"] for row in intervals if row["name"] == "cycles"))
        self.assertAlmostEqual(ipc["value"], instructions["value"] / cycles["value"])

    def test_perfs_layout_with_a_summary_replays(self):
        for options in (["-I100"], []):
            self.pmtop("stat", "-x,", "--summary", *options, "-o", "log", "-e", "faults",
                       *self.workload("faults", 3000))
            rows = jsonl_rows(self.pmtop("replay", "log", "--format", "jsonl").stdout)
            self.assertEqual(sum(row["value"] for row in rows),
                             int(self.log().splitlines()[-1].split(",")[1]))


class Events(TestCase):
    def rows(self, *options, **machine):
        return self.stat("-n1", "-I20", *options, **on_fake(self, **machine))

    def test_details_come_after_the_chosen_events_and_once(self):
        names = [row["name"]
                 for row in self.rows("-dd", "-e", "cycles,LLC-loads", machine="skylake")]
        self.assertEqual((names[:3], len(names)), (["cycles", "LLC-loads", "L1-dcache-loads"], 11))

    def test_cputype(self):
        for name in ("atom", "cpu_atom"):
            rows = self.rows("--cputype", name, "-e", "cycles,cs,cpu_core/instructions/", "-M",
                             "ipc", machine="alderlake")
            self.assertEqual([row["pmu"] for row in rows], ["cpu_atom", "", "cpu_core", "cpu_atom"])
        self.assertIn("cpu_atom, cpu_core", self.pmtop("stat", "--cputype", "big", status=2,
                                                       **on_fake(self, machine="alderlake")).stderr)

    def test_modes_reach_a_metrics_events(self):
        for flag, mode in (("--all-user", "user"), ("--all-kernel", "kernel")):
            self.assertEqual({row["mode"] for row in self.rows(flag, "-e", "cycles:u,faults", "-M",
                                                               "ipc")}, {mode})

    def test_modes_reach_a_trigger(self):
        def rows(*options):
            return self.stat(*options, "-e", "faults", "--when", "faults > 2000", "-I", "60000",
                             "--", self.built("tests/workloads/faults"), 5000)

        self.require_counting("cpus")
        self.assertEqual([row["mode"] for row in rows("--all-user")], ["user"])
        self.assertEqual(rows("--all-kernel"), [])

    def test_breakpoints_say_what_is_wrong(self):
        for spec, said in (("mem:x", "mem:ADDRESS"), ("mem:0x10/0", "mem:ADDRESS"),
                           ("mem:0x10:wx", "not both")):
            self.assertIn(said, self.pmtop("stat", "-e", spec, "true", status=2).stderr)


class Filters(TestCase):
    def setUp(self):
        super().setUp()
        self.require_counting("kernel")
        if self.pmtop("stat", "-e", WRITE, "true", tracefs=True, status=None).returncode:
            self.skipTest("needs the tracepoints of system calls")
        self.events = ["-e", WRITE, "--filter", "count == 7", "-e", WRITE, "--filter", "count != 7",
                       "-e", WRITE]
        self.counts = [("count == 7", 30), ("count != 7", 1), ("", 31)]

    def counted(self, *options):
        output = self.pmtop(*options, tracefs=True).stdout
        return [(row["filter"], row["value"]) for row in jsonl_rows(output)]

    def test_each_has_its_count_live_and_replayed(self):
        self.assertEqual(self.counted("stat", "--format=jsonl", "--record", "run", *self.events,
                                      *WRITES), self.counts)
        self.assertEqual(self.counted("replay", "run", "--format=jsonl"), self.counts)
        self.pmtop("sets", "save", "mine", *self.events, tracefs=True)
        self.assertEqual(self.counted("replay", "run", "--format=jsonl", "-s", "mine"), self.counts)

    def test_compare_tells_them_apart(self):
        compare = ["compare", "-r6", *self.events, *[shlex.join(WRITES)] * 2]
        rows = csv_rows(self.pmtop(*compare, "--format=csv", tracefs=True).stdout)
        self.assertEqual([(row["filter"], int(row["median"])) for row in rows], self.counts * 2)
        self.assertIn(f"{WRITE} if count == 7", self.pmtop(*compare, tracefs=True).stdout)

    def test_a_formula_never_takes_a_filtered_count_for_the_whole(self):
        self.pmtop("stat", "--record", "run", *self.events[:4], *WRITES, tracefs=True)
        result = self.pmtop("replay", "run", "--format=jsonl", "-M", f"x={WRITE} * 2", tracefs=True,
                            status=None)
        self.assertEqual([row["value"]
                          for row in jsonl_rows(result.stdout) if row["value"] is not None], [])

    def test_a_set_keeps_them_even_where_they_cannot_count(self):
        self.pmtop("sets", "save", "mine", *self.events, tracefs=True)
        self.pmtop("sets", "save", "copy", "-s", "mine", "--machine", "z15")
        items = [{"event": WRITE, "filter": "count == 7"}, {"event": WRITE, "filter": "count != 7"},
                 WRITE]
        self.assertEqual(json.loads((self.config_dir / "sets/copy.json").read_text())["events"],
                         items)
        self.assertEqual(self.pmtop_json("sets", "show", "copy", tracefs=True)["events"], items)
        self.assertEqual(self.counted("stat", "--format=jsonl", "-s", "copy", *WRITES), self.counts)
        self.assertIn(f"-e {WRITE} --filter 'count != 7'",
                      self.pmtop("sets", "perf", "copy", tracefs=True).stdout)

    def test_prometheus_has_a_series_for_each(self):
        text = self.pmtop("stat", "--format=prometheus", *self.events, *WRITES, tracefs=True).stdout
        self.assertIn(f'pmtop_events_total{{event="{WRITE}",filter="count == 7"}} 30\n', text)
        self.assertIn(f'pmtop_events_total{{event="{WRITE}"}} 31\n', text)

    def test_the_monitor_names_it(self):
        terminal = self.monitor("-I50", *self.events[:4], "--", *WRITES, tracefs=True)
        terminal.wait_for(f"{WRITE} if count == 7")

    def test_one_that_the_kernel_refuses_counts_nothing(self):
        result = self.pmtop("stat", "--format=jsonl", "-e", WRITE, "--filter", "size == 7", "-e",
                            "faults", "true", tracefs=True)
        self.assertEqual([row["state"] for row in jsonl_rows(result.stdout)],
                         ["unsupported", "exact"])
        self.assertIn("refuses the filter 'size == 7'", result.stderr)


class Refusals(TestCase):
    def test_flags_that_do_not_go_together(self):
        for options, said in (("--filter x", "must follow"),
                              ("-e faults --filter x", "faults is none"),
                              ("--all-user --all-kernel", "choose one"),
                              ("--log-fd 1 -o x", "choose one"),
                              ("--log-fd 7", "7>FILE"), ("--timeout 5", "10 or more"),
                              ("--timeout 50 -I 10", "-n"),
                              ("-D x", "milliseconds"), ("-r2 --record x", "one run"),
                              ("-r2 --per-process", "no mean"),
                              ("-n -r2", "--null"), ("--append --format prometheus", "--append")):
            self.assertIn(said, self.pmtop("stat", *options.split(), "touch", "ran", status=2,
                                           fake=True).stderr)
        self.assertFalse((self.tmp / "ran").exists() or (self.tmp / "x").exists())

    def test_perfs_other_words_get_an_answer(self):
        for words, said in (("stat --metric-only", "--format wide"), ("stat -T", "-M transaction"),
                            ("stat --iostat=list", "iio"),
                            ("stat -b 12", "not supported"), ("record -g ls", "pmtop profile"),
                            ("c2c", "not supported")):
            self.assertIn(said, self.pmtop(*words.split(), status=2).stderr)
        self.assertIn("pmtop replay", self.pmtop("stat", "report", status=127, fake=True).stderr)


class Faults(SweepCase):
    def job(self, env):
        return self.batch("stat", "-r2", "--pre", "true", "--post", "true", "-D", "-1", "--control",
                          FIFOS, "--format", "csv",
                          "-e", "faults", "sh", "-c", "echo enable >commands; ls -R /etc", env=env)

    def check(self, outcome, clean):
        for row in csv_rows(outcome.output) if outcome.output else []:
            self.assertLessEqual(int(row["runs"]), 2)

    def test_allocations_and_files(self):
        self.require_counting("user")
        with_pipes(self)
        for kind in ("allocation", "file"):
            self.sweep(kind, self.job, self.check, 12)
