"""Pinned competitors and the budget of locked memory, on the kernel's Arm PMU driver."""

import unittest

from support import one_row, total
from support.guest import Guest, rows_of

LOOP = 1_000_000_000
STAT = "pmtop stat --format jsonl"
# The driver heeds the low 16 bits, so these all count instructions.
EIGHT = [f"r{index:x}0008:u" for index in range(1, 9)]


class BesidePinnedEvents(unittest.TestCase):
    kernel = "6.1"

    @classmethod
    def setUpClass(cls):
        six = ",".join(EIGHT[:6])
        left_out = f"{','.join(EIGHT[:6])},cycles:u,{','.join(EIGHT[6:])}"
        cls.results = Guest(kernel=cls.kernel, smp=1, perf=True).run({
            "late": f"{STAT} -a -I 500 -e {six} -- perf stat -a -e r8:D spin {3 * LOOP}",
            "CPUs": f"{STAT} -a --per-process -e {left_out} -- spin {LOOP}",
            "command": f"perf stat -a -e r8:D {STAT} --per-process -e {left_out} -- spin {LOOP}",
        }, timeout=900)

    def test_a_group_that_loses_a_counter_gives_up_one_event(self):
        rows = rows_of(self.results["late"])
        starved = [row["time"] for row in rows if row["state"] == "not-counted"]
        self.assertTrue(starved, rows)
        after = min(row["time"] for row in rows if row["time"] > max(starved))
        for name in EIGHT[:6]:
            row = one_row(rows, time=after, name=name, state="estimated")
            self.assertAlmostEqual(row["coverage"], 0.5, delta=0.05)

    def test_as_many_are_pinned_as_leave_a_counter_for_the_rest(self):
        for name, pinned in (("CPUs", 5), ("command", 4)):
            with self.subTest(name):
                rows = [row for row in rows_of(self.results[name]) if row["comm"] == "spin"]
                self.assertEqual([row["name"] for row in rows if row["value"]],
                                 [*EIGHT[:pinned], "cycles:u"])
                self.assertAlmostEqual(total(rows, name=EIGHT[0]), LOOP, delta=LOOP / 100)


class BesidePinnedEventsOnANewerKernel(BesidePinnedEvents):
    kernel = "6.12"


class LockedMemory(unittest.TestCase):
    def test_sixteen_cpus_all_get_a_buffer_with_cap_perfmon_alone(self):
        count = LOOP // 50
        results = Guest(smp=16, memory=1024).run({
            limit: f"echo 2 >/proc/sys/kernel/perf_event_paranoid; ulimit -l {limit}; "
                   f"as_user +perfmon {STAT} -a --per-process -e instructions:u -- "
                   f"taskset 8000 spin {count}" for limit in (8192, 64)}, timeout=900)
        for limit, result in results.items():
            with self.subTest(limit=limit):
                self.assertNotIn("no buffer", result.stderr)
                self.assertAlmostEqual(total(rows_of(result), comm="spin"), count,
                                       delta=count / 20)
