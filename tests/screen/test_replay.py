"""Recording with r, and replaying on the screen."""

import re

from support import jsonl_rows, wait_until
from support.fake import on_fake
from support.screens import ScreenCase, figure, in_order, near, task_figures


class Recording(ScreenCase):
    def test_starts_stops_and_follows_the_selection(self):
        terminal = self.faked("-e", "cs", interval=20)
        self.answer(terminal, "r", "run.jsonl")
        terminal.wait_for(" rec")
        self.answer(terminal, "e", "faults")
        terminal.wait_for(near("faults", 20000))
        terminal.keys("r")
        frames = int(re.search(r"Recorded (\d+)", terminal.wait_for("Recorded"))[1])
        rows = jsonl_rows(self.pmtop("replay", "run.jsonl", "--format", "jsonl").stdout)
        self.assertEqual({row["name"] for row in rows}, {"cs", "faults"})
        self.assertEqual(len({row["time"] for row in rows}), frames)

    def test_never_replaces_a_file(self):
        path = self.write("run.jsonl", "precious")
        terminal = self.faked("-e", "cs")
        self.answer(terminal, "r", "run.jsonl")
        terminal.wait_for("exists")
        self.assertEqual(path.read_text(), "precious")

    def test_quitting_finishes_the_file(self):
        terminal = self.faked("-e", "cs", "--record", "run.jsonl", interval=20)
        wait_until(lambda: (self.tmp / "run.jsonl").read_text().count("\n") > 4)
        self.quit(terminal)
        self.assertEqual(self.pmtop("replay", "run.jsonl", "--format", "csv").stderr, "")


class Replay(ScreenCase):
    def recorded(self, *arguments):
        self.pmtop("stat", "-I20", "-n5", "-e", "cs,faults", "--record", "run.jsonl",
                   *arguments, **on_fake(self, cpus=4, hot_cpu=2,
                                         tasks=[{"comm": "make", "share": 0.5, "pid": 5004711}]))
        return self.tmp / "run.jsonl"

    def log(self):
        """In second N, CPU0 has 100 N switches and three times as many faults."""
        return self.write("perf.csv", "".join(
            f"{second}.000000000,CPU{cpu},{count * second * (cpu + 1)},,{name},"
            "1000000000,100.00,,\n"
            for second in range(1, 31) for name, count in (("cs", 100), ("page-faults", 300))
            for cpu in range(2)))

    def test_opens_at_the_last_frame_on_the_recorded_machine(self):
        terminal = self.monitor("replay", self.recorded())
        terminal.wait_for(in_order("Zen 5", "replay of run.jsonl", "5/5", "cs", "cpu3"))
        self.answer(terminal, "e", "ratio=faults / cs")
        terminal.wait_for(near("ratio", 2.5))
        self.answer(terminal, "e", "cycles")
        terminal.wait_for("cycles cannot count")

    def test_the_sets_view_tells_what_the_file_has(self):
        self.write_set("mine", ["cs", "cycles"])
        terminal = self.opened(self.monitor("replay", self.recorded()))
        terminal.keys("6")
        terminal.click(*terminal.locate(" mine "))
        terminal.wait_for(in_order("1 of 2", "✓ cs", "✗ cycles"))

    def test_the_owners_of_one_cpu_and_then_of_all(self):
        path = self.recorded("--per-process")
        terminal = self.opened(self.monitor("replay", path))
        terminal.keys("Enter", "Down", "Enter")
        terminal.wait_for(in_order("Processes on cpu0", "make"))
        terminal.keys("[")
        self.assertLess(task_figures(terminal.wait_for("4/5"), "total")[1], 4000)
        terminal.keys("1", "4")
        terminal.wait_for(in_order("Processes ─", "make"))

    def test_the_chosen_cpu_outlasts_a_visit_to_functions(self):
        terminal = self.opened(self.monitor("replay", self.recorded("--per-process")))
        terminal.keys("Enter", "Down", "Down", "Enter")
        terminal.wait_for(in_order("Processes on cpu1", "make"))
        terminal.keys("Enter")
        terminal.wait_for("[7 Functions]")
        terminal.keys("[", "Escape")
        terminal.wait_for(in_order("4/5", "Processes on cpu1", "make"))

    def test_the_title_names_no_cpu_once_the_file_counts_others(self):
        process = self.start(["sleep", "600"])
        terminal = self.faked("-e", "cs", "-C", "0-1", "--per-process", "--record", "run.jsonl",
                              tasks=[{"comm": "culprit", "share": 0.5, "pid": process.pid}])
        terminal.wait_for(re.compile(r"›.*culprit"))
        terminal.keys("F")
        terminal.wait_for(in_order("only culprit", "cpu3"))
        lines = (self.tmp / "run.jsonl").read_text().count("\n")
        wait_until(lambda: (self.tmp / "run.jsonl").read_text().count("\n") > lines + 2)
        self.quit(terminal)
        terminal = self.opened(self.monitor("replay", "run.jsonl"))
        # The first frames may be from before attribution had started.
        frames = [line for line in (self.tmp / "run.jsonl").read_text().splitlines()[1:]
                  if '"columns"' in line]
        early = next(number for number, line in enumerate(frames) if "culprit" in line)
        for there, back in (([], []), (["Enter"], ["Escape"])):  # by way of Functions too
            terminal.keys("1", *"{" * 20, *"]" * early, "Enter", "Down", "Enter")
            terminal.wait_for(in_order("Processes on cpu0", "culprit"))
            terminal.keys(*there, *"}" * 20, *back)
            terminal.wait_for("Processes ─")

    def test_a_recording_that_was_cut_off_says_so(self):
        path = self.recorded()
        lines = path.read_bytes().splitlines(keepends=True)
        path.write_bytes(b"".join(lines[:-2]) + lines[-2][:20])
        self.monitor("replay", path).wait_for(re.compile(r"([34])/\1.*cut", re.DOTALL))

    def test_stepping_seeking_and_playing_a_log_of_perf(self):
        terminal = self.opened(self.monitor("replay", self.log()))
        for keys, frame in (([], 30), (["["], 29), (["{", "{"], 23), (["]"], 24), (["}"], 27),
                            (["{"] * 12, 1), (["-"] * 4 + ["p"], 30)):
            terminal.keys(*keys)
            terminal.wait_for(lambda s: f" {frame}/30" in s and figure(s, "cpu0") == 100 * frame)
        terminal.wait_for_absence("playing")
        terminal.keys("t")
        terminal.wait_for(near("cpu0", 46500))
        self.quit(terminal)

    def test_a_metric_over_a_log(self):
        terminal = self.monitor("replay", self.log(), "-M", "ratio=faults / context-switches")
        terminal.wait_for(near("ratio", 3))

    def test_a_log_that_tells_no_length_shows_no_rate_and_no_interval(self):
        terminal = self.monitor("replay", self.write("tail", "43.000000000,700,,cs,9,100.00,,\n"))
        terminal.wait_for(lambda s: "no rate " in s and "0/s" not in s and "every" not in s)
        terminal.keys("t")
        terminal.wait_for("700")
        terminal = self.monitor("replay", self.write("total", "700,,cs,9,100.00,,\n"))
        terminal.wait_for(lambda s: re.search(r"totals +1/1", s) and "every" not in s)

    def test_a_file_that_is_neither(self):
        terminal = self.monitor("replay", self.write("notes.txt", "hello\n"))
        self.assertEqual(terminal.wait_for_exit(), 1)
        terminal.wait_for("notes.txt")
        terminal.assert_restored()
