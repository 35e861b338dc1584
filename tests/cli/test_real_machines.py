"""What the tables and the encoder make of common machines, on the fake kernel."""

import errno
import json

from support import FIXTURES, TestCase, jsonl_rows, machines, one_row, real_machines
from support.fake import HW_CACHE, on_fake, rates


class RealMachineCase(TestCase):
    def describe(self, machine, *arguments):
        path = self.write("machine.json", json.dumps(machine))
        return self.pmtop_json("describe", "--machine", path, *arguments)

    def require_libpfm4_for_x86(self):
        if self.pmtop("describe", "skl::L2_RQSTS:MISS", status=None).returncode:
            self.skipTest("this libpfm4 has no tables for x86")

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

    def test_an_event_of_the_missing_cores_is_no_mistake(self):
        rows = self.count(self.machine, "-e", "cpu_core/cycles/,cpu_atom/cycles/")
        self.assertEqual([row["state"] for row in rows], ["exact", "no-pmu"])

    def test_a_formula_finds_the_events_that_1_0_0_recorded_by_core_type(self):
        self.count(real_machines.describe("alderlake", False), "-e", "cycles,instructions",
                   "--record", "both.jsonl")
        both = (self.tmp / "both.jsonl").read_text()
        self.assertIn(r'cpu_atom/cpus":"4-11', both)
        path = self.write("old.jsonl", both.replace('cpu_atom/cpus":"4-11', 'cpu_atom/cpus":"'))
        result = self.pmtop("replay", path, "--format", "jsonl", "-M", "x=instructions / cycles")
        self.assertAlmostEqual(one_row(jsonl_rows(result.stdout))["value"], 1.5, delta=0.01)

    def test_nothing_is_listed_for_the_missing_cores(self):
        path = self.write("machine.json", json.dumps(self.machine))
        listing = self.pmtop("list", "--all", "--json", "--machine", path).stdout
        self.assertIn("INT_MISC.UOP_DROPPING", listing)
        self.assertNotIn("cpu_atom", listing)


class HiddenRegisters(RealMachineCase):
    """KVM has no offcore response registers, and the driver answers ENXIO."""

    LLC_LOAD_MISSES = {"type": HW_CACHE, "config": 0x10002, "errno": errno.ENXIO}

    def test_the_list_says_so(self):
        fake = on_fake(self, machine=real_machines.describe("kvm-guest"),
                       events=[self.LLC_LOAD_MISSES])
        hidden, other = self.pmtop_json("describe", "LLC-load-misses", "dTLB-load-misses", **fake)
        self.assertEqual((hidden["state"], other["state"]), ("unsupported", "available"))
        self.assertIn("hypervisor", hidden["reason"])

    def test_and_so_does_an_event_that_is_not_tried_beforehand(self):
        fake = on_fake(self, machine=real_machines.describe("kvm-guest"),
                       events=[{"pmu": "cpu", "config": 0x1b7, "errno": errno.ENXIO}])
        result = self.pmtop("stat", "--format", "jsonl", "-a", "-n1", "-I20", "-e",
                            "cs,cpu/event=0xb7,umask=1,offcore_rsp=0x10001/", **fake)
        self.assertEqual([row["state"] for row in jsonl_rows(result.stdout)],
                         ["exact", "unsupported"])
        self.assertIn("the hypervisor hides", result.stderr)


class UncoreClock(RealMachineCase):
    def test_only_the_first_cache_box_has_it_although_all_list_it(self):
        machine = machines.x86("GenuineIntel-6-5E-3")
        for box in range(4):
            machine.add_pmu(f"uncore_cbox_{box}", {"event": "config:0-7", "umask": "config:8-15"},
                            {"clockticks": "event=0xff,umask=0x00"}, cpumask="0")
        events = rates({0xff: 3e9}, pmu="uncore_cbox_0") + [
            {"pmu": f"uncore_cbox_{box}", "config": 0xff, "errno": errno.EINVAL}
            for box in (1, 2, 3)]
        rows = self.count(machine.description, "-e", "uncore_cbox/clockticks/,"
                          "uncore_cbox/event=0xff/,uncore_cbox/event=0x34/", events=events)
        self.assertEqual([row["state"] for row in rows], ["exact"] * 3)
        self.assertAlmostEqual(rows[0]["value"] / rows[2]["value"], 3e9 / (4 * 1e6), delta=40)


