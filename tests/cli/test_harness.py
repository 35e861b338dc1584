"""tests/conftest.py never calls a failure a pass, and the workloads do what they say."""

import os
import pathlib
import resource
import sys

from support import ROOT, TestCase, wait_until

MIXED = """
import os, signal, subprocess, unittest, pytest
class Cases(unittest.TestCase):
    def test_passes(self):
        with open("leftover", "w") as file: print(subprocess.Popen(["sleep", "99"]).pid, file=file)
    def test_skips_in_part(self):
        with self.subTest(): self.skipTest("no such device")
    def test_fails_in_part(self):
        for number in range(5):
            with self.subTest(number=number):
                if number < 2: self.skipTest("too small")
                self.assertEqual(number, 4)
    def test_leaves_a_report(self):
        with open(os.environ["ASAN_OPTIONS"].split("log_path=")[-1] + ".1", "w") as report:
            report.write("heap-use-after-free")
        self.skipTest("that hides nothing")
    @pytest.mark.timeout(0.2)
    def test_hangs(self):
        with self.subTest(): signal.pause()
"""

PASSES = "printf '[ RUN      ] a\\n[       OK ] a\\n'\n"
# For each cmocka program: the cases in its table, and a script that stands in for it.
PROGRAMS = {
    "dies": ("abcd", PASSES + r"""printf '[ RUN      ] b\nno PMU\n[  SKIPPED ] b\n'
             printf '[ RUN      ] c\n1 != 2\n[  FAILED  ] c\n[ RUN      ] d\n'; kill -9 $$"""),
    "leaks": ("a", PASSES + 'echo 8 bytes leaked >"${ASAN_OPTIONS##*log_path=}.1"'),
    "quits": ("ab", PASSES),
    "fails_at_exit": ("a", PASSES + "exit 3"),
}


class Conftest(TestCase):
    def pytest(self, *arguments, status=1):
        for name in "pytest.ini", "tests/conftest.py":
            self.write(name, (ROOT / name).read_text())
        return self.command([sys.executable, "-m", "pytest", "-n1", *arguments], status,
                            env={"PYTHONPATH": ROOT / "tests", "COLUMNS": 200}).stdout

    def test_python_tests(self):
        self.write("tests/cli/test_mixed.py", MIXED)
        output = self.pytest("tests", "--only=cli/test_mixed.Cases.test_")
        self.assertIn("= 3 failed, 1 passed, 1 skipped", output.splitlines()[-1])
        for text in "no such device", "2 != 4", "3 != 4", "heap-use-after-free", "Timeout":
            self.assertIn(text, output)
        program = pathlib.Path("/proc", (self.tmp / "leftover").read_text().strip(), "exe")
        wait_until(lambda: not program.exists(), "what the test left still runs")

    def test_a_run_of_no_test_fails(self):
        self.write("tests/cli/test_mixed.py", MIXED)
        self.pytest("tests", "--only=absent", status=5)

    def test_cmocka_programs(self):
        for name, (cases, script) in PROGRAMS.items():
            table = ", ".join(f"cmocka_unit_test({case})" for case in cases)
            self.write(f"tests/unit/test_{name}.c", f"struct CMUnitTest tests[] = {{{table}}};")
            self.write(f"other/tests/unit/test_{name}", script)
        output = self.pytest("tests", "--unit-build=other", "--emulator=sh -e")
        self.assertIn("= 2 failed, 4 passed, 2 skipped, 4 errors", output.splitlines()[-1])
        for text in "test_dies.c::b: no PMU", "1 != 2", "did not finish", "8 bytes leaked":
            self.assertIn(text, output)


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
