"""The Live view and the zoomed pane, at the fake kernel's known rates."""

import re

from support.fake import CYCLES, HARDWARE, SOFTWARE
from support.screens import ScreenCase, cpu_labels, figure, figures, in_order, near

CONTEXT_SWITCHES = 3


def total_of(screen):
    """In a zoomed pane."""
    return (figures(screen, "› all")[3:] or [0])[0]


def history_length(screen):
    return len(re.findall("[▁-█]", "".join(re.findall("cpu0[^│]*", screen)[:1])))


class FirstScreen(ScreenCase):
    def test_counts_with_no_options_and_leads_with_the_load(self):
        terminal = self.faked(interval=None, size=(80, 24))
        screen = terminal.wait_for(near("ipc", 1.5))
        self.assertAlmostEqual(figure(screen, "› cpu_busy"), 50, delta=2)
        self.assertRegex(screen,
                         r"pmtop .*all CPUs +busy \S+%.* every 1.0 s +\d\d:\d\d:\d\d\n\[1 Live\]")

    def test_without_a_pmu_one_line_says_why(self):
        self.require_counting("cpus")
        if self.can_count("hardware"):
            self.skipTest("this machine has a hardware PMU")
        screen = self.monitor("-I50").wait_for(lambda s: figure(s, "context-switches") > 0)
        self.assertRegex(screen, r"No hardware counters: \w+")
        self.assertNotIn("cannot count", screen)

    def test_estimates_are_marked_with_their_coverage(self):
        terminal = self.faked("-e", "cycles,instructions,branches,branch-misses",
                              counters=2, held=0)
        terminal.wait_for(re.compile(r"cycles\W+~\d.*\b\d\d% counted", re.DOTALL))

    def test_a_counter_that_fails_says_why_and_shows_no_number(self):
        terminal = self.faked("-e", "cycles,cs",
                              events=[{"type": HARDWARE, "config": CYCLES, "errno": 16}])
        screen = terminal.wait_for(re.compile(r"cycles .*not counted.*\n│( \S+){5}"))
        self.assertEqual(figures(screen, "cycles"), [])
        terminal.wait_for(near("cs", 8000))


class Selection(ScreenCase):
    def test_toggling_keeps_the_others_totals_and_history(self):
        terminal = self.faked("-e", "cs", size=(130, 10))
        terminal.keys("t")
        before = terminal.wait_for(lambda s: "totals" in s and figure(s, "cpu0") > 1500
                                   and history_length(s) >= 10)
        self.answer(terminal, "/", "minor-faults")
        terminal.keys("Space", "Space", "Space", "1")
        terminal.wait_for(in_order("[1 Live]", "minor-faults"))
        terminal.keys("End", "Space")
        after = terminal.wait_for_absence("minor-faults")
        self.assertGreaterEqual(figure(after, "cpu0"), figure(before, "cpu0"))
        self.assertGreaterEqual(history_length(after), history_length(before))

    def test_typing_an_event_and_a_formula(self):
        terminal = self.faked("-e", "cs")
        self.answer(terminal, "e", "page-fautls")
        terminal.wait_for(in_order("page-faults", "NAME=FORMULA: page-fautls"))
        terminal.type("\x15ratio=faults / / cs\r")
        terminal.wait_for("column")
        terminal.type("\x15ratio=faults / cs\r")
        terminal.wait_for(near("› ratio", 2.5))
        terminal.keys("Enter")
        terminal.wait_for(in_order("mean", "faults / cs"))

    def test_reordering_and_removing_panes(self):
        terminal = self.faked("-e", "cs,faults,migrations")
        terminal.keys("J", "J")
        terminal.wait_for(in_order("faults", "migrations", "› cs"))
        terminal.keys("K")
        terminal.wait_for(in_order("faults", "› cs", "migrations"))
        terminal.keys("Space", "Space", "Space")
        terminal.wait_for("Nothing is watched")


