"""The Catalog, Machine and Top-down views."""

import json
import re

from support.catalogs import HEADER, event
from support.screens import ScreenCase, in_order, near


class Browsing(ScreenCase):
    def test_the_tree_folds(self):
        terminal = self.faked()
        terminal.keys("2")
        terminal.wait_for("▾ Questions")
        terminal.keys("Left")
        terminal.wait_for(in_order("▸ Questions", "▾ CPU events", "▸ branch", "▸ cache"))
        terminal.keys("Down", "Down", "Right", "Down")
        terminal.wait_for(re.compile(r"▾ branch.*\n› +\[ \]"))
        terminal.keys("Left", "Left", "Left", "Left")
        terminal.wait_for(re.compile("›▸ CPU events.*Metrics", re.DOTALL))

    def test_search_narrows_as_it_is_typed(self):
        terminal = self.faked(machine="skylake")
        terminal.type("/miss rqsts l2")
        screen = terminal.wait_for(in_order("/ miss rqsts l2", " of ", "L2_RQSTS."))
        second = re.search(r"\[ \] (\S+)", screen.split("\n")[4])[1]
        terminal.keys("Down", "Enter")
        terminal.wait_for(in_order("/ miss rqsts l2", f"╭ {second} ", "Space watch"))
        terminal.keys("Enter")
        terminal.wait_for(in_order(f"╭ {second} ", "Encoding", "cpu/event=0x24"))
        terminal.keys("Escape")
        terminal.wait_for("/ miss rqsts l2")
        terminal.keys("Escape")
        terminal.wait_for("▾ CPU events")

    def test_a_watched_row_shows_its_total_and_wide_screens_the_panes(self):
        terminal = self.faked("-e", "cs", size=(139, 30))
        self.answer(terminal, "/", "page-faults")
        terminal.keys("Space")
        self.assertNotIn("cpu3", terminal.wait_for(near("[x] page-faults", 20000)))
        terminal.resize(140, 30)
        terminal.wait_for(in_order("[x] page-faults", "cpu3"))

    def test_filters(self):
        terminal = self.faked("-e", "cs,faults")
        terminal.keys("2", "f", "f", "f")
        screen = terminal.wait_for(re.compile(r"watched +2 of"))
        self.assertEqual(sorted(re.findall(r"\[.\] (\S+)", screen)),
                         ["context-switches", "page-faults"])

    def test_where_nothing_is_allowed_it_opens_with_the_load_and_the_fix(self):
        terminal = self.faked(allow="nothing")
        terminal.wait_for(in_order("Only how busy the CPUs are: perf_event_paranoid", "sudo "))
        terminal.wait_for(near("› cpu_busy", 50))
        self.answer(terminal, "/", "minor-faults")
        terminal.keys("Space")
        terminal.wait_for(in_order("[-] minor-faults", "cannot count", "paranoid"))


class DescribedMachines(ScreenCase):
    def described(self, name, *arguments):
        terminal = self.opened(self.monitor("--machine", name, *arguments, size=(120, 40)))
        terminal.wait_for(in_order("described machine, not counting", "[5 Machine]"))
        return terminal

    def test_a_counter_set_that_is_not_authorized(self):
        terminal = self.described("z15")
        terminal.wait_for(re.compile("✓ basic +6 counters"))
        terminal.wait_for(re.compile("✗ crypto +not authorized"))
        terminal.click(*terminal.locate("✗ crypto"))
        terminal.keys("Enter")
        terminal.wait_for(in_order("[2 Catalog]", "[-]", "not authorized"))
        terminal.keys("Space")
        self.assertNotIn("[x]", terminal.wait_for(in_order("cannot count", "profile")))

    def test_a_disabled_event_cannot_be_watched_under_any_name(self):
        terminal = self.described("skylake", "-e", "cs")
        terminal.wait_for(re.compile("✗ llc-misses +disabled, EBX bit 4"))
        for name in ("llc-misses", "cache-misses", "LONGEST_LAT_CACHE.MISS"):
            self.answer(terminal, "/", name)
            terminal.keys("Space")
            terminal.wait_for(in_order(f"/ {name}", "›[-]", "cannot count (disabled", "bit 4"))
            self.answer(terminal, "e", name)
            terminal.wait_for(in_order("cannot count (disabled", f"FORMULA: {name}"))
            terminal.keys("Escape")
            terminal.wait_for_absence("FORMULA:")
        self.answer(terminal, "W", "tried")
        terminal.wait_for("Saved")
        self.assertEqual(self.saved_events("tried"), ["cs"])

    def test_a_set_is_put_together_there_and_nothing_is_counted(self):
        terminal = self.described("z15", "-e", "cs")
        self.answer(terminal, "/", "L1D_DIR_WRITES")
        terminal.keys("Space", "1")
        self.assertNotIn("/s", terminal.wait_for(in_order("[1 Live]", "L1D_DIR_WRITES")))
        self.answer(terminal, "W", "mainframe")
        terminal.wait_for("Saved")
        self.assertEqual(self.saved_events("mainframe"), ["cs", "L1D_DIR_WRITES"])


