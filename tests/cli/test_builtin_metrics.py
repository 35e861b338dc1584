"""Every built-in metric can count on every CPU that it is given to."""

import json

from support import TestCase, machines, tables

# These machines have no uncore units; test_system_metrics.py has ones that do.
WHOLE_MACHINE = {metric["MetricName"] for metric in tables.stored(tables.EVENTS / "common")
                 if "Unavailable" in metric}
LEVEL_1 = ["frontend_bound", "bad_speculation", "backend_bound", "retiring"]


class BuiltinMetrics(TestCase):
    def check(self, machine, chain, may_lack=()):
        path = self.write("machine.json", json.dumps(machine.description))
        survey = json.loads(self.command([self.built("tests/tools/show_metrics"), path]).stdout)
        names = {metric["name"] for metric in survey["metrics"]}
        self.assertLessEqual({"ipc", "cpi", "effective_frequency", *chain}, names)
        self.assertEqual([
            f"{metric['name']}: {metric['reason']}" for metric in survey["metrics"]
            if metric["reason"] and metric["name"] not in {*may_lack, *WHOLE_MACHINE}
        ], [])
        for nodes in survey["topdown"].values():
            self.assertEqual([name for name, depth, _ in nodes if depth == 0][:4], LEVEL_1)
        self.assertEqual(bool(survey["topdown"]), "retiring" in names)

    def own_names(self, arch, row):
        return {metric["MetricName"] for table, _ in row.chain
                for metric in tables.metrics(tables.table(arch, table))}

    def generic_names(self):
        """Those over events that a kernel offers on some CPUs only."""
        common = json.loads((tables.EVENTS / "common/metrics.json").read_text())
        return {metric["MetricName"] for metric in common} - {"ipc", "cpi", "effective_frequency"}

    def test_x86(self):
        for row in tables.rows("x86"):
            with self.subTest(model=row.name):
                core_types = sorted({unit for _, unit in row.chain if unit})
                machine = machines.x86(row.example, core_types, smt=True)
                self.check(machine, self.own_names("x86", row))

    def test_arm64(self):
        for row in tables.rows("arm64"):
            with self.subTest(model=row.name):
                own = self.own_names("arm64", row)
                self.check(machines.arm64(row.example), own, self.generic_names() - own)

    def test_s390(self):
        own = {metric["MetricName"] for metric in tables.metrics(tables.table("s390", "metrics"))}
        for row in tables.rows("s390"):
            with self.subTest(model=row.name):
                fields = row.example.split(",")
                self.check(machines.s390(fields[1], fields[-2]), own, self.generic_names() - own)
