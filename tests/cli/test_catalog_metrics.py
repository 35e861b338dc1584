"""Vendors' formulas that are easy to misread."""

import json

from support import machines, one_row
from support.catalogs import HEADER, SKYLAKE, CatalogCase, event, perfmon_tree
from support.fake import on_fake

BACK = r"stalled\-cycles\-backend"
GUARDED = f"({BACK} / cycles if has_event({BACK}) else 0)"
NO_BACK = [{"type": 0, "config": 8, "errno": 2}]


def metrics(**formulas):
    return [{"MetricName": name, "MetricExpr": formula} for name, formula in formulas.items()]


class MissingEvents(CatalogCase):
    def results(self, rules, **formulas):
        """The state in the list, and the state and value when counted."""
        catalog = ["--catalog", self.write("own.json", json.dumps(metrics(**formulas)))]
        fake = on_fake(self, events=rules)
        listed = self.pmtop_json("list", "--metrics", *catalog, **fake)
        rows = self.stat("-a", "-n1", "-I20", "-e", "cycles", "-M", ",".join(formulas), *catalog,
                         **fake)
        return {name: (one_row(listed, name=name)["state"], one_row(rows, name=name)["value"])
                for name in formulas}

    def test_a_zero_that_means_missing_is_no_value(self):
        results = self.results(
            NO_BACK, plain=GUARDED, scaled=f"100 * {GUARDED}", referred="plain",
            divided=f"{GUARDED} / duration_time * instructions", rest=f"1 - {GUARDED}",
            divisor=f"d_ratio(cycles, {GUARDED})", twice=f"{GUARDED} + {GUARDED}",
            turned=f"0 if has_event({BACK}) == 0 else {BACK}",
            chained=f"{BACK} if has_event({BACK}) & has_event(cycles) else "
                    "toy.gone if has_event(toy.gone) else 0")
        self.assertEqual(results, dict.fromkeys(results, ("missing-event", None)))

    def test_other_uses_of_has_event_keep_their_values(self):
        results = self.results(
            NO_BACK, term=f"instructions / cycles + {GUARDED}", gap=GUARDED,
            referring="instructions / cycles + 2 * gap", asked=f"has_event({BACK})",
            flag=f"1 if has_event({BACK}) else 0",
            factor=f"instructions / cycles * (1 - {GUARDED})",
            other=f"{BACK} if has_event({BACK}) else instructions / cycles")
        for name, value in {"term": 1.5, "referring": 1.5, "asked": 0, "flag": 0, "factor": 1.5,
                            "other": 1.5}.items():
            self.assertEqual(results[name][0], "available", name)
            self.assertAlmostEqual(results[name][1], value, delta=0.01, msg=name)

    def test_without_a_pmu_the_state_says_so(self):
        path = self.write("own.json", json.dumps(metrics(plain=GUARDED)))
        entry = self.describe("plain", "--catalog", path, *self.machine({"arch": "x86_64"}))
        self.assertEqual(entry["state"], "no-pmu")
        self.assertIn("needs stalled-cycles-backend", entry["reason"])


class GenericEventsOfDescribedMachines(CatalogCase):
    def state(self, name, machine):
        return self.describe(name, "--machine", machine)["state"]

    def test_sysfs_tells_the_hardware_events(self):
        self.assertEqual(self.state("stalled-cycles-frontend", "zen5"), "available")
        self.assertEqual(self.state("stalled-cycles-backend", "zen5"), "unsupported")
        self.assertEqual(self.state("bus-cycles", "zen5"), "unsupported")

    def test_capture_notes_the_cache_events(self):
        fake = on_fake(self, events=[{"type": 3, "config": 0x10000, "errno": 2}])
        self.pmtop("capture", "-o", "there.json", **fake)
        self.pmtop("capture", "-o", "again.json", "--machine", "there.json")
        for path in ("there.json", "again.json"):
            self.assertEqual(self.state("L1-dcache-load-misses", path), "unsupported")
            self.assertEqual(self.state("L1-dcache-loads", path), "available")


class BuiltTree(CatalogCase):
    """perf's build writes further tables into the tree."""

    def setUp(self):
        super().setUp()
        self.tree = self.write_tree("built", {
            "arch/x86/mapfile.csv": HEADER + "AuthenticAMD-26-[[:xdigit:]]+,v1,toy,core\n",
            "arch/x86/toy/core.json": [event("toy.ticks", "0x76")],
            "arch/x86/toy/extra-metricgroups.json": {"toys": "Metrics for play"},
            "arch/x86/toy/extra-metrics.json": metrics(
                per_unit="toy.ticks / aggr_nr(toy.ticks)",
                with_terms="d_ratio(toy.ticks@cmask=2,inv@, toy.ticks)",
                two_events="max(cpu@event=1@,cpu@event=2@)")})

    def test_check_finds_no_fault(self):
        self.assertEqual(self.pmtop_json("catalog", "check", self.tree)["faults"], [])

    def test_commas_between_terms_need_no_backslash(self):
        options = ["--catalog", self.tree, "--machine", "zen5"]
        self.assertEqual(self.describe("with_terms", *options)["events"],
                         ["toy.ticks@cmask=2,inv@", "toy.ticks"])
        self.assertEqual(self.describe("two_events", *options)["events"],
                         ["cpu@event=1@", "cpu@event=2@"])


