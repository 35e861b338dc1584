"""Every paranoid level, with and without CAP_PERFMON, and whether the advice works."""

import itertools
import unittest

from support import jsonl_rows, one_row
from support.guest import Guest

LOOP = 10_000_000
STAT = "pmtop stat --format jsonl"
CASES = list(itertools.product((-1, 0, 1, 2, 3), ("", "+perfmon")))
ALL_CPUS = f"{STAT} -a -n1 -I10 -e cycles"


def allows(level, capability, most):
    """Debian's level 3 ignores CAP_PERFMON."""
    return level <= most or (level < 3 and bool(capability))


class Levels(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        commands = {}
        for case in CASES:
            user = f"echo {case[0]} >/proc/sys/kernel/perf_event_paranoid; as_user {case[1]}"
            commands[case, "command"] = f"{user} {STAT} -e instructions,cs -- spin {LOOP}"
            commands[case, "default"] = f"{user} {STAT} -n1 -I10 -e instructions"
            commands[case, "all"] = f"{user} {ALL_CPUS}"
            if not allows(*case, 0):
                commands[case, "advised"] = (
                    f"{user} {ALL_CPUS} 2>&1 | grep -o 'sysctl [a-z_.]*=[-0-9]*' | sh >&2; "
                    f"as_user {case[1]} {ALL_CPUS}")
        commands["catalog"] = ("echo 3 >/proc/sys/kernel/perf_event_paranoid; "
                               "as_user pmtop describe --json instructions")
        commands["admin"] = f"as_user +sys_admin {ALL_CPUS}"
        commands["tracefs"] = f"{STAT} -e sched:sched_switch -- true"
        cls.results = Guest(smp=1).run(commands, timeout=900)

    def each(self, name):
        return [(case, self.results[case, name]) for case in CASES if (case, name) in self.results]

    def test_a_command_counts_in_the_modes_that_are_allowed(self):
        for case, result in self.each("command"):
            with self.subTest(case):
                if not allows(*case, 2):
                    self.assertEqual(result.returncode, 1)
                    continue
                instructions, switches = jsonl_rows(result.stdout)
                self.assertGreater(instructions["value"], LOOP)
                expected = ("all", "exact") if allows(*case, 1) else ("user", "no-permission")
                self.assertEqual((instructions["mode"], switches["state"]), expected)

    def test_the_default_target_is_the_most_that_is_allowed(self):
        for case, result in self.each("default"):
            with self.subTest(case):
                self.assertEqual(result.returncode, 0 if allows(*case, 2) else 1)
                if allows(*case, 2):
                    row = one_row(jsonl_rows(result.stdout))
                    self.assertEqual(row["scope"], "all" if allows(*case, 0) else "user")
                    self.assertGreater(row["value"], 0)

    def test_all_cpus_count_or_the_level_is_named(self):
        for case, result in self.each("all"):
            with self.subTest(case):
                self.assertEqual(result.returncode, 0 if allows(*case, 0) else 1)
                if result.returncode:
                    self.assertIn(f"perf_event_paranoid is {case[0]}", result.stderr)
        self.assertIn("ignores CAP_PERFMON", self.results[(3, "+perfmon"), "all"].stderr)
        self.assertEqual(self.results["admin"].returncode, 0)

    def test_the_advice_works_when_followed(self):
        self.assertEqual([result.returncode for _, result in self.each("advised")], [0] * 4)

    def test_the_catalog_works_where_nothing_is_allowed(self):
        self.assertIn('"no-permission"', self.results["catalog"].stdout)

    def test_an_unmounted_tracefs_is_named(self):
        self.assertIn("mount -t tracefs", self.results["tracefs"].stderr)
