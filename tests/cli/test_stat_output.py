"""What `stat` prints, and how it ends."""

import os
import re
import signal
import subprocess

from support import TestCase, csv_rows, jsonl_rows, one_row, wait_until
from support.fake import on_fake
from support.recordings import recording

COLUMNS = "time scope name value unit rate coverage state mode pmu comm timestamp".split()
FORMATS = (["--format", "table"], ["--format", "csv"], ["--format", "jsonl"],
           ["--format", "prometheus"], ["-x,"], ["-j"])
REFUSED = [{"type": 0, "config": 3, "errno": 2}]  # cache-misses


class OnFake(TestCase):
    def printed(self, *arguments, status=0, **script):
        return self.pmtop("stat", "-I20", "-n1", *arguments, status=status,
                          **on_fake(self, **script))


class Rows(OnFake):
    def test_come_in_the_order_asked_with_those_that_cannot_count(self):
        for name, parse in (("csv", csv_rows), ("jsonl", jsonl_rows)):
            result = self.printed("--format", name, "-e", "CS,cache-misses", "-M", "ipc", "-e",
                                  "cpu-clock", events=REFUSED)
            rows = parse(result.stdout)
            self.assertEqual(list(rows[0]), COLUMNS)
            self.assertEqual([row["name"] for row in rows],
                             ["CS", "cache-misses", "ipc", "cpu-clock"])
            self.assertEqual([row["value"] is None for row in rows], [False, True, False, False])
            self.assertEqual([row["rate"] is None for row in rows], [False, True, True, False])
            self.assertEqual((rows[1]["state"], rows[3]["unit"]), ("unsupported", "msec"))
            self.assertIn("cache-misses cannot count: ", result.stderr)

    def test_nothing_to_count_is_a_failure(self):
        result = self.printed("-e", "cache-misses", status=1, events=REFUSED)
        self.assertEqual(result.stdout, "")
        self.assertIn("cache-misses cannot count", result.stderr)

    def test_scopes(self):
        for split, ours, perfs in (
                ("-A", "cpu0 cpu1 cpu2 cpu3", "CPU0 CPU1 CPU2 CPU3"),
                ("--per-core", "socket0-core0 socket1-core0", "S0-D0-C0,2 S1-D0-C0,2"),
                ("--per-socket", "socket0 socket1", "S0,2 S1,2"),
                ("--per-node", "node0 node1", "N0,2 N1,2")):
            shape = dict(cpus=4, sockets=2, threads=2)
            rows = csv_rows(self.printed(split, "-e", "cs", "--format", "csv", **shape).stdout)
            self.assertEqual([row["scope"] for row in rows], ours.split())
            lines = self.printed(split, "-e", "cs", "-x,", **shape).stdout.splitlines()
            self.assertEqual([",".join(line.split(",")[1:-7]) for line in lines], perfs.split())

    def test_an_estimate_is_marked_in_every_format(self):
        events = ["-e", "cycles,instructions,branches,branch-misses", "-I100", "-C0"]
        for options, mark in ((FORMATS[0], r"~[\d,]+ .*estimated"), (FORMATS[1], ",estimated,"),
                              (FORMATS[3], r"pmtop_coverage_ratio\S+ 0\.\d"),
                              (FORMATS[4], r",cycles,\d+,\d\d\.\d\d,")):
            self.assertRegex(self.printed(*events, *options, counters=2).stdout, mark)

    def test_a_process_name_stays_text(self):
        names = ["=1+1", "-2", "@x", " +1", 'a",=b', "a;=b", "\x1b[2J\n=c"]
        tasks = [{"comm": name, "pid": 100 + i, "share": 0.1} for i, name in enumerate(names)]
        options = ["--per-process", "-I100", "-e", "cycles"]
        printed = {each[-1]: self.printed(*options, *each, cpus=2, tasks=tasks).stdout
                   for each in FORMATS if "prometheus" not in each}
        self.assertEqual([row["comm"] for row in jsonl_rows(printed["jsonl"])][:7], names)
        self.assertEqual([row["comm"] for row in csv_rows(printed["csv"])][:6],
                         ["'=1+1", "'-2", "'@x", "' +1", 'a",=b', "a;=b"])
        for line in printed["-x,"].splitlines():
            self.assertEqual(line.count(","), 8)
            self.assertNotRegex(line, r", *[-=+@]")
        self.assertEqual(jsonl_rows(printed["-j"])[0]["thread"], "=1+1-100")
        self.assertNotIn("\x1b", "".join(printed.values()))

    def test_numbers_ignore_the_locale(self):
        self.require_program("localedef")
        source = self.write("comma.src", 'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\n'
                                         "grouping 3\nEND LC_NUMERIC\n")
        self.command(["localedef", "-c", "-i", source, self.tmp / "comma"], status=None)
        env = {"LOCPATH": self.tmp, "LC_NUMERIC": "comma", "LANG": "C"}
        if self.command(["env", "printf", "%.1f", "1"], env=env).stdout != "1,0":
            self.skipTest("localedef cannot make a locale with a decimal comma here")
        options = on_fake(self)
        options["env"].update(env)
        text = self.pmtop("stat", "-n1", "-I20", "-e", "cpu-clock", "-x;", **options).stdout
        self.assertRegex(text, r"^ +0\.\d{9};\d+\.\d\d;msec;cpu-clock;\d+;100\.00;;\n$")