class Shapes(ScreenCase):
    def test_256_cpus_name_the_busiest_at_80x24(self):
        for arguments, word in (([], "busiest"), (["-e", "cs"], "highest")):
            terminal = self.faked(*arguments, size=(80, 24), interval=200, cpus=256, sockets=2,
                                  varied=True, hot_cpu=201)
            terminal.wait_for(in_order("socket0", "socket1", f"{word} cpu201 "))

    def test_a_heat_map_has_the_value_where_other_panes_do_and_keeps_scale_and_legend(self):
        for size, script in (((40, 12), {"machine": "zen5-server", "cpus": 256}),
                             ((80, 24), {"machine": "alderlake"}), ((80, 24), {"cpus": 256})):
            terminal = self.faked(size=size, interval=200, **script)
            terminal.wait_for(re.compile(r"cpu_busy ─+ (\S+%) ╮.*?\n(?=.*↑100%)(│.*\n)*?"
                                         r"│ all [^│]* \1 │(.*\n)+│ busiest[^│]* 0 ·▪■■■ 100% │"))
            terminal.close()

    def test_the_pager_leaves_the_scale_and_the_caveats_whole(self):
        terminal = self.faked("-e", "cs,faults:u,faults:u,migrations", size=(40, 12))
        scale = r"↑[\d.]+ k"
        terminal.wait_for(re.compile(rf"╰─+ 1 of 4↓  all {scale}, rows {scale} ╯"))
        terminal.keys("Down")
        terminal.wait_for(re.compile(rf"(?s)↑2 of 4↓.*╰ user mode  all {scale}, rows {scale} ╯"))
        terminal.resize(30, 12)
        terminal.wait_for(re.compile(rf"(?s)┃.*╰ user mode  {scale} {scale} ╯"))

    def test_a_scale_moves_to_the_top_border_when_caveats_fill_the_bottom_one(self):
        terminal = self.faked("-e", "cycles:u,branches:u", counters=1, held=0, size=(40, 24))
        terminal.wait_for(re.compile(r"(?s)cycles:u ─+ ↑\S+ G .*% counted, user mode ─+ ↑\S+ G ╯"))

    def test_sparse_cpus_keep_their_numbers(self):
        terminal = self.faked("-e", "cs", "-C", "1,5-6", cpus=8, hot_cpu=5)
        screen = terminal.wait_for(near("cpu5", 4000))
        self.assertEqual(cpu_labels(screen), ["cpu1", "cpu5", "cpu6"])

    def test_an_offline_cpu_says_so(self):
        terminal = self.faked("-e", "cs", hotplug=[{"cpu": 2, "online": False, "at_ms": 200}])
        terminal.wait_for(re.compile("cpu2 .*offline"))
        terminal.wait_for(near("cs", 6000))
        terminal.wait_for(near("cpu3", 2000))

    def test_core_types_are_told_apart(self):
        terminal = self.faked("-e", "cycles", machine="alderlake")
        screen = terminal.wait_for(near("cycles (P)", 8e9))
        self.assertEqual(sorted(re.findall(r"cpu(\d+) ([PE])", screen), key=lambda x: int(x[0])),
                         [(str(cpu), "P" if cpu < 4 else "E") for cpu in range(12)])

    def test_grouping(self):
        terminal = self.faked("-e", "cs", cpus=8, sockets=2, threads=2)
        for label, rate in (("cpu7", 2000), ("socket1-core1", 4000), ("socket1", 8000),
                            ("node1", 8000), ("cpu7", 2000)):
            terminal.wait_for(near(label, rate))
            terminal.keys("a")

    def test_grouping_from_the_command_line(self):
        self.faked("-e", "cs", "--per-socket", cpus=8, sockets=2).wait_for(near("socket1", 8000))

    def test_sorting(self):
        terminal = self.faked("-e", "cs", events=[
            {"type": SOFTWARE, "config": CONTEXT_SWITCHES, "cpu": cpu, "rate": rate}
            for cpu, rate in enumerate((2e4, 4e4, 1e4, 3e4))])
        for key, order in ((">", "1302"), (">", "2031"), ("<", "1302"), ("<", "0123")):
            terminal.keys(key)
            screen = terminal.wait_for(lambda s: cpu_labels(s) == [f"cpu{n}" for n in order])
            self.assertEqual("highest" in screen, order == "1302")

    def test_styles(self):
        terminal = self.faked("-e", "cs,faults", hot_cpu=2)
        terminal.keys("v")
        terminal.wait_for("highest cpu2")
        terminal.keys("v")
        terminal.wait_for(near("cpu2", 10000, column=1))
        terminal.keys("v")
        terminal.wait_for("› cs")


class Time(ScreenCase):
    def test_totals_and_zeroing(self):
        terminal = self.faked("-e", "cs")
        terminal.keys("t")
        terminal.wait_for(lambda screen: "totals" in screen and figure(screen, "cpu0") > 1000)
        terminal.keys("p", "z")
        terminal.wait_for(lambda screen: "paused" in screen and not figure(screen, "cpu0") > 0)
        terminal.keys("p", "t")
        terminal.wait_for(near("cpu0", 2000))

    def test_freezing_holds_the_picture_while_counting_goes_on(self):
        terminal = self.faked("-e", "cs")
        terminal.keys("Enter")
        terminal.wait_for(lambda screen: total_of(screen) > 2000)
        terminal.keys("p")
        terminal.wait_for("paused")
        frozen = self.settle(terminal)
        self.pmtop("stat", "-I100", "-n5", "-e", "cs", fake=True)
        self.assertEqual(self.settle(terminal), frozen)
        terminal.keys("Z")
        terminal.wait_for_absence("paused")
        self.assertGreater(total_of(self.settle(terminal)), total_of(frozen) + 0.4 * 8000)

    def test_stepping_shows_earlier_intervals(self):
        terminal = self.faked("-e", "cs", size=(400, 10))
        terminal.wait_for(lambda screen: history_length(screen) > 5)
        terminal.keys("p")
        length = history_length(self.settle(terminal))
        terminal.keys("[", "[", "[", "]")
        screen = self.settle(terminal)
        self.assertIn("paused -", screen)
        self.assertEqual(history_length(screen), length - 2)

    def test_changing_the_interval_leaves_no_spike(self):
        terminal = self.faked("-e", "cs", interval=200)
        terminal.keys("Enter")
        total = total_of(terminal.wait_for(near("› all", 8000)))
        for key, pace in (("+", "500 ms"), ("-", "200 ms"), ("-", "100 ms")):
            terminal.keys(key)
            screen = terminal.wait_for(lambda s: f"every {pace}" in s and total_of(s) > total)
            total = total_of(screen)
        self.assertLess(figures(screen, "› all")[2], 1.5 * 8000)

    def test_zoom_has_axes_statistics_and_the_description(self):
        terminal = self.faked("-e", "cs,faults", hot_cpu=1)
        terminal.keys("Enter")
        terminal.wait_for(in_order("0 ┤", "now", "mean", "peak", "total", "cpu3", "task"))
        terminal.wait_for(near("cpu1", 4000, column=1))
        terminal.keys("Right")
        terminal.wait_for(near("cpu1", 10000))
        terminal.keys("Escape")
        terminal.wait_for(in_order("cs", "› faults"))
