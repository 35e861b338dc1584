"""Built-in metrics on the fake kernel with known counts, against the vendors' formulas."""

import json

from support import TestCase, machines
from support.fake import on_fake, rates

STALLS = "frontend_stall_share,backend_stall_share"


class FormulaCase(TestCase):
    def shares(self, machine, metrics, counts, pmu="cpu", options=()):
        """The metrics' values in order, to whole percent, from {config: count a second}."""
        fake = on_fake(self, machine=machine.description, events=rates(counts, pmu=pmu))
        rows = self.stat("-a", "-n1", "-I200", *options, "-M", metrics, **fake)
        return [row["value"] and round(row["value"]) for row in rows]


class IntelEfficiencyCores(FormulaCase):
    def test_goldmont_has_three_slots_a_cycle_and_goldmont_plus_four(self):
        # Cycles, slots not delivered, lost to a full back end, and to that or recovery, and issued.
        counts = {0x3c: 2e9, 0x9c: 2.4e9, 0x1ca: 1.2e9, 0xca: 1.5e9, 0x0e: 2.1e9}
        self.assertEqual(self.shares(machines.x86("GenuineIntel-6-5C-0"), STALLS, counts), [40, 20])
        self.assertEqual(self.shares(machines.x86("GenuineIntel-6-7A-0"), STALLS, counts), [30, 15])

    def test_tremont_counts_its_bad_speculation(self):
        counts = {0x3c: 2e9, 0x71: 1.6e9, 0x673: 8e8, 0x74: 2.4e9, 0xc2: 2.8e9}
        self.assertEqual(self.shares(machines.x86("GenuineIntel-6-96-0"), "TopdownL1", counts),
                         [20, 10, 30, 35])

    # A kernel that does not route the codes 0x500 to 0x700 opens them, and they count nothing.
    EIGHT_WIDE = {0x3c: 2e9, 0x19c: 3.2e9, 0x73: 1.6e9, 0x2a4: 4.8e9, 0x2c2: 6.4e9,
                  0x500: 0, 0x600: 0, 0x700: 0}

    def test_clearwater_forest_uses_the_architectural_codes(self):
        self.assertEqual(
            self.shares(machines.x86("GenuineIntel-6-DD-0"), "TopdownL1", self.EIGHT_WIDE),
            [20, 10, 30, 40])

    def test_so_does_a_catalog_that_gives_only_the_fixed_counter(self):
        path = self.write("topdown.json", json.dumps([
            {"EventName": "TOPDOWN_BAD_SPECULATION.ALL", "UMask": "0x5", "Unit": "cpu_atom"},
            {"EventName": "TOPDOWN_FE_BOUND.ALL", "EventCode": "0x00", "UMask": "0x06",
             "Unit": "cpu_atom"},
            {"EventName": "TOPDOWN_RETIRING.ALL", "UMask": "0x7", "Unit": "cpu_atom"},
            {"EventName": "TOPDOWN_FE_BOUND.ALL", "EventCode": "0x71", "Unit": "cpu_lowpower"}]))
        machine = machines.x86("GenuineIntel-6-C5-0", ("cpu_atom", "cpu_core", "cpu_lowpower"))
        found = self.pmtop_json(
            "describe", "--machine", self.write("machine.json", json.dumps(machine.description)),
            "--catalog", path, "TOPDOWN_BAD_SPECULATION.ALL", "TOPDOWN_FE_BOUND.ALL",
            "TOPDOWN_RETIRING.ALL")
        self.assertEqual([entry["config"] for entry in found], ["0x73", "0x19c", "0x71", "0x2c2"])


class Arm(FormulaCase):
    CYCLES, MISPREDICTED, RETIRED, ISSUED, BACK, FRONT, STALLED = (
        0x11, 0x10, 0x3a, 0x3b, 0x3d, 0x3e, 0x3f)

    def arm_shares(self, midr, slots, counts, metrics="TopdownL1"):
        return self.shares(machines.arm64(midr, slots), metrics, {self.CYCLES: 2e9, **counts},
                           pmu="armv8_pmuv3_0")

    def test_ampereone_does_without_its_front_end_stall_events(self):
        counts = {self.RETIRED: 3.2e9, self.ISSUED: 4e9, self.BACK: 2.4e9,
                  self.FRONT: 7e9, self.STALLED: 7.5e9, 0x23: 1.9e9}
        for midr in ("0x00000000c00fac30", "0x00000000c00fac40"):
            self.assertEqual(self.arm_shares(midr, 4, counts, "TopdownL1,frontend_stall_share"),
                             [20, 10, 30, 40, 20])

    def test_cobalt_100_is_corrected_like_an_early_neoverse_n2(self):
        counts = {self.RETIRED: 4e9, self.ISSUED: 5e9, self.BACK: 3e9, self.MISPREDICTED: 2e7,
                  self.FRONT: 2e9 + 2e9, self.STALLED: 5e9 + 2e9}
        for midr in ("0x000000006d0fd490", "0x00000000410fd490"):
            self.assertEqual(self.arm_shares(midr, 5, counts), [19, 14, 27, 40])

    def test_a_guest_that_reports_no_slots_has_those_of_its_model(self):
        widths = {"0x410fd493": 5, "0x6d0fd490": 5, "0x410fd8e0": 5, "0x411fd401": 8,
                  "0x410fd4f1": 8, "0x410fd830": 10}
        for midr, width in widths.items():
            self.assertEqual(self.arm_shares(midr, 0, {}, "width=#slots + 0 * cycles"), [width])

    def test_what_the_core_reports_goes_first_and_nothing_is_guessed(self):
        self.assertEqual(self.arm_shares("0x410fd4f1", 6, {}, "width=#slots + 0 * cycles"), [6])
        self.assertEqual(self.arm_shares("0x410fd410", 0, {}, "retiring,ipc")[0], None)
