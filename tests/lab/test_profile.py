"""Sampling on the overflow interrupts of the kernel's Arm PMU driver."""

import unittest

from support.guest import Guest
from support.profiles import MAIN_THROUGH_QSORT, by_function, folded

PROFILE = "pmtop profile --format jsonl"
LOOP = 100_000_000
# QEMU notices that the instruction counter has overflowed only at the next tick or system call, for
# perf too. With a period longer than a tick no overflow is missed.
SLOWLY = "--period 5000011"


class Sampling(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.results = Guest(smp=1).run({
            "instructions": f"{PROFILE} -e instructions {SLOWLY} -- hot spin 200",
            "own pace": f"{PROFILE} -e instructions -- hot spin 200",
            "total": f"{PROFILE} -e instructions:u -- spin {LOOP}",
            "default": "pmtop profile -- hot spin 50",
            "stacks": "pmtop profile --format folded -e faults -- hot faults 3",
            "user": "echo 2 >/proc/sys/kernel/perf_event_paranoid; "
                    f"as_user {PROFILE} -e instructions {SLOWLY} -- hot spin 200",
            "absent": f"{PROFILE} -e branch-misses -- true",
        }, timeout=900)

    def test_instructions_name_the_spinning_function(self):
        for name in ("instructions", "user"):
            with self.subTest(name):
                rows = by_function(self.results[name].stdout)
                self.assertEqual(next(iter(rows), self.results[name].stderr), "spin_here")
                self.assertGreater(rows["run_spin"]["total"], 0.85)

    def test_overflows_that_the_pmu_misses_go_to_no_function(self):
        rows = by_function(self.results["own pace"].stdout)
        self.assertEqual([name for name in rows if name != "[unsampled]"][0], "spin_here")
        self.assertAlmostEqual(sum(row["value"] for row in rows.values()), 200e6, delta=15e6)

    def test_the_rows_add_up_to_the_loops_length(self):
        rows = by_function(self.results["total"].stdout).values()
        self.assertAlmostEqual(sum(row["value"] for row in rows), LOOP, delta=LOOP / 50)

    def test_the_default_is_cycles_and_skid_is_owned_up_to(self):
        self.assertRegex(self.results["default"].stdout, "(?s)^cycles: .*spin_here")
        self.assertIn("not precise", self.results["default"].stderr)

    def test_stacks_reach_main_through_qsort(self):
        stacks = folded(self.results["stacks"].stdout)
        self.assertRegex(max(stacks, key=stacks.get),
                         MAIN_THROUGH_QSORT + "run_faults;many_faults$")

    def test_an_event_that_the_pmu_lacks_is_refused(self):
        self.assertEqual(self.results["absent"].returncode, 1)
        self.assertIn("cannot be sampled", self.results["absent"].stderr)


class Hybrid(unittest.TestCase):
    def test_each_core_type_samples_its_own_cpus(self):
        result = Guest(hybrid=True, smp=4).run({
            "both": f"{PROFILE} -e instructions:u {SLOWLY} -- sh -c "
                    f"'taskset -c 0 spin {LOOP}; taskset -c 3 spin {LOOP}'"}, timeout=900)["both"]
        own = [row["value"] for row in by_function(result.stdout).values()
               if row["module"] == "spin"]
        self.assertAlmostEqual(sum(own), 2 * LOOP, delta=LOOP / 5, msg=result.stderr)
