"""Metrics through `stat`: known counts give known values, and wrong formulas say why."""

import json

from support import FIXTURES, TestCase, one_row
from support.fake import on_fake, rates

SMT = "/sys/devices/system/cpu/smt/active"
LEVEL_1 = ("frontend_bound", "bad_speculation", "backend_bound", "retiring")


class MetricCase(TestCase):
    def count(self, *options, **script):
        return self.stat("-a", "-n1", "-I200", *options, **on_fake(self, **script))

    def assert_shares(self, rows, shares, names=LEVEL_1):
        self.assertEqual([(row["name"], row["unit"]) for row in rows],
                         [(name, "%") for name in names])
        for row, share in zip(rows, shares):
            self.assertAlmostEqual(row["value"], share, delta=0.5, msg=row)


class LevelOne(MetricCase):
    # Cycles, slots not delivered, micro-ops issued and retired, recovery cycles, and the reference
    # clock while the thread is alone and while it runs.
    SKYLAKE = {0x3c: 2e9, 0x19c: 1.2e9, 0x10e: 2.7e9, 0x2c2: 2.4e9, 0x10d: 7.5e7, 0x23c: 1e7,
               0x13c: 2e7}

    def skylake(self, smt):
        return self.count("-M", "TopdownL1", machine="skylake", files={SMT: f"{smt:d}\n"},
                          events=rates(self.SKYLAKE, pmu="cpu"))

    def test_skylake_without_smt_has_four_slots_a_cycle(self):
        self.assert_shares(self.skylake(smt=False), (15, 7.5, 47.5, 30))

    def test_skylake_with_smt_shares_them_while_both_threads_run(self):
        self.assert_shares(self.skylake(smt=True), (20, 10, 30, 40))

    def test_alder_lake_has_shares_for_each_core_type(self):
        big = {0x400: 1e10, 0x8000: 4e9, 0x8100: 5e8, 0x8200: 2.5e9, 0x8300: 3e9, 0x10ad: 2e8}
        small = {0x3c: 2e9, 0x71: 1e9, 0x74: 5e9, 0xc2: 3.5e9}
        rows = self.count("-M", "TopdownL1", machine="alderlake",
                          events=rates(big, pmu="cpu_core") + rates(small, pmu="cpu_atom"))
        self.assert_shares([row for row in rows if row["pmu"] == "cpu_core"], (23, 7, 30, 40))
        self.assert_shares([row for row in rows if row["pmu"] == "cpu_atom"], (10, 5, 50, 35))

    def test_zen_5(self):
        zen = {0x76: 1e9, 0x1000001a0: 1.6e9, 0x100001ea0: 2.4e9, 0x1000060a0: 1.2e9,
               0x7aa: 2.8e9, 0xc1: 2e9}
        rows = self.count("-M", "TopdownL1", machine="zen5", events=rates(zen, pmu="cpu"))
        self.assert_shares(rows, (20, 10, 30, 25, 15), (*LEVEL_1, "smt_contention"))

    def test_an_imported_tree_replaces_the_level_but_no_built_in_name(self):
        self.write("tree/x86/mapfile.csv",
                   "Model,Version,Folder,Type\nGenuineIntel-6-4E,v1,old,core\n")
        self.write("tree/x86/old/metrics.json",
                   (FIXTURES / "metrics/older-topdown.json").read_text())
        self.pmtop("catalog", "import", "tree")
        script = {"machine": "skylake", "files": {SMT: "1\n"},
                  "events": rates(self.SKYLAKE, pmu="cpu")}
        rows = self.count("-M", "TopdownL1", **script)
        self.assertEqual([row["name"] for row in rows], ["Frontend_Bound", "Retiring"])
        self.assertAlmostEqual(rows[1]["value"], 0.75, delta=0.01)
        self.assert_shares(self.count("-M", "retiring", **script), (40,), ("retiring",))


class Values(MetricCase):
    def test_a_metric_is_its_formula_over_the_summed_counts(self):
        events = [{"type": 0, "config": 0, "rate": 1e9}, {"type": 0, "config": 1, "rate": 1e9},
                  {"type": 0, "config": 0, "cpu": 1, "rate": 3e9},
                  {"type": 0, "config": 1, "cpu": 1, "rate": 9e9}]
        rows = self.count("-M", "ipc", cpus=2, events=events)
        self.assertAlmostEqual(rows[0]["value"], 2.5, delta=0.02)

    def test_a_core_type_takes_the_clock_of_its_own_cpus(self):
        rows = self.count("-M", "effective_frequency", machine="alderlake")
        self.assertEqual(sorted(row["pmu"] for row in rows), ["cpu_atom", "cpu_core"])
        for row in rows:
            self.assertAlmostEqual(row["value"], 2, delta=0.05)

    def test_formulas_of_the_user(self):
        expected = {"per_switch=page-faults / cs": 2.5, "later=2 * twice": 10,
                    "twice=2*per_switch": 5, "percent = 100 * ipc": 150, "sum=1E3 + 2": 1002,
                    "raw=cpu/event=0xc0/ / cycles >= 1": 1, "rate=cycles / duration_time / 1e9": 4}
        options = [word for definition in expected for word in ("-M", definition)]
        rows = self.count(*options, cpus=2, events=rates({0xc0: 3e9}, pmu="cpu"))
        for definition, value in expected.items():
            row = one_row(rows, name=definition.partition("=")[0].strip())
            self.assertAlmostEqual(row["value"], value, delta=value / 20, msg=definition)

    def test_a_division_by_zero_is_no_zero(self):
        rows = self.count("-M", "plain=cycles / (cs - cs)", "-M", "guarded=d_ratio(cycles, 0)")
        self.assertEqual([(row["value"], row["state"]) for row in rows],
                         [(None, "undefined"), (0, "exact")])

    def test_real_software_events(self):
        self.require_counting("kernel")
        rows = self.stat("-e", "faults", "-M", "half=page-faults / 2", "--",
                         *self.workload("faults", 5000))
        self.assertGreater(rows[0]["value"], 5000)
        self.assertEqual(rows[1]["value"], rows[0]["value"] / 2)


class Refusals(MetricCase):
    def test_wrong_formulas_are_wrong_calls(self):
        cases = {("x=cs +",): "metric x: column 5: expected a number",
                 ("x=cs / page-fualts",): "column 6: .*page-faults",
                 ("x=cs:zz",): "modifier",
                 ("a=b", "b=a"): "a cycle",
                 ("x=" + "(" * 5000 + "cs" + ")" * 5000,): "nested too deeply",
                 ("=cs",): "needs a name"}
        for definitions, message in cases.items():
            with self.subTest(message):
                options = [word for definition in definitions for word in ("-M", definition)]
                result = self.pmtop("stat", *options, "--", "true", status=2)
                self.assertRegex(result.stderr, message)

    def test_a_metric_says_which_event_it_lacks_before_it_is_counted(self):
        path = self.write("metrics.json",
                          json.dumps([{"MetricName": "needy", "MetricExpr": "cs / NO.SUCH"}]))
        (entry,) = self.pmtop_json("describe", "needy", "--catalog", path)
        self.assertEqual(entry["state"], "missing-event")
        self.assertIn("NO.SUCH", entry["reason"])
