"""CPUs that go and come, and many of them."""

import itertools
import unittest

from support import jsonl_rows, one_row
from support.guest import Guest

STAT = "pmtop stat --format jsonl -a -A"
# `await N` waits until N more intervals have been written.
HELPERS = """
await() {
    goal=$(( $(wc -l <rows) + 8 * $1 ))
    while [ $(wc -l <rows) -lt $goal ]; do usleep 20000; done
}
plug() { echo $2 >/sys/devices/system/cpu/cpu$1/online; }
: >rows
"""


def during(steps, events="cycles,cpu-clock"):
    return (f"{HELPERS}{STAT} -I 300 -e {events} >rows & "
            f"await 2; {steps}; await 4; kill $!; wait; cat rows")


class Hotplug(unittest.TestCase):
    kernel = "6.1"

    @classmethod
    def setUpClass(cls):
        cls.results = Guest(kernel=cls.kernel, smp=4, maxcpus=3).run({
            "late": during("plug 3 1"),
            "long": during("plug 1 0; await 3; plug 1 1"),
            "quick": during("plug 2 0; plug 2 1", events="cycles,instructions")})

    def check(self, name, cpu, *stories):
        rows = jsonl_rows(self.results[name].stdout)
        self.assertEqual({row["state"] for row in rows if row["scope"] == "cpu0"}, {"exact"})
        for event in {row["name"] for row in rows}:
            own = [row for row in rows if (row["scope"], row["name"]) == (cpu, event)]
            self.assertIn([state for state, _ in itertools.groupby(row["state"] for row in own)],
                          stories)
            self.assertGreater(own[-2]["value"], 0)
            for row in own:
                self.assertEqual(row["value"] is None, row["state"] == "offline")
                # The emulated cycle counter runs at 1 GHz, idle or not.
                if event == "cycles" and row["state"] == "exact" and row is not own[-1]:
                    self.assertAlmostEqual(row["rate"], 1e9, delta=2e7)

    def test_a_cpu_that_was_offline_at_the_start(self):
        self.check("late", "cpu3", ["offline", "partial", "exact"])

    def test_a_cpu_that_goes_and_returns(self):
        self.check("long", "cpu1", ["exact", "partial", "offline", "partial", "exact"])

    def test_a_quick_off_and_on(self):
        self.check("quick", "cpu2", ["exact", "partial", "exact"])


class HotplugOnANewerKernel(Hotplug):
    kernel = "6.12"


class ManyCpus(unittest.TestCase):
    def test_64_cpus_need_no_more_than_the_default_descriptor_limit(self):
        software = ("cs faults minor-faults major-faults migrations alignment-faults "
                    "emulation-faults")
        events = ["cycles", "instructions", "cpu-clock",
                  *(name + mode for name in software.split() for mode in ("", ":k"))]
        results = Guest(smp=64, memory=1024).run({
            "limit": "ulimit -n", "stat": f"{STAT} -n1 -I 100 -e {','.join(events)}"}, timeout=900)
        self.assertLess(int(results["limit"].stdout), 64 * len(events))
        rows = jsonl_rows(results["stat"].stdout)
        self.assertEqual([row["state"] for row in rows], ["exact"] * 64 * len(events))
        self.assertGreater(one_row(rows, name="cycles", scope="cpu63")["value"], 0)
