"""Counts, groups and multiplexing on the kernel's Arm PMU driver."""

import unittest

from support import one_row, total
from support.guest import Guest, rows_of

LOOP = 200_000_000
# Beside three idle CPUs, QEMU adds up to 4 million of their instructions to a loop's count.
LONG_LOOP = 4 * LOOP
STAT = "pmtop stat --format jsonl"
NAMES = ("instructions:u", "armv8_pmuv3/inst_retired/u", "arm_n1::INST_RETIRED:u", "r8:u")
# The driver heeds the low 16 bits, so these are twelve events that all count instructions.
TWELVE = [f"r{index:x}0008:u" for index in range(1, 13)]


class OneCpu(unittest.TestCase):
    kernel = "6.1"

    @classmethod
    def setUpClass(cls):
        many = ",".join(TWELVE)
        cls.results = Guest(kernel=cls.kernel, smp=1, perf=True).run({
            **{name: f"{STAT} -e {name} -- spin {LOOP}" for name in NAMES},
            "perf": f"perf stat -x, -e instructions:u spin {LOOP}",
            "twelve": f"{STAT} -e {many} -- spin {5 * LOOP}",
            "twelve by CPU": f"{STAT} -A -e {many} -- spin {5 * LOOP}",
            "twelve on CPUs": f"{STAT} -a -e {many},cs -- spin {5 * LOOP}",
            "too large a group": f"{STAT} -e '{{{','.join(TWELVE[:7])}}}' -- spin {5 * LOOP}",
            "full": f"{STAT} -e cycles:u,{','.join(TWELVE[:6])} -- spin {LOOP}",
            "twice": f"{STAT} -e {','.join(TWELVE[:6] * 2)} -- spin {LOOP}",
            "beside a pinned one": f"perf stat -a -e r8:D {STAT} -e {','.join(TWELVE[:6])} "
                                   f"-- spin {5 * LOOP}",
            "absent": f"{STAT} -e branch-misses,instructions -- true",
            "owners": f"{STAT} -a --per-process -e instructions:u,faults -- "
                      f"sh -c 'cp $(which spin) short; ./short {LOOP // 2} & spin {LOOP}; wait'",
            "too many owners": f"{STAT} -a --per-process -e {many} -- spin {5 * LOOP}",
            "no controller": f"mkdir /sys/fs/cgroup/job; {STAT} -G job -e cs -- true 2>advice",
            "cgroup": "grep -o 'echo .*' advice | sh; "
                      f"{STAT} -G job -e instructions:u -- sh -c "
                      f"'spin {LOOP}; echo $$ >/sys/fs/cgroup/job/cgroup.procs; exec spin {LOOP}'",
        }, timeout=900)

    def test_a_loop_reads_its_length_by_every_name_and_as_perf_does(self):
        theirs = int(self.results["perf"].stderr.split(",")[0])
        for name in NAMES:
            with self.subTest(name):
                row = one_row(rows_of(self.results[name]), state="exact", mode="user")
                self.assertAlmostEqual(row["value"], LOOP, delta=LOOP / 1000)
                self.assertAlmostEqual(row["value"], theirs, delta=LOOP / 10_000)

    def test_more_events_than_counters_are_scaled_and_none_starves(self):
        for name, least in (("twelve", 0.45), ("twelve by CPU", 0.45), ("twelve on CPUs", 0.45),
                            ("too large a group", 0.45), ("beside a pinned one", 0.3)):
            rows = [row for row in rows_of(self.results[name]) if row["name"] in TWELVE]
            self.assertGreaterEqual(len(rows), 6)
            for row in rows:
                with self.subTest(name, event=row["name"]):
                    self.assertEqual(row["state"], "estimated")
                    self.assertAlmostEqual(row["value"], 5 * LOOP, delta=5 * LOOP / 100)
                    self.assertTrue(least < row["coverage"] < 1, row)

    def test_software_events_are_not_multiplexed_with_them(self):
        rows = rows_of(self.results["twelve on CPUs"])
        self.assertEqual(one_row(rows, name="cs")["state"], "exact")

    def test_what_just_fits_is_exact_and_a_repeated_event_takes_one_counter(self):
        for name, count in (("full", 7), ("twice", 12)):
            self.assertEqual([row["state"] for row in rows_of(self.results[name])],
                             ["exact"] * count)

    def test_an_event_that_the_model_lacks_has_no_value(self):
        row = one_row(rows_of(self.results["absent"]), name="branch-misses")
        self.assertEqual((row["value"], row["state"]), (None, "unsupported"))

    def test_a_spinning_process_gets_its_instructions(self):
        rows = rows_of(self.results["owners"])
        for comm, count in (("spin", LOOP), ("short", LOOP // 2)):
            self.assertAlmostEqual(total(rows, comm=comm, name="instructions:u"), count,
                                   delta=count / 200)

    def test_events_beyond_the_counters_are_left_out_of_attribution(self):
        result = self.results["too many owners"]
        self.assertAlmostEqual(total(rows_of(result), comm="spin", name=TWELVE[0]), 5 * LOOP,
                               delta=LOOP / 100)
        self.assertIn("left out", result.stderr)

    def test_a_cgroup_counts_once_the_advice_has_started_its_controller(self):
        self.assertEqual(self.results["no controller"].returncode, 1)
        self.assertAlmostEqual(total(rows_of(self.results["cgroup"])), LOOP, delta=LOOP / 200)


class OneCpuOnANewerKernel(OneCpu):
    kernel = "6.12"


class TwoCyclesAnInstruction(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.results = Guest(shift=1).run({
            "ipc": f"{STAT} -M ipc -- spin {LOOP}",
            "place": f"{STAT} -a -A -e instructions:u -- taskset 2 spin {LOOP}"})

    def test_ipc_is_a_half(self):
        self.assertAlmostEqual(total(rows_of(self.results["ipc"])), 0.5, delta=0.005)

    def test_a_loop_lands_on_the_cpu_that_ran_it(self):
        rows = rows_of(self.results["place"])
        self.assertAlmostEqual(total(rows, scope="cpu1"), LOOP, delta=LOOP / 200)
        self.assertLess(total(rows, scope="cpu0"), LOOP / 100)


class Clusters(unittest.TestCase):
    kernel = "6.1"
    LITTLE, BIG = "armv8_cortex_a53", "armv8_cortex_a72"

    @classmethod
    def setUpClass(cls):
        mover = f"sh -c 'taskset 1 spin {LONG_LOOP}; taskset 8 spin {2 * LONG_LOOP}'"
        many = ",".join(f"{cls.BIG}/config={index:#x}0008/u" for index in range(1, 13))
        cls.results = Guest(kernel=cls.kernel, hybrid=True).run({
            "CPUs": f"{STAT} -a -A -e instructions:u -- {mover}",
            "task": f"{STAT} -e instructions:u -- {mover}",
            "multiplexed task": f"{STAT} -e {many} -- {mover}",
            "owners": f"{STAT} -a --per-process -e instructions:u -- {mover}",
            "libpfm4": f"{STAT} -e arm_ac53::INST_RETIRED:u -- {mover}"}, timeout=900)

    def test_each_pmu_counts_on_its_own_cpus(self):
        rows = rows_of(self.results["CPUs"])
        self.assertEqual(sorted((row["scope"], row["pmu"]) for row in rows),
                         [("cpu0", self.LITTLE), ("cpu1", self.LITTLE),
                          ("cpu2", self.BIG), ("cpu3", self.BIG)])
        self.assertAlmostEqual(total(rows, scope="cpu0"), LONG_LOOP, delta=LONG_LOOP / 100)
        self.assertAlmostEqual(total(rows, scope="cpu3"), 2 * LONG_LOOP, delta=LONG_LOOP / 100)

    def test_libpfm4s_event_counts_on_the_cluster_that_it_detected(self):
        row, = rows_of(self.results["libpfm4"])
        self.assertEqual(row["pmu"], self.LITTLE)
        self.assertAlmostEqual(row["value"], LONG_LOOP, delta=LONG_LOOP / 100)

    def test_a_task_that_moves_is_counted_once(self):
        rows = rows_of(self.results["task"])
        for pmu, count in ((self.LITTLE, LONG_LOOP), (self.BIG, 2 * LONG_LOOP)):
            self.assertAlmostEqual(total(rows, pmu=pmu, state="exact"), count, delta=count / 100)

    def test_multiplexing_is_scaled_by_the_time_on_that_cluster_alone(self):
        rows = rows_of(self.results["multiplexed task"])
        self.assertEqual([row["state"] for row in rows], ["estimated"] * 12)
        for row in rows:
            self.assertAlmostEqual(row["value"], 2 * LONG_LOOP, delta=2 * LONG_LOOP / 50)

    def test_processes_get_their_instructions_on_either_cluster(self):
        rows = [row for row in rows_of(self.results["owners"]) if row["comm"] == "spin"]
        self.assertAlmostEqual(sum(row["value"] or 0 for row in rows), 3 * LONG_LOOP,
                               delta=LONG_LOOP / 50)


class ClustersOnANewerKernel(Clusters):
    kernel = "6.12"
