"""The runner never calls a failure a pass, and the workloads do what they say."""

import os
import resource
import sys

from support import ROOT, TestCase

MIXED = """
import os, unittest
class Cases(unittest.TestCase):
    def test_passes(self): pass
    def test_skips(self): self.skipTest("no such device")
    def test_fails_in_part(self):
        for number in (1, 2, 3):
            with self.subTest(number): self.assertEqual(number, 1)
    def test_leaves_a_report(self):
        with open(os.environ["ASAN_OPTIONS"].split("log_path=")[-1] + ".1", "w") as report:
            report.write("heap-use-after-free")
"""

HANGING = """
import signal, unittest
class Cases(unittest.TestCase):
    def test_hangs(self): signal.pause()
"""

CRASHING_CMOCKA = r"""#!/bin/sh
printf '[ RUN      ] a\n[       OK ] a\n[ RUN      ] b\nno PMU\n[  SKIPPED ] b\n[ RUN      ] c\n'
kill -9 $$
"""


class Runner(TestCase):
    def run_tests(self, *arguments, status=1):
        return self.command([sys.executable, ROOT / "tests/run.py", *arguments], status).stdout

    def test_counts_each_outcome_once(self):
        self.write("suite/test_mixed.py", MIXED)
        output = self.run_tests("suite")
        self.assertEqual(output.splitlines()[-1], "1 passed, 2 failed, 1 skipped")
        self.assertIn("test_skips: no such device", output)
        self.assertIn("heap-use-after-free", output)

    def test_filters_by_name_and_fails_when_nothing_matches(self):
        self.write("suite/test_mixed.py", MIXED)
        self.assertIn("1 passed, 0 failed", self.run_tests("suite", "--only", "passes", status=0))
        self.assertIn("No test was found", self.run_tests("suite", "--only", "absent"))

    def test_fails_a_file_that_cannot_be_imported(self):
        self.write("suite/test_broken.py", "import no_such_module")
        self.assertIn("0 passed, 1 failed", self.run_tests("suite", "--only", "suite/test_broken"))

    def test_stops_a_file_that_hangs(self):
        self.write("suite/test_hanging.py", HANGING)
        self.assertIn("stopped after 0.5 seconds", self.run_tests("suite", "--timeout", 0.5))

    def test_fails_the_case_in_which_a_program_dies(self):
        self.write("test_program", CRASHING_CMOCKA).chmod(0o755)
        output = self.run_tests("test_program")
        self.assertEqual(output.splitlines()[-1], "1 passed, 1 failed, 1 skipped")
        self.assertIn("test_program.b: no PMU", output)


class Workloads(TestCase):
    def usage(self, field, *workload):
        before = getattr(resource.getrusage(resource.RUSAGE_CHILDREN), field)
        self.command(self.workload(*workload))
        return getattr(resource.getrusage(resource.RUSAGE_CHILDREN), field) - before

    def test_faults(self):
        extra = self.usage("ru_minflt", "faults", 20000) - self.usage("ru_minflt", "faults", 0)
        self.assertAlmostEqual(extra, 20000, delta=30)

    def test_switches(self):
        self.assertAlmostEqual(self.usage("ru_nvcsw", "switches", 200), 200, delta=30)


class Surroundings(TestCase):
    def test_an_ordinary_user_can_write_to_the_home(self):
        result = self.command(["sh", "-c", 'touch "$HOME/file" && id -u'], unprivileged=True)
        self.assertNotEqual(int(result.stdout), 0)

    def test_tracefs_is_mounted_for_the_command_alone(self):
        before = os.path.ismount("/sys/kernel/tracing")
        self.command(["test", "-d", "/sys/kernel/tracing/events"], tracefs=True)
        self.assertEqual(os.path.ismount("/sys/kernel/tracing"), before)
