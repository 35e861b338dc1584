"""The real perf's -x and -j: pmtop reads them, and prints the same layouts."""

import json
import re

from support import TestCase, jsonl_rows, total

EVENTS = "cs,cpu-clock,software/config=2,period=1000/"
SPLITS = (["-a"], ["-a", "-A"], ["-a", "--per-core"], ["-a", "--per-socket"], ["-a", "--per-node"])


def shape(field):
    """The field without its numbers, but with its width if padded, and its decimals."""
    if re.fullmatch(r" +[\d.]+", field):
        return f"{len(field)} wide"
    return re.sub(r"^\d+(\.\d+)?$", lambda found: "N" + "d" * len(found[1] or ""), field)


class BesidePerf(TestCase):
    def setUp(self):
        super().setUp()
        self.require_program("perf")
        self.require_counting("cpus")

    def perf(self, *options, command=("sleep", "0.05")):
        self.command(["perf", "stat", "-o", "perf.log", *options, "--", *command], tracefs=True)
        lines = (self.tmp / "perf.log").read_text().splitlines()
        return [line for line in lines if line and not line.startswith("#")]

    def replay(self, *options):
        return jsonl_rows(self.pmtop("replay", "perf.log", "--format", "jsonl", *options).stdout)

    def test_reads_every_mode(self):
        for options in (*SPLITS, ["-a", "--per-die"], [], ["-r", "2"]):
            for timing in ([], ["-I", "20"]) if "-r" not in options else ([],):
                with self.subTest(options=options, timing=timing):
                    lines = self.perf("-j", "-e", EVENTS, *options, *timing)
                    counts = [row["counter-value"] for row in map(json.loads, lines)
                              if row["event"] == "cs"]
                    self.assert_sum("cs", counts)
                    lines = self.perf("-x,", "-e", EVENTS, *options, *timing)
                    self.assert_sum("software/config=2,period=1000/",
                                    [re.search(r"([^,]+),,software", line)[1]
                                     for line in lines if "software" in line])

    def assert_sum(self, name, counts):
        self.assertEqual(sum(row["value"] or 0 for row in self.replay() if row["name"] == name),
                         sum(float(count) for count in counts if not count.startswith("<")))

    def test_reads_threads_cgroups_and_summaries(self):
        for options in (["--per-thread"], ["-G", "/"], ["--summary"],
                        ["--summary", "--no-csv-summary"]):
            with self.subTest(options):
                lines = self.perf("-x;", "-a", "-I", "20", "-e", "cs", *options)
                self.assert_sum("cs", [re.search(r"([^;]+);;cs", line)[1] for line in lines
                                       if re.match(r" *\d+\.\d{9};", line)])

    def test_a_known_workload_with_any_separator(self):
        for separator in (",", ";", "\t", " ", "|", ":", "::", ", ", "@@", "#"):
            with self.subTest(separator):
                self.perf("-x", separator, "-e", "faults,task-clock,faults:u,cycles",
                          command=self.workload("faults", 5000))
                rows = self.replay()
                self.assertEqual([row["name"] for row in rows[:3]],
                                 ["faults", "task-clock", "faults:u"])
                self.assertAlmostEqual(total(rows, name="faults"), 5000, delta=300)

    def test_a_tail_has_the_rates_of_the_whole_log(self):
        for layout in ("-x,", "-j"):
            lines = self.perf(layout, "-a", "-I", "20", "-e", "cs,duration_time",
                              "--interval-count", "6", command=())
            whole = self.replay("-e", "cs")
            self.write("perf.log", "\n".join(lines[6:]) + "\n")
            self.assertEqual(self.replay("-e", "cs"), whole[3:])
            self.assertNotIn(None, [row["rate"] for row in whole])

    def test_runs_in_one_file_are_refused(self):
        for layout in ("-x,", "-j"):
            runs = [self.perf(layout, "-e", "faults,task-clock", command=["true"]) for _ in "ab"]
            self.write("perf.log", "\n".join(runs[0] + runs[1]) + "\n")
            self.assertRegex(self.pmtop("replay", "perf.log", "-j", status=1).stderr,
                             "perf.log:3: .*another run")

    def test_other_layouts_are_named(self):
        for options, name in ((["--metric-only"], "--metric-only"),
                              (["-x,", "-I", "20", "--metric-only"], "--metric-only"),
                              (["-j", "--metric-only"], "--metric-only")):
            self.perf("-e", "cs,task-clock", *options)
            self.assertIn(name, self.pmtop("replay", "perf.log", "-j", status=1).stderr)

    def both(self, layout):
        for split in SPLITS:
            for timing in ([], ["-I", "1000"]):
                options = [layout, "-e", "cs,cpu-clock", *split, *timing]
                theirs = self.perf(*options)
                ours = self.pmtop("stat", *options, "--", "sleep", "0.05").stdout.splitlines()
                self.assertEqual(len(ours), len(theirs), options)
                yield from zip(ours, theirs)

    def test_prints_the_same_fields(self):
        for ours, theirs in self.both("-x,"):
            self.assertEqual([shape(field) for field in ours.split(",")[:-2]],
                             [shape(field) for field in theirs.split(",")[:-2]])

    def test_prints_the_same_keys(self):
        for lines in self.both("-j"):
            ours, theirs = ([(key, shape(value) if isinstance(value, str) else type(value))
                             for key, value in json.loads(line).items() if "metric" not in key]
                            for line in lines)
            self.assertEqual(ours, theirs)
