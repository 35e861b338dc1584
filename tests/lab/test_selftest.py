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
        checks = json.loads(result.stdout)
        self.assertEqual([check for check in checks if check["result"] == "failed"], [])
        self.assertEqual(result.returncode, 0, result.stderr)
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
    """QEMU adds what the other CPUs do to a CPU's instructions, and the self-test rightly fails
    that at times. So each core type gets its verdict while it is alone."""

    kernel = "6.1"
    little, big = "armv8_cortex_a53", "armv8_cortex_a72"

    @classmethod
    def setUpClass(cls):
        cpus = "cd /sys/devices/system/cpu"
        cls.results = Guest(kernel=cls.kernel, hybrid=True, shift=3).run({
            "both": SELFTEST,
            cls.little: f"{cpus}; for n in 1 2 3; do echo 0 >cpu$n/online; done; {SELFTEST}",
            cls.big: f"{cpus}; echo 1 >cpu2/online; echo 0 >cpu0/online; {SELFTEST}",
        }, timeout=900)

    def test_the_loop_is_kept_on_each_core_type_in_turn(self):
        checks = json.loads(self.results["both"].stdout)
        for core_type in (self.little, self.big):
            loop = one_row(checks, name="instructions", core_type=core_type)
            self.assertAlmostEqual(loop["got"], loop["expected"], delta=loop["expected"] / 4)

    def test_a_core_type_passes_and_one_that_is_offline_is_skipped(self):
        for online, offline in ((self.little, self.big), (self.big, self.little)):
            with self.subTest(online):
                checks = self.assert_passed(self.results[online], HARDWARE, online)
                self.assertIn("no online CPU of this core type",
                              one_row(checks, name="cycles", core_type=offline)["reason"])


class TwoCoreTypesOnALaterKernel(TwoCoreTypes):
    kernel = "6.12"
