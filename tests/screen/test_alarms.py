"""Warning colours, the line that says what stands out, and the scales."""

import json
import re

from support.fake import HARDWARE, INSTRUCTIONS, SOFTWARE, on_fake, rates
from support.screens import ScreenCase, in_order

BUSY = 0x20000
ALL_IS_WELL = "Nothing is past its threshold."

# Orange and red text, and the yellow badge, in the theme for any background.
WARNING = re.compile(r"\x1b\[(?:38;5;166|38;5;167|48;5;214)m")


def stalled(cpu, busy):
    """Rules for a CPU with an ipc of 0.2."""
    return [*rates({INSTRUCTIONS: 4e8}, type=HARDWARE, cpu=cpu),
            *rates({BUSY: busy * 1e9}, type=SOFTWARE, cpu=cpu)]


class Alarms(ScreenCase):
    def server(self, *arguments, **script):
        return self.faked(*arguments, size=(80, 24), interval=300, cpus=256, sockets=2, **script)

    def test_a_healthy_machine_has_no_warning_colour(self):
        terminal = self.server(varied=True)
        terminal.wait_for(in_order(ALL_IS_WELL, "↑100%", "busiest cpu", "100% │", "lowest  cpu"))
        self.assertNotRegex(terminal.capture(colors=True), WARNING)

    def test_the_sick_cpu_is_named_marked_and_zoomed_into(self):
        terminal = self.server(events=stalled(37, busy=0.6))
        screen = terminal.wait_for(in_order("ipc is low on cpu37 (0.20).", "lowest  cpu37 0.20"))
        self.assertEqual(screen.count("!"), 1)
        self.assertRegex(terminal.capture(colors=True), WARNING)
        terminal.keys("Down", "Enter")
        terminal.wait_for("› cpu37")

    def test_an_idle_cpus_ratio_never_alarms(self):
        terminal = self.server(events=stalled(37, busy=0.05))
        screen = terminal.wait_for(in_order(ALL_IS_WELL, "lowest  cpu", "idle"))
        self.assertNotIn("cpu37", screen)
        self.assertNotRegex(terminal.capture(colors=True), WARNING)

    def test_a_saturated_cpu_shows_to_an_ordinary_user(self):
        self.server(hot_cpu=201, allow="user").wait_for(
            in_order("cpu201 is 100% busy.", "busiest cpu201"))

    def test_a_catalogs_threshold_counts(self):
        self.write("catalog/metrics.json", json.dumps([{
            "MetricName": "switching", "MetricExpr": "cs / duration_time",
            "MetricThreshold": "switching > 3000", "BriefDescription": "Switches a second"}]))
        terminal = self.faked("--catalog", "catalog/metrics.json", "-M", "switching", hot_cpu=2)
        terminal.wait_for("switching is high on cpu2 ")

    def test_top_down_of_an_idle_machine_has_no_warning_colour(self):
        terminal = self.faked(machine="alderlake", events=rates({BUSY: 2e7}, type=SOFTWARE),
                              interval=300)
        terminal.keys("3")
        terminal.wait_for(in_order("Little is running", "history ↑"))
        self.assertNotRegex(terminal.capture(colors=True), WARNING)


class Marks(ScreenCase):
    def test_a_partial_sum_is_marked_in_the_graph_and_the_peak(self):
        terminal = self.faked("-e", "cs", events=[{"type": SOFTWARE, "cpu": 1, "errno": 22}])
        terminal.wait_for(re.compile(r"≥.*\?{3}", re.DOTALL))
        terminal.keys("Enter")
        terminal.wait_for(re.compile(r"\?{3}.*› all +≥\S+ k +≥\S+ k +≥\S+ k +≥", re.DOTALL))


class Order(ScreenCase):
    def test_p_cores_come_before_e_cores(self):
        terminal = self.faked(machine="alderlake", size=(200, 60))
        for key, first, second in (("1", "ipc (P)", "ipc (E)"), ("3", "  cpu_core", "  cpu_atom"),
                                   ("5", "✓ cpu_core", "✓ cpu_atom"),
                                   ("6", "✓ ipc (P)", "ipc (E)")):
            terminal.keys(key)
            terminal.wait_for(in_order(f"[{key} ", first, second))

    def test_in_a_replay_of_stat_too(self):
        self.pmtop("stat", "-a", "-n1", "-I20", "-M", "ipc", "--record", "r",
                   **on_fake(self, machine="alderlake"))
        self.monitor("replay", "r").wait_for(in_order("ipc (P)", "ipc (E)"))


class StoredSets(ScreenCase):
    def test_a_formula_of_ones_own_keeps_a_name_that_is_now_built_in(self):
        self.write_set("mine", ["effective_frequency", {"name": "cpu_busy", "formula": "7"}])
        terminal = self.faked("-s", "mine")
        terminal.wait_for(
            re.compile(r"busy ~?\d\d%.*effective_frequency.*cpu_busy\W+7\.00", re.DOTALL))
