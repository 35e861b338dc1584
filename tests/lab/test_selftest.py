"""`pmtop selftest` on the kernel's Arm PMU driver, which counts only cycles and instructions."""

import json
import unittest

from support import one_row
from support.guest import Guest

SELFTEST = "pmtop selftest --json"
SOFTWARE = ("page-faults", "context-switches", "task-clock", "attribution")
HARDWARE = ("cycles", "instructions", "multiplexing", "hardware-attribution")


class Case(unittest.TestCase):
    def assert_passed(self, result, names, core_type=None):
        self.assertEqual(result.returncode, 0, result)
        checks = json.loads(result.stdout)
        for name in names:
            check = one_row(checks, name=name, core_type=core_type)
            self.assertEqual(check["result"], "passed", check)
        return checks


class OneCpu(Case):
    kernel = "6.1"

    @classmethod
    def setUpClass(cls):
        # An instruction takes eight cycles, so that a millisecond is less work to emulate.
        cls.results = Guest(kernel=cls.kernel, smp=1, shift=3).run({
            "root": SELFTEST,
            "no rights": f"as_user {SELFTEST}",
            "user": f"echo 2 >/proc/sys/kernel/perf_event_paranoid; as_user {SELFTEST}",
            "busy": f"spin {10**12} & a=$!; load & b=$!; {SELFTEST}; s=$?; kill $a $b; exit $s",
        }, timeout=900)

    def test_every_line_that_the_pmu_can_count_passes(self):
        checks = self.assert_passed(self.results["root"], SOFTWARE + HARDWARE)
        self.assertAlmostEqual(one_row(checks, name="cycles")["got"], 1, delta=0.05)
        loop = one_row(checks, name="instructions")
        self.assertAlmostEqual(loop["got"], loop["expected"], delta=loop["expected"] / 1000)

    def test_what_the_pmu_does_not_advertise_is_skipped(self):
        checks = json.loads(self.results["root"].stdout)
        for name in ("branches", "top-down"):
            self.assertEqual(one_row(checks, name=name)["result"], "skipped")
        self.assertIn("maps this generic event to nothing",
                      one_row(checks, name="branches")["reason"])

    def test_an_ordinary_user_gets_all_but_context_switches(self):
        checks = self.assert_passed(self.results["user"],
                                    set(SOFTWARE + HARDWARE) - {"context-switches"})
        self.assertIn("kernel mode", one_row(checks, name="context-switches")["reason"])

    def test_without_rights_nothing_passes_or_fails(self):
        checks = self.assert_passed(self.results["no rights"], ())
        self.assertEqual({check["result"] for check in checks}, {"skipped"})

    def test_it_passes_on_a_busy_cpu(self):
        self.assert_passed(self.results["busy"], SOFTWARE + HARDWARE)


class OneCpuOnALaterKernel(OneCpu):
    kernel = "6.12"


class TwoCoreTypes(Case):
    def test_each_core_type_passes_by_itself(self):
        for kernel in ("6.1", "6.12"):
            # QEMU adds the other CPUs' timer interrupts to the loop's instructions. On a machine
            # as slow as the one above they would be more than the 1% that is allowed.
            results = Guest(kernel=kernel, hybrid=True).run(
                {"both": SELFTEST, "confined": f"taskset 3 {SELFTEST}"}, timeout=900)
            with self.subTest(kernel):
                for core_type in ("armv8_cortex_a53", "armv8_cortex_a72"):
                    self.assert_passed(results["both"], HARDWARE, core_type)
                checks = self.assert_passed(results["confined"], HARDWARE, "armv8_cortex_a53")
                self.assertIn("no online CPU of this core type", one_row(
                    checks, name="cycles", core_type="armv8_cortex_a72")["reason"])