class Libpfm4(RealMachineCase):
    def test_load_latency_only_samples_however_it_is_named(self):
        self.require_libpfm4_for_x86()
        found = self.describe(real_machines.describe("skylake-smt"),
                              "skl::MEM_TRANS_RETIRED:LOAD_LATENCY:ldlat=32",
                              "cpu/event=0xcd,umask=1,ldlat=32/", "skl::FRONTEND_RETIRED:L2_MISS")
        self.assertEqual([entry["state"] for entry in found],
                         ["sampling-only", "sampling-only", "available"])

    def test_the_same_code_without_a_threshold_is_gracemonts_divider(self):
        entry, = self.describe(real_machines.describe("alderlake"), "cpu_atom/event=0xcd,umask=1/")
        self.assertEqual(entry["state"], "available")

    def test_its_codes_are_for_the_first_cpus_cluster(self):
        """As on big.LITTLE, for which a libpfm4 built for x86 has no tables."""
        self.require_libpfm4_for_x86()
        machine = machines.x86("GenuineIntel-6-5E-3", ("cpu_atom", "cpu_lowpower"))
        machine.add_pmu("cpu_lowpower", {}, cpus="0-3")
        found = self.describe(machine.description, "skl::L2_RQSTS:MISS:c=2")
        self.assertEqual([entry["pmu"] for entry in found], ["cpu_lowpower"])


class Wording(RealMachineCase):
    def description(self, machine, name):
        return self.describe(machine, name)[-1]["description"]

    def test_a_generic_cache_event_says_what_it_is_on_this_cpu(self):
        intel, zen, arm = map(real_machines.describe, ("icelake", "zen4", "neoverse-v2"))
        k10 = machines.x86("AuthenticAMD-16-4-2").description
        power = machines.powerpc("004e").description
        for machine, level in ((intel, "last-level"), (zen, "L2"), (k10, "L2"), (arm, "L1 data"),
                               (power, "L1 data")):
            for name in ("cache-misses", "cache-references"):
                self.assertIn(level, self.description(machine, name))
        for machine in (intel, zen, arm):
            self.assertIn("stores", self.description(machine, "L1-dcache-load-misses"))
        for name in ("LLC-load-misses", "llc_mpki"):
            self.assertIn("L2", self.description(k10, name))

    def test_l2_misses_are_of_reads_from_tiger_lake_on(self):
        for model, of_reads in (("5E", False), ("A7", False), ("8C", True), ("8F", True),
                                ("BD", True)):
            core_types = ("cpu_atom", "cpu_core") if model == "BD" else ()
            machine = machines.x86(f"GenuineIntel-6-{model}-0", core_types).description
            self.assertEqual("Read" in self.description(machine, "L2_RQSTS.MISS"), of_reads, model)

    def test_arms_last_level_depends_on_the_firmware(self):
        for entry in self.describe(real_machines.describe("neoverse-n1"), "LL_CACHE_MISS_RD",
                                   "llc_mpki"):
            self.assertIn("EXTLLC", entry["details"]["Note"])

    def test_the_formula_shown_is_the_one_counted(self):
        catalog = ("--catalog", FIXTURES / "metrics/older-topdown.json")
        for name, with_smt in (("skylake-smt", True), ("kvm-guest", False)):
            entry, = self.describe(real_machines.describe(name), *catalog, "Frontend_Bound")
            self.assertEqual(entry["formula"] == "2 * branches / SLOTS", with_smt)
            self.assertEqual(entry["details"]["Formula"], entry["formula"])
