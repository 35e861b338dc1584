"""The Functions view, and the path to it from an event."""

import os
import re

from support import wait_until
from support.fake import on_fake
from support.profiles import ProfileCase, folded

TOP_ROW = re.compile(r"› +[78]\d\.\d% .* many_faults +hot")


def sampling_rings(terminal):
    """The large mappings of perf events."""
    with open(f"/proc/{terminal.pid}/maps") as maps:
        ranges = [line.split()[0].split("-") for line in maps if "[perf_event]" in line]
    return [end for start, end in ranges if int(end, 16) - int(start, 16) > 1 << 21]


class Functions(ProfileCase):
    def open_on_faults(self, **options):
        self.process = self.start(self.hot("faults", 0))
        os.setpriority(os.PRIO_PROCESS, self.process.pid, 5)
        terminal = self.monitor("-e", "faults", "-I", "100", "-p", self.process.pid, **options)
        terminal.wait_for("faults")
        terminal.keys("4")
        terminal.wait_for(re.compile(rf"{self.process.pid} +.*hot"))
        terminal.keys(">", "Enter")
        terminal.wait_for(TOP_ROW)
        return terminal

    def test_the_cursor_leaves_a_bar_its_colour(self):
        self.require_counting("cpus")
        colored = self.open_on_faults().wait_for(re.compile("›.*█"), colors=True)
        self.assertRegex(re.search("›.*?█", colored)[0], r"\x1b\[(0|49)m")

    def test_enter_leads_from_the_event_to_the_line_and_esc_back(self):
        self.require_counting("cpus")
        process = self.start(self.workload("hot", "faults", 0, cpu=0))
        terminal = self.monitor("-e", "faults", "-I", "100", "-C", "0,1" if os.cpu_count() > 1
                                else "0", size=(80, 24))
        terminal.wait_for("cpu0")
        terminal.keys("Enter")
        terminal.wait_for("mean")
        terminal.keys("Down", "Enter")
        terminal.wait_for("Processes on cpu0")
        terminal.type(f"/{process.pid}\r")
        terminal.wait_for(re.compile(rf"› *{process.pid} "))
        terminal.keys("Enter")
        screen = terminal.wait_for(TOP_ROW)
        self.assertIn(f"cpu0 › hot ({process.pid}) › faults", screen)
        self.assertRegex(screen, r"[\d,]+ samples, [\d,]+ lost")
        self.assertRegex(screen, r"(?s)±\d.*called from +run_faults 100%")
        terminal.keys("Enter")
        terminal.wait_for(re.compile(r"› *100.0% .*hot\.c:\d+ +memory\[page"))
        terminal.keys("Enter")
        terminal.wait_for("workloads/hot.c:")
        for wanted in ("of its self", "module", "Processes on cpu0"):
            terminal.keys("Escape")
            terminal.wait_for(wanted)
            terminal.wait_for_absence("workloads/hot.c:")

    def test_the_tree_and_the_flame_graph_keep_the_chosen_function(self):
        terminal = self.open_on_faults()
        terminal.keys("v")
        terminal.wait_for(re.compile(r"(?s)▾ run_faults.*\n│›[^\n]* many_faults"))
        terminal.keys("Left", "Left")
        terminal.wait_for(re.compile(r"›.*▸ run_faults"))
        terminal.keys("v")
        terminal.wait_for("›run_faults")
        terminal.keys("Up", "Right")
        terminal.wait_for("›few_faults")
        terminal.keys("Space")
        terminal.wait_for_absence("many_faults")
        terminal.keys("Escape")
        terminal.wait_for("many_faults")

    def test_filter_freeze_export_and_zero(self):
        terminal = self.open_on_faults()
        terminal.type("/few\r")
        terminal.wait_for(lambda screen: "filter: few" in screen and "many_faults" not in screen)
        terminal.keys("Escape", "p")
        terminal.wait_for("paused")
        for name in ("first", "second"):
            terminal.type(f"x\x15{name}.folded\r")
            terminal.wait_for(f"folded stacks to {name}")
            faults = int(open(f"/proc/{self.process.pid}/stat").read().split()[9])
            wait_until(lambda: int(open(f"/proc/{self.process.pid}/stat").read().split()[9])
                       > faults + 20000)
        first = folded((self.tmp / "first.folded").read_text())
        self.assertEqual(first, folded((self.tmp / "second.folded").read_text()))
        self.assertRegex(max(first, key=first.get), ";many_faults$")
        terminal.type("x\x15first.folded\r")
        terminal.wait_for("exists. Replace it?")
        terminal.type("nx\x15p.pprof\r")
        terminal.wait_for("a pprof profile")
        self.process.send_signal(19)
        terminal.keys("z")
        terminal.wait_for("No sample yet")

    def test_sampling_ends_with_the_view_or_the_process(self):
        terminal = self.open_on_faults()
        if not sampling_rings(terminal):
            self.skipTest("this user's rings are too small to be told from those that count")
        terminal.keys("1")
        wait_until(lambda: not sampling_rings(terminal))
        terminal.keys("7")
        terminal.wait_for("many_faults")
        self.process.kill()
        self.assertIn("many_faults", terminal.wait_for("(ended)"))
        self.assertEqual(sampling_rings(terminal), [])

    def test_w_shows_where_threads_wait(self):
        self.require_counting("kernel")
        terminal = self.monitor("-e", "cs", "--", *self.hot("waits", 0))
        terminal.wait_for("Functions")
        terminal.keys("7", "w")
        terminal.wait_for(re.compile(r"(?s)off-CPU.*›[^\n]* sleeps_long.*usleep\(200000\)"))

    def test_a_metric_offers_its_inputs(self):
        process = self.start(self.hot("faults", 0))
        terminal = self.monitor("-M", "per_ms=faults / task\\-clock", "-I", "100",
                                "-p", process.pid)
        terminal.wait_for("per_ms")
        terminal.keys("4")
        terminal.wait_for(re.compile(rf"{process.pid} +.*hot"))
        terminal.keys(">", "Enter")
        terminal.wait_for("an input of per_ms")
        terminal.keys(">")
        terminal.wait_for("› task-clock")

    def test_it_says_when_it_holds_counters(self):
        terminal = self.monitor("-e", "ipc", **on_fake(self))
        terminal.wait_for("ipc")
        terminal.keys("7")
        terminal.wait_for("Sampling holds 2 of each CPU's counters")

    def test_where_nothing_counts_it_says_so(self):
        terminal = self.monitor("--machine", "zen5")
        terminal.wait_for("Functions")
        terminal.keys("7", "w", "Enter", "v")
        terminal.wait_for("Nothing is being counted")
