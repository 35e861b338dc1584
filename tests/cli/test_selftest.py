"""`pmtop selftest` on this kernel. unit/test_selftest.c has each lie, and the lab a real driver."""

import json
import os
import time

from support import TestCase, one_row
from support.fake import CYCLES, HARDWARE, INSTRUCTIONS, on_fake, rates

SOFTWARE_CHECKS = ["page-faults", "context-switches", "task-clock", "attribution"]
HARDWARE_CHECKS = ["cycles", "instructions", "branches", "multiplexing", "hardware-attribution",
                   "top-down"]


class ThisMachine(TestCase):
    def assert_passed(self, checks, names):
        for name in names:
            with self.subTest(name):
                check = one_row(checks, name=name)
                self.assertEqual((check["result"], check["reason"]), ("passed", None), check)
                self.assertTrue(check["low"] <= check["got"] <= check["high"], check)

    def test_the_software_counters_are_right(self):
        self.require_counting("cpus")
        # Attribution is skipped while the machine's other work makes it lose counts.
        for tries in range(15):
            checks = self.pmtop_json("selftest")
            if one_row(checks, name="attribution")["result"] != "skipped":
                break
            time.sleep(tries / 5)
        self.assert_passed(checks, SOFTWARE_CHECKS)
        for name in ("page-faults", "attribution"):
            # A sanitizer's shadow memory takes some faults of its own.
            self.assertIn(one_row(checks, name=name)["got"], range(10_000, 11_000))
        self.assertGreater(one_row(checks, name="context-switches")["got"], 250)
        self.assertGreater(one_row(checks, name="task-clock")["got"], 75)

    def test_the_hardware_counters_are_right(self):
        self.require_counting("hardware")
        checks = self.pmtop_json("selftest")
        for name in ("cycles", "instructions"):
            self.assertIn("passed", [check["result"] for check in checks if check["name"] == name])

    def test_it_passes_while_others_compete_for_its_cpu(self):
        self.require_counting("cpus")
        cpu = min(os.sched_getaffinity(0))
        self.start(self.workload("load", cpu=cpu))
        self.start(self.workload("spin", 10**12, cpu=cpu))
        result = self.command(["taskset", "-c", str(cpu), self.program(), "selftest", "--json"])
        self.assertEqual(result.returncode, 0, result.stdout)
        self.assert_passed(json.loads(result.stdout), SOFTWARE_CHECKS[:3])

    def test_it_works_for_an_ordinary_user(self):
        self.require_counting("user", unprivileged=True)
        checks = self.pmtop_json("selftest", unprivileged=True)
        self.assert_passed(checks, ["page-faults", "task-clock", "attribution"])
        switches = one_row(checks, name="context-switches")
        if switches["result"] != "passed":
            self.assertRegex(switches["reason"], "kernel mode.*to allow it")

    def test_every_check_has_the_documented_keys(self):
        checks = self.pmtop_json("selftest")
        self.assertEqual([check["name"] for check in checks[:10]],
                         SOFTWARE_CHECKS + HARDWARE_CHECKS)
        for check in checks:
            self.assertEqual(list(check), ["name", "result", "expected", "got", "reason", "low",
                                           "high", "unit", "core_type"])
            if check["result"] == "skipped":
                self.assertEqual((check["expected"], check["got"]), (None, None))
                self.assertTrue(check["reason"])

    def test_the_report_says_what_a_bug_report_needs(self):
        report = self.pmtop("selftest", "--ascii").stdout
        self.assertIn(self.pmtop("--version").stdout.strip(), report)
        self.assertIn(f"{os.uname().release} on {os.uname().machine}\n", report)
        for label in ("CPU", "hypervisor", "PMU", "rights"):
            self.assertRegex(report, rf"\n +{label} +\S")
        self.assertRegex(report, r"\n\d+ passed, 0 failed, \d+ skipped\. .*\n$")
        self.assertTrue(report.isascii())

    def test_it_takes_no_words_and_no_described_machine(self):
        self.assertIn("only options", self.pmtop("selftest", "now", status=2).stderr)
        self.assertIn("without --machine",
                      self.pmtop("selftest", "--machine", "z16", status=2).stderr)


class OnTheFake(TestCase):
    def test_an_event_that_reads_0_fails_the_run(self):
        fake = on_fake(self, events=rates({INSTRUCTIONS: 0}, type=HARDWARE))
        report = self.pmtop("selftest", "--ascii", status=1, **fake).stdout
        self.assertRegex(report, r"- instructions +failed +0, expected [\d,]+ within 1%\n"
                                 r" +it counts nothing: ")
        self.assertIn("Do not trust the counts that failed.", report)

    def test_without_rights_all_is_skipped_with_the_fix(self):
        fake = on_fake(self, allow="nothing")
        for check in self.pmtop_json("selftest", **fake):
            self.assertEqual(check["result"], "skipped")
            self.assertRegex(check["reason"], "to allow it: .*perf_event_paranoid")
        self.assertIn("0 passed, 0 failed, 10 skipped. Nothing could be checked.",
                      self.pmtop("selftest", **fake).stdout)

    def test_a_suspect_value_and_the_machine_s_facts_point_to_it(self):
        fake = on_fake(self, events=rates({CYCLES: 0}, type=HARDWARE))
        stuck = self.pmtop("stat", "-n1", "-I50", "-e", "cycles", **fake)
        self.assertIn("pmtop selftest", stuck.stdout + stuck.stderr)
        self.assertIn("pmtop selftest", self.pmtop("info", **fake).stdout)
        self.assertNotIn("selftest", self.pmtop("info", "--machine", "zen5").stdout)
