"""stat --topdown: the tree, its marks and its verdict."""

import json
import re

from support import TestCase
from support.fake import on_fake, rates

MEMORY_BOUND = 0x8700
FIRST_LEVEL = ["frontend_bound", "bad_speculation", "backend_bound", "retiring"]


class Tree(TestCase):
    def machine(self, name="sapphirerapids", pmu="cpu"):
        """Of a CPU's 1e10 slots, 30% wait for the back end, and 25% for memory."""
        return on_fake(self, machine=name, events=rates({MEMORY_BOUND: 2.5e9}, pmu=pmu))

    def printed(self, *options, **machine):
        return self.pmtop("stat", "-n1", "-I50", *options, **self.machine(**machine)).stdout

    def test_nodes_are_indented_and_marked_and_the_bottleneck_is_named(self):
        text = self.printed("--topdown")
        self.assertRegex(text, r"\A\nTop-down at 0\.\d+ s\n  Frontend bound +20\.0%  <==\n")
        self.assertRegex(text, r"\n  Bad speculation +10\.0%\n")
        self.assertRegex(text, r"\n  Backend bound +30\.0%  <==\n    Core bound +5\.0%\n"
                               r"    Memory bound +25\.0%  <==\n")
        self.assertTrue(text.endswith("\nBottleneck: Backend bound 30%, then Memory bound 25%.\n"))

    def test_levels_that_are_not_built_in_get_one_hint(self):
        text = self.printed("--td-level", "5", "-n2")
        self.assertRegex(text, "No level below 2 is built in.\n.*catalog update")
        self.assertEqual(text.count("built in"), 1)
        self.assertNotIn("built in", self.printed("--td-level", "1"))
        table = self.write("table.json", json.dumps(
            [{"MetricName": "toy_backend", "MetricGroup": "TopdownL1", "MetricExpr": "cs"}]))
        self.assertNotIn("built in", self.printed("--td-level", "5", "--catalog", table))

    def test_other_formats_have_the_rows_of_the_levels_asked_for(self):
        rows = self.stat("-n1", "-I50", "--td-level", "1", **self.machine())
        self.assertEqual([row["name"] for row in rows], FIRST_LEVEL)

    def test_each_scope_and_each_core_type_has_a_tree(self):
        text = self.printed("--topdown", "--per-socket")
        self.assertEqual(re.findall(r"Top-down for (\w+)", text), ["socket0", "socket1"])
        text = self.printed("--topdown", name="alderlake", pmu="cpu_core")
        self.assertEqual(re.findall(r"Top-down on (\w+)", text), ["cpu_core", "cpu_atom"])

    def test_other_events_stand_above_it_and_a_commands_times_below(self):
        text = self.pmtop("stat", "--topdown", "-e", "cs", "sleep", "0.1", **self.machine()).stdout
        self.assertRegex(text, r"(?s)name\n[^\n]* cs\n\nTop-down\n.*Bottleneck.*seconds elapsed")

    def test_the_means_of_repeats_keep_their_marks(self):
        text = self.pmtop("stat", "--topdown", "-r3", "sleep", "0.05", **self.machine()).stdout
        self.assertIn("Bottleneck: Backend bound 30%, then Memory bound 25%.", text)

    def test_a_first_level_that_does_not_add_up_gets_no_verdict(self):
        text = self.printed("--topdown", name="zen5")
        self.assertIn("No verdict: the first level is suspect.", text)
        self.assertNotIn("Bottleneck", text)

    def test_a_recording_prints_the_same_tree(self):
        live = self.printed("--topdown", "--record", "r.pmtop")
        self.assertEqual(self.pmtop("replay", "r.pmtop", "--topdown", "--format", "table").stdout,
                         live)

    def test_what_makes_no_tree_is_refused(self):
        for name, options, message in (
                ("z16", ["--topdown"], "no top-down metrics are known"),
                ("sapphirerapids", ["--td-level", "0"], "--td-level takes .*, not '0'"),
                ("sapphirerapids", ["--topdown", "--top", "3"], "cannot go with --sort or --top")):
            with self.subTest(options=options):
                run = self.pmtop("stat", "-n1", *options, status=2, **on_fake(self, machine=name))
                self.assertRegex(run.stderr, message)
