"""Top-down's drilling, splits and leaves, and the rows of caches and memory channels."""

import re

from support import machines
from support.fake import rates
from support.screens import ScreenCase, in_order, near

MEMORY_BOUND, READS, WRITES = 0x8700, 0xcf05, 0xf005
HYPERVISOR = 1 << 31


class TopDown(ScreenCase):
    def tree(self, **script):
        """Of a CPU's 1e10 slots, 30% wait for the back end, and 25% for memory."""
        terminal = self.faked("-e", "cs", machine="sapphirerapids",
                              events=rates({MEMORY_BOUND: 2.5e9}, pmu="cpu"), **script)
        terminal.keys("3")
        terminal.wait_for("Bottleneck: Backend bound 30%. Open it to see why.")
        return terminal

    def test_drilling_opens_the_path_to_the_bottleneck_and_closes_the_rest(self):
        terminal = self.tree()
        terminal.keys("Enter")
        terminal.wait_for("Fetch latency")
        terminal.keys("d")
        screen = terminal.wait_for(in_order("Backend bound 30%, then Memory bound 25%. Drilling.",
                                            "╭ memory_bound "))
        self.assertNotIn("Fetch latency", screen)
        terminal.keys("Up")
        terminal.wait_for_absence("Drilling.")

    def test_a_node_splits_by_socket_and_then_by_cpu(self):
        terminal = self.tree(size=(100, 50))
        terminal.keys("a")
        terminal.wait_for(near("socket1", 20))
        terminal.keys("a")
        terminal.wait_for(near("cpu15", 20))
        terminal.keys("a")
        terminal.wait_for("Marked when")

    def test_enter_on_a_leaf_samples_its_event_and_escape_comes_back(self):
        terminal = self.tree()
        terminal.keys("d")
        terminal.wait_for("╭ memory_bound ")
        terminal.keys("Enter")
        terminal.wait_for(in_order("[7 Functions]", "TOPDOWN.MEMORY_BOUND_SLOTS"))
        terminal.keys("Escape")
        terminal.wait_for(in_order("[3 Top-down]", "╭ memory_bound "))


class TopDownWithoutPmu(ScreenCase):
    def guest(self, cpu_id="GenuineIntel-6-6A-6", **options):
        machine = machines.x86(cpu_id)
        machine.description["cpuid"]["0x1"][2] = hex(HYPERVISOR)
        machine.description["files"] = {path: text for path, text in machine.files.items()
                                        if not path.startswith(f"{machines.DEVICES}/cpu/")}
        terminal = self.faked("-e", "cs", machine=machine.description, **options)
        terminal.keys("3")
        return terminal

    def test_the_reason_is_whole(self):
        for size in (80, 24), (40, 12):
            screen = self.guest(size=size).wait_for(in_order("Not counting:", "Frontend bound"))
            self.assertRegex(" ".join(screen.split()), "hides the PMU[^…]*instance › Frontend")

    def test_no_leaf_is_offered_and_no_catalog_advised(self):
        terminal = self.guest()
        terminal.wait_for(in_order("Not counting", "\n q quit"))
        terminal.keys("Enter")
        terminal.wait_for("Frontend bound cannot count: ")
        self.guest("AuthenticAMD-23-31-0").wait_for("Top-down needs hardware counters: ")


class Rows(ScreenCase):
    def regroup_until(self, terminal, label):
        for _ in range(8):
            if label in self.settle(terminal):
                return
            terminal.keys("a")
        self.fail(f"no grouping has the row {label}")

    def test_one_hot_memory_channel_shows(self):
        events = [*rates({READS: 1e8, WRITES: 0}, pmu="uncore_imc_3"),
                  *rates({READS: 1e7, WRITES: 0}, pmu="uncore_imc_4")]
        terminal = self.faked("-M", "memory_bandwidth", machine="sapphirerapids", events=events)
        terminal.wait_for("socket1")
        terminal.type("aaaa")  # by core, socket, node and instance
        terminal.wait_for(near("s1 imc_3", 6.4))
        terminal.wait_for(near("s0 imc_4", 0.64))

    def test_each_cache_has_a_row(self):
        terminal = self.faked("-e", "cs", machine="zen5-server")
        self.regroup_until(terminal, "cache1")

    def test_beside_a_command_the_machines_counts_are_labelled(self):
        terminal = self.faked("-M", "memory_bandwidth,ipc", "--", "sleep", "60",
                              machine="sapphirerapids")
        screen = terminal.wait_for("whole machine")
        self.assertEqual(len(re.findall("whole machine", screen)), 1)
