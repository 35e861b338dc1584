"""What the tables and the encoder make of common machines, on the fake kernel."""

import json

from support import TestCase, one_row, real_machines
from support.fake import on_fake, rates


class RealMachineCase(TestCase):
    def describe(self, machine, name):
        """The lines of `describe`, as one text without its wrapping."""
        path = self.write("machine.json", json.dumps(machine))
        return " ".join(self.pmtop("describe", "--machine", path, name).stdout.split())

    def count(self, machine, *options, **script):
        return self.stat("-a", "-n1", "-I100", *options, **on_fake(self, machine=machine, **script))


class Descriptions(RealMachineCase):
    def test_each_machine_gets_its_own_tables(self):
        own_events = {
            "skylake-smt": "IDQ_UOPS_NOT_DELIVERED.CORE", "icelake": "INT_MISC.CLEARS_COUNT",
            "sapphirerapids": "topdown-mem-bound", "alderlake": "TOPDOWN_FE_BOUND.ALL",
            "alderlake-no-e-cores": "INT_MISC.UOP_DROPPING", "lunarlake": "TOPDOWN_RETIRING.ALL_P",
            "zen2": "ls_mab_alloc.loads", "zen4": "ex_ret_ops", "zen5": "ex_ret_ops",
            "neoverse-n1": "LL_CACHE_MISS_RD", "neoverse-v2": "STALL_SLOT", "z16": "DCW_REQ",
            "kvm-guest": "UOPS_RETIRED.RETIRE_SLOTS"}
        for name in real_machines.MACHINES:
            with self.subTest(machine=name):
                rows = self.count(real_machines.describe(name, False), "-e", own_events[name])
                self.assertEqual({row["state"] for row in rows}, {"exact"})


class JoinedMasks(RealMachineCase):
    """Zen has six counters and the watchdog takes one: a second for llc_mpki is one too many."""

    def test_llc_mpki_takes_one_counter(self):
        zen3 = real_machines.zen(3, 0xa20f10, {})
        for machine, config in ((real_machines.describe("zen2"), 0x4843), (zen3, 0x5c44),
                                (real_machines.describe("zen4"), 0x5c44),
                                (real_machines.describe("zen5"), 0x5c44)):
            with self.subTest(machine=machine["description"]):
                machine["files"][real_machines.WATCHDOG] = "0\n"
                rows = self.count(machine, "-M", "ipc,branch_miss_rate,llc_mpki", counters=5,
                                  events=rates({config: 2.1e7}, pmu="cpu"))
                self.assertEqual({row["state"] for row in rows}, {"exact"})
                self.assertAlmostEqual(one_row(rows, name="llc_mpki")["value"], 7, delta=0.1)

    def test_l1d_mpki_takes_one_counter_on_zen_2(self):
        rows = self.count(real_machines.describe("zen2", False), "-M", "l1d_mpki", counters=2,
                          events=rates({0x341: 3e7}, pmu="cpu"))
        self.assertAlmostEqual(one_row(rows, state="exact")["value"], 10, delta=0.1)


class WithoutEfficiencyCores(RealMachineCase):
    def setUp(self):
        super().setUp()
        self.machine = real_machines.describe("alderlake-no-e-cores")

    def test_there_is_one_row_for_each_name(self):
        rows = self.count(self.machine, "-e", "cycles,cpu_core/instructions/,cpu/event=0xc4/",
                          "-M", "llc_mpki")
        self.assertEqual([row["state"] for row in rows], ["exact"] * 4)

    def test_top_down_is_that_of_the_performance_cores(self):
        rows = self.count(self.machine, "-M", "TopdownL1")
        self.assertEqual({row["name"]: round(row["value"]) for row in rows},
                         {"frontend_bound": 20, "bad_speculation": 10, "backend_bound": 30,
                          "retiring": 40})

    def test_nothing_is_listed_for_the_missing_cores(self):
        path = self.write("machine.json", json.dumps(self.machine))
        listing = self.pmtop("list", "--all", "--json", "--machine", path).stdout
        self.assertIn("INT_MISC.UOP_DROPPING", listing)
        self.assertNotIn("cpu_atom", listing)