class AggrNr(CatalogCase):
    def values(self, name, *options):
        """Two memory controllers serve both sockets, and two others one socket each."""
        files = {}
        for kind, (pmu, cpus) in enumerate((("uncore_imc_0", "0,4"), ("uncore_imc_1", "0,4"),
                                            ("amd_umc_0", "0"), ("amd_umc_1", "4")), 40):
            folder = f"/sys/bus/event_source/devices/{pmu}"
            files.update({f"{folder}/type": str(kind), f"{folder}/cpumask": cpus,
                          f"{folder}/format/event": "config:0-7"})
        rows = self.stat("-n1", "-I20", "-M", f"n=aggr_nr({name}) + 0 * {name}", *options,
                         **on_fake(self, cpus=8, sockets=2, threads=1, files=files))
        return [row["value"] for row in rows]

    def test_it_is_the_number_of_counters_in_the_row(self):
        for name, whole in (("uncore_imc@event=1@", 4), ("amd_umc@event=1@", 2), ("cycles", 8)):
            with self.subTest(name=name):
                self.assertEqual(self.values(name, "-a"), [whole])
                self.assertEqual(self.values(name, "-a", "--per-socket"), [whole / 2] * 2)
        self.assertEqual(self.values("cycles", "-C", "1-3"), [3])
        self.assertEqual(self.values("cycles", "-A", "-C", "1-3"), [1, 1, 1])


class Words(CatalogCase):
    def test_a_word_or_number_that_would_be_misread_costs_the_metric(self):
        for keys, cause in [({"MetricGroup": "\uff34\uff4f\uff59"}, "full-width"),
                            ({"ScaleUnit": "\uff11\uff10\uff10%"}, "full-width"),
                            ({"ScaleUnit": "0,5ms"}, "comma"),
                            ({"AggregationMode": "PerCor"}, "PerCore")]:
            with self.subTest(keys=keys):
                sound, odd = metrics(sound="cycles", odd="cycles")
                path = self.write("own.json", json.dumps([sound, {**odd, **keys}]))
                entries, warnings = self.listed("pmu-events", "--catalog", path, "--machine",
                                                "skylake")
                self.assertEqual(list(entries), ["sound"])
                self.assertIn(cause, warnings)


class Filters(CatalogCase):
    """The second filter register of a CHA is the upper half of config1."""

    def check(self, tree):
        machine = machines.x86(SKYLAKE)
        machine.add_pmu("uncore_cha_0", {"event": "config:0-7", "umask": "config:8-15"},
                        cpumask="0")
        options = ["--catalog", tree, *self.machine(machine.description)]
        entry = self.describe("toy_fills", *options)
        self.assertEqual(entry["state"], "available")
        found = self.describe(entry["events"][0].replace("@", "/"), *options)
        self.assertEqual((found["config"], found["config1"]), ("0x235", "0x4043200000000"))

    def intel(self, suffix):
        return self.write_tree("intel", perfmon_tree(
            [event("UNC_CHA_TOR_TOY.FILLS", "0x35", UMask="0x2", Unit="CHA")],
            [{"MetricName": "toy_fills", "Formula": "a",
              "Events": [{"Name": f"UNC_CHA_TOR_TOY.FILLS:{suffix}", "Alias": "a"}]}]))

    def test_intels_suffix(self):
        self.check(self.intel("filter1=0x40432"))

    def test_linuxs_formulas_give_it_unshifted(self):
        for value in ("0x40432", "0x4043200000000"):
            self.check(self.write("own.json", json.dumps([
                event("UNC_CHA_TOR_TOY.FILLS", "0x35", UMask="0x2", Unit="CHA"),
                *metrics(toy_fills=rf"cha@UNC_CHA_TOR_TOY.FILLS\,config1\={value}@ / 2")])))

    def test_a_suffix_that_cannot_be_honoured_costs_the_metric(self):
        for suffix in ("filter1=0x100000000", "percore", "SUP:USER"):
            entries, warnings = self.listed("perfmon", "--catalog", self.intel(suffix), "--model",
                                            SKYLAKE)
            self.assertNotIn("toy_fills", entries)
            self.assertIn(suffix, warnings)