class Command(TestCase):
    def setUp(self):
        super().setUp()
        self.require_counting("user")

    def run_command(self, *words, **options):
        return self.pmtop("stat", "-e", "faults", *words, **options)

    def test_gives_its_status(self):
        self.run_command("sh", "-c", "exit 7", status=7)
        self.run_command("sh", "-c", "kill -USR1 $$", status=128 + signal.SIGUSR1)
        self.assertIn("no-such-program", self.run_command("no-such-program", status=127).stderr)
        self.run_command(self.write("plain", "text"), status=126)

    def test_its_output_keeps_out_of_the_rows(self):
        for options in FORMATS[1:]:
            result = self.run_command(*options, "echo", "hello")
            self.assertEqual((result.stderr.count("hello"), result.stdout.count("hello")), (1, 0))
        self.assertRegex(self.run_command("echo", "hello").stdout, "^hello\n")
        self.assertEqual(self.run_command("-x,", "-o", "out", "echo", "hello").stdout, "hello\n")

    def test_one_total_has_no_time_in_perfs_layout(self):
        text = self.run_command("-x,", *self.workload("faults", 3000)).stdout
        self.assertRegex(text, r"^3\d{3},,faults(:u)?,\d+,100\.00,,\n$")

    def test_an_interrupt_reaches_it_and_the_total_is_printed(self):
        process = self.start_pmtop("stat", "-e", "faults", "--format", "csv", "sh", "-c",
                                   "echo ready; exec sleep 100")
        wait_until(lambda: process.stderr.readline() == "ready\n")
        process.send_signal(signal.SIGINT)
        self.assertGreater(one_row(csv_rows(process.stdout.read()))["value"], 0)
        self.assertEqual(process.wait(), 128 + signal.SIGINT)

    def test_does_not_run_when_the_output_cannot_be_opened(self):
        for options in FORMATS:
            result = self.run_command(*options, "-o", "absent/out", "touch", "ran", status=1)
            self.assertIn("absent/out", result.stderr)
            self.assertFalse((self.tmp / "ran").exists())


class Ending(TestCase):
    def endless(self, *options, **more):
        return self.start_pmtop("stat", "-I10", "-A", "-e", "cs,cycles", *options,
                                **on_fake(self, cpus=8), **more)

    def test_a_signal_leaves_whole_intervals(self):
        for number in (signal.SIGINT, signal.SIGTERM):
            process = self.endless("--format", "jsonl")
            first = process.stdout.readline()
            process.send_signal(number)
            self.assertEqual(len(jsonl_rows(first + process.stdout.read())) % 16, 0)
            self.assertEqual(process.wait(), 0)

    def test_a_closed_pipe_is_quiet(self):
        for options in FORMATS:
            process = self.endless(*options)
            process.stdout.readline()
            process.stdout.close()
            self.assertEqual((process.stderr.read(), process.wait()), ("", 0))

    def test_a_failed_write_is_status_1(self):
        for options in FORMATS:
            with open("/dev/full", "w") as full:
                for process in (self.endless(*options, stdout=full),
                                self.endless(*options, "-o", "/dev/full")):
                    self.assertIn("No space left", process.stderr.read())
                    self.assertEqual(process.wait(), 1)

    def test_standard_output_by_name_is_appended_to(self):
        with open(self.write("log", "before\n"), "a") as log:
            self.assertEqual(self.endless("-n1", "-x,", "-o", "/dev/stdout", stdout=log).wait(), 0)
        self.assertRegex((self.tmp / "log").read_text(), "^before\n.*,cs,")