def node(name, formula, groups, threshold):
    return {"MetricName": name, "MetricExpr": formula, "MetricGroup": groups, "ScaleUnit": "100%",
            "MetricThreshold": f"{name} > {threshold}", "BriefDescription": f"All about {name}"}


class FilteredEvents(ScreenCase):
    def test_a_first_level_that_does_not_add_up_gets_no_verdict(self):
        terminal = self.faked("-e", "cs", cpus=1, threads=1, events=[
            {"pmu": "cpu", "rate": 1e5}, {"pmu": "cpu", "config": 0x76, "rate": 1e9}])
        terminal.keys("3")
        screen = terminal.wait_for(in_order("Suspect: ", "selftest", "Frontend bound", "!"))
        self.assertNotIn("No stall", screen)


class TopDown(ScreenCase):
    """Two counters serve the first level exactly, so a third event shows as sharing."""

    def setUp(self):
        super().setUp()
        self.write("toy/arch/x86/mapfile.csv", HEADER + "AuthenticAMD-26-.*,v1,toy,core\n")
        self.write("toy/arch/x86/toy/pipeline.json", json.dumps([
            event("TOY.FRONT", "0x11"), event("TOY.BACK", "0x12"), event("TOY.DEEP", "0x13"),
            node("tma_frontend_bound", "TOY.FRONT / 1e9 / duration_time", "TopdownL1", 0.2),
            node("tma_backend_bound", "TOY.BACK / 1e9 / duration_time", "TopdownL1", 0.2),
            node("tma_memory_bound", "TOY.DEEP / 1e9 / duration_time",
                 "TopdownL2;tma_backend_bound_group", 0.2)]))
        self.pmtop("catalog", "import", self.tmp / "toy")

    def test_opening_a_node_counts_its_children_and_closing_stops_them(self):
        terminal = self.faked("-e", "cs", cpus=1, threads=1, counters=2, held=0, events=[
            {"pmu": "cpu", "config": code, "rate": rate}
            for code, rate in ((0x11, 1e8), (0x12, 6e8), (0x13, 4e8))])
        terminal.keys("3")
        exact = re.compile(
            r"Frontend bound[^~\n]* 10.0% [^◆\n]*\n.*Backend bound[^~\n]* 60.0% ◆", re.S)
        terminal.wait_for(exact)
        terminal.wait_for(in_order("Bottleneck: Backend bound 60%", "All about tma_backend_bound"))
        terminal.keys("Down", "Enter")
        terminal.wait_for(re.compile(r"Memory bound.* ~40.0% ◆"))
        terminal.wait_for("Backend bound 60%, then Memory bound 40%")
        terminal.keys("Left")
        self.assertNotIn("Memory bound", terminal.wait_for(exact))
        terminal.keys("Space", "1")
        terminal.wait_for(near("tma_backend_bound", 60))

    def test_without_counting_the_tree_is_documentation(self):
        terminal = self.faked(allow="nothing")
        terminal.keys("3", "Down", "Right")
        terminal.wait_for(in_order("Not counting: ", "Memory bound", "All about tma_memory_bound"))
