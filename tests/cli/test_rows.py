"""Which rows an event has, and what a row makes of its CPUs."""

from support import TestCase, jsonl_rows, one_row
from support.fake import on_fake

DEVICES = "/sys/bus/event_source/devices"
MARGIN = "msr/cpu_thermal_margin/"


def pmu(name, number, cpumask):
    return {f"{DEVICES}/{name}/type": f"{number}\n", f"{DEVICES}/{name}/cpumask": f"{cpumask}\n",
            f"{DEVICES}/{name}/format/event": "config:0-63\n"}


class Rows(TestCase):
    def rows(self, *args, target="-a", **script):
        """Counted on the fake kernel, and the same again from the recording."""
        shown = [arg for arg in args if arg == "-A" or arg.startswith("--per-")]
        rows = self.stat(target, "-n1", "-I20", "--record=r", "--force", *args,
                         **on_fake(self, **script))
        again = self.pmtop("replay", "r", "--format=jsonl", *shown).stdout
        self.assertEqual(jsonl_rows(again), rows)
        return rows

    def scopes(self, *args, **script):
        return [row["scope"] for row in self.rows(*args, **script)]


class Units(Rows):
    CORES = [f"socket0-core{core}" for core in range(4)]

    def machine(self, cpumask):
        return {"machine": "skylake", "cpus": 8, "threads": 2, "files": pmu("unit", 77, cpumask),
                "events": [{"pmu": "unit", "rate": 1e9}]}

    def test_percore_sums_each_core(self):
        event = "-ecpu/event=0x3c,percore=1/"
        rows = self.rows("-A", event, "-ecpu/event=0x3c/", **self.machine("0"))
        self.assertEqual([row["scope"] for row in rows[:4]], self.CORES)
        self.assertEqual(len(rows), 4 + 8)
        self.assertEqual(sum(row["value"] for row in rows[:4]),
                         sum(row["value"] for row in rows[4:]))
        self.assertAlmostEqual(rows[0]["value"] / rows[4]["value"], 2, delta=0.5)
        fields = self.pmtop("replay", "r", "-A", "-x;").stdout.split(";")
        self.assertEqual(fields[1:3], ["S0-D0-C0", str(rows[0]["value"])])
        self.assertEqual(self.scopes("--per-socket", event, **self.machine("0")), ["socket0"])

    def test_a_unit_for_each_core(self):
        machine = self.machine("0,2,4,6")
        for split in ("-A", "--per-core"):
            self.assertEqual(self.scopes(split, "-eunit/event=1/", **machine), self.CORES)
        self.assertEqual(self.scopes("-A", "-Mm=unit@event\\=1@/cycles", **machine), self.CORES)

    def test_a_unit_for_several_cores(self):
        machine = self.machine("0,4")
        self.assertEqual(self.scopes("-A", "-eunit/event=1/", **machine), ["cpu0", "cpu4"])
        self.assertEqual(self.scopes("--per-socket", "-eunit/event=1/", **machine), ["socket0"])
        self.assertEqual(self.scopes("-A", "-Mm=unit@event\\=1@/cycles", **machine), ["socket0"])
        self.assertEqual(self.scopes("-A", "-eunit/event=1/", target="-C0", **machine), ["socket0"])

    def test_a_unit_for_the_socket(self):
        self.assertEqual(self.scopes("-A", "-eunit/event=1/", **self.machine("0")), ["socket0"])


class Literals(Rows):
    def values(self, formula, *args, **more):
        rows = self.rows(f"-Mm={formula}", *args, machine="skylake", cpus=8, threads=2, sockets=2,
                         files=pmu("unit", 77, "0,4"), events=[{"pmu": "unit", "rate": 1e9}],
                         **more)
        return [row["value"] for row in rows]

    def test_they_count_what_the_row_covers(self):
        formula = "0 * cycles + 100 * #num_packages + 10 * #num_cores + #num_cpus_online"
        self.assertEqual(self.values(formula), [248])
        self.assertEqual(self.values(formula, "--per-socket"), [124] * 2)
        self.assertEqual(self.values(formula, "--per-core"), [112] * 4)
        self.assertEqual(self.values(formula, "-A"), [111] * 8)
        self.assertEqual(self.values(formula, target="-C0-2"), [123])

    def test_an_uncore_clock_is_the_same_in_every_row(self):
        formula = "unit@event\\=1@ / #num_packages / duration_time / 1e9"
        for values in (self.values(formula), self.values(formula, "--per-socket"),
                       self.values(formula, target="-C0")):
            for value in values:
                self.assertAlmostEqual(value, 1, delta=0.3)

    def test_an_uncore_event_covers_all_cores_of_its_socket(self):
        self.assertEqual(self.values("0 * unit@event\\=1@ + #num_cores", "-A", target="-C0"), [2])

    def test_a_condition_asks_about_the_machine(self):
        formula = "0 * cycles + (1 if #num_cores * 2 > 4 else 2)"
        self.assertEqual(self.values(formula, "-A"), [1] * 8)


class Temperature(Rows):
    def machine(self, *levels):
        event = f"{DEVICES}/msr/events/cpu_thermal_margin"
        return {"cpus": len(levels), "threads": 1,
                "files": {event: "event=0x07\n", f"{event}.snapshot": "1\n",
                          f"{event}.unit": "C\n"},
                "events": [{"pmu": "msr", "config": 7, "cpu": cpu, "level": True, "rate": level}
                           for cpu, level in enumerate(levels)]}

    def test_a_row_has_the_mean_of_its_cpus(self):
        for split in ([], ["--per-socket"]):
            row = one_row(self.rows("-e", MARGIN, *split, **self.machine(40, 50)))
            self.assertEqual((row["value"], row["state"]), (45, "exact"))

    def test_minus_one_is_no_reading(self):
        rows = self.rows("-A", "-e", MARGIN, **self.machine(40, -1))
        self.assertEqual([(row["value"], row["state"]) for row in rows],
                         [(40, "exact"), (None, "not-counted")])
        row = one_row(self.rows("-e", MARGIN, **self.machine(40, -1)))
        self.assertEqual((row["value"], row["state"]), (40, "partial"))


class LevelOne(Rows):
    def machine(self, frontend, backend):
        """Zen 5 has 8 slots a cycle. A quarter retire, and none go to speculation or a sibling."""
        rates = {0x76: 1e9, 0xc1: 2e9, 0x7aa: 2e9, 0x1000001a0: frontend, 0x100001ea0: backend,
                 0x1000060a0: 0}
        return {"machine": "zen5", "cpus": 2, "threads": 1,
                "events": [{"pmu": "cpu", "config": config, "rate": rate}
                           for config, rate in rates.items()]}

    def test_one_that_adds_up_is_not_marked(self):
        rows = self.rows("-MTopdownL1", **self.machine(2e9, 4e9))
        self.assertAlmostEqual(sum(row["value"] for row in rows), 100, delta=1)
        self.assertNotIn("suspect", {row["state"] for row in rows})

    def test_one_that_does_not_is_suspect_in_every_row(self):
        for machine in (self.machine(0, 0), self.machine(8e9, 8e9)):
            for split in ([], ["-A"]):
                rows = self.rows("-MTopdownL1", *split, **machine)
                self.assertEqual({row["state"] for row in rows}, {"suspect"})
        self.assertIn("'pmtop selftest'", self.pmtop("replay", "r", "-j").stderr)

    def test_a_part_by_itself_is_not_judged(self):
        row = one_row(self.rows("-Mretiring", **self.machine(0, 0)))
        self.assertIn(row["state"], ("exact", "estimated"))