def samples(text):
    pairs = [line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#")]
    assert len(dict(pairs)) == len(pairs), f"a series is repeated: {text}"
    return {series: float(value) for series, value in pairs}


class SmallCounts(TestCase):
    def test_perfs_layout_has_neither_an_exponent_nor_a_false_zero(self):
        self.write("log", "0.000002,msec,task-clock,2,100.00,,\n")
        self.write("again", self.pmtop("replay", "log", "-x,").stdout)
        row, = jsonl_rows(self.pmtop("replay", "again", "--format", "jsonl").stdout)
        self.assertEqual(row["value"], 2e-6)


class Prometheus(OnFake):
    def test_series(self):
        text = self.printed("--format", "prometheus", "--per-core", "-e", "cs,cs,cache-misses,ipc",
                            "-M", "nothing=cs/0", cpus=1, threads=1, events=REFUSED).stdout
        self.assertEqual(list(samples(text)), [
            'pmtop_events_total{event="cs",core="0",socket="0"}',
            'pmtop_metric{metric="ipc",core="0",socket="0"}',
            'pmtop_coverage_ratio{event="cs",core="0",socket="0"}',
            'pmtop_coverage_ratio{event="ipc",core="0",socket="0"}'])

    def test_a_total_outlasts_an_interval_without_a_value(self):
        self.write("run", recording([(5, 7), (5, "offline")]))
        self.pmtop("replay", "run", "-A", "--format", "prometheus", "-o", "file")
        series = samples((self.tmp / "file").read_text())
        self.assertEqual([series[f'pmtop_events_total{{event="page-faults",cpu="{cpu}"}}']
                          for cpu in (0, 1)], [10, 7])

    def test_labels_are_escaped(self):
        self.write("log", '{"counter-value" : "5", "event" : "a\\"b\\\\c\\nd"}\n')
        text = self.pmtop("replay", "log", "--format", "prometheus").stdout
        self.assertEqual(samples(text)[r'pmtop_events_total{event="a\"b\\c d"}'], 5)

    def test_the_file_is_always_whole_and_counters_never_fall(self):
        path = self.tmp / "text" / "pmtop.prom"
        path.parent.mkdir()
        process = self.start_pmtop(
            "stat", "-I10", "-A", "-e", "cycles,instructions,branches", "--format", "prometheus",
            "-o", path, **on_fake(self, cpus=4, counters=2, waves=True, hotplug=[
                {"cpu": 3, "online": False, "at_ms": 50}, {"cpu": 3, "online": True, "at_ms": 99}]))
        wait_until(path.exists)
        latest, texts = {}, set()

        def look():
            text = path.read_text()
            texts.add(text)
            self.assertRegex(text, r"pmtop_coverage_ratio\S+ \S+\n$")
            for series, value in samples(text).items():
                if "_total" in series:
                    self.assertGreaterEqual(value, latest.get(series, 0))
                    latest[series] = value
            return len(texts) > 10

        wait_until(look)
        process.terminate()
        self.assertEqual(process.wait(), 0)
        self.assertEqual(os.listdir(path.parent), [path.name])

    def test_a_pipe_is_written_in_place(self):
        os.mkfifo(self.tmp / "pipe")
        reader = self.start(["cat", "pipe"])
        self.printed("--format", "prometheus", "-e", "cs", "-o", "pipe", "-n3")
        self.assertEqual(reader.stdout.read().count("# TYPE pmtop_events_total"), 3)
        self.assertTrue((self.tmp / "pipe").is_fifo())


class Calls(TestCase):
    def test_every_command_has_help(self):
        overview = self.pmtop("--help").stdout
        for word in "stat replay list describe info capture cpumf sets catalog".split():
            self.assertRegex(overview, rf"\b{word}\b")
            result = self.pmtop(word, "--help", stdin=subprocess.DEVNULL)
            self.assertIn(f"pmtop {word}", result.stdout)
            self.assertEqual(result.stdout, self.pmtop("help", word).stdout)
            self.assertLessEqual(max(map(len, result.stdout.splitlines())), 100)
            self.assertIn("--nonsense", self.pmtop(word, "--nonsense", status=2).stderr)

    def test_no_option_runs_into_its_help(self):
        for command in [], ["stat"], ["profile"], ["compare"], ["replay"]:
            for line in self.pmtop(*command, "--help").stdout.splitlines():
                if re.match(r"  (-\w,|   ) --", line):
                    self.assertRegex(line, r"^.{29} \S|^.{6}--\S+( \S+)?$")
        self.assertRegex(self.pmtop("--help").stdout, r"cgroup PATTERNS\n {30}Count each")

    def test_wrong_calls_name_the_mistake(self):
        for words, hint in (
                ("stat -I 9", "from 10"), ("stat -I 1s", "'1s'"), ("stat -n 0", "1 or more"),
                ("stat --format xml", "jsonl"), ("stat -x, -j", "one output format"),
                ("stat -A --per-core", "choose one"), ("stat --per-cor3", "--per-core"),
                ("stat -e", "needs a value"), ("stat -e cyclez", "cycles"), ("stat -p x", "'x'"),
                ("stat -p 1 -a", "-p"), ("stat -C 3-1", "-C"), ("stat --json-output=1", "no value"),
                ("stat --per-process --format prometheus", "-G"), ("stta", "stat"),
                ("stat --record a -o ./a", "write over"), ("replay", "one FILE"),
                ("replay a b", "one FILE"), ("replay a -p 1", "pmtop stat")):
            with self.subTest(words):
                result = self.pmtop(*words.split(), status=2, **on_fake(self))
                self.assertRegex(result.stderr, f"(?s)^pmtop: .*{re.escape(hint)}")
                self.assertEqual(result.stdout, "")
