"""Loading Intel's perfmon and OProfile's tables."""

from support import described, machines
from support.catalogs import (OPROFILE_EVENTS, OPROFILE_MASKS, SKYLAKE, CatalogCase, event,
                              oprofile_tree, perfmon_tree)


def metric(name, formula, events, constants=(), **keys):
    return {
        "MetricName": name,
        "LegacyName": f"metric_{name}",
        "Level": 1,
        "Formula": formula,
        "Events": [{
            "Name": text,
            "Alias": alias
        } for alias, text in zip("abcd", events)],
        "Constants": [{
            "Name": text,
            "Alias": alias
        } for alias, text in zip("xyz", constants)],
        **keys
    }


class Perfmon(CatalogCase):
    def load(self, events=None, metrics=None):
        return [
            "--model", SKYLAKE, "--catalog",
            self.write_tree("perfmon", perfmon_tree(events, metrics))
        ]

    def test_unused_fields_and_offcore_names(self):
        unused = dict(UMask="0x01,0x02", MSRIndex="0x00", MSRValue="0x00", Filter="na",
                      Errata="null")
        options = self.load([
            event("TOY.PLAIN", "0x31", **unused),
            event("OFFCORE_RESPONSE_0.A.B", "0xb7"),
            event("OFFCORE_RESPONSE:request=C:response=D", "0xb7")
        ])
        entries, warnings = self.listed("perfmon", *options)
        self.assertEqual((set(entries), warnings),
                         ({"TOY.PLAIN", "OFFCORE_RESPONSE.A.B", "OFFCORE_RESPONSE.C.D"}, ""))
        self.assertEqual(self.describe("TOY.PLAIN", *options)["config"], "0x131")

    def test_uncore_rules(self):
        cases = [
            ("A", dict(Unit="CHA", UMask="0x1", UMaskExt="0xc0"), "cha", 0xc000000135, 0),
            ("B", dict(Unit="IIO", UMask="0x4", UMaskExt="0x70",
                       FCMask="0x7"), "iio", 0x700000000435, 0),
            ("C", dict(Unit="QPI LL", ExtSel="1", Filter="Opcode[3:0]"), "qpi", 0x200035, 0),
            ("D", dict(Unit="CHA", Filter="Filter1", FILTER_VALUE="0x33"), "cha", 0x35, 0x33 << 32),
            ("UNC_CLOCK.SOCKET", dict(Unit="NCU", Counter="FIXED", UMask="0x1"), "clock", 0xff, 0),
            ("UNC_IIO_BANDWIDTH_OUT.PART3_FREERUN", dict(Unit="IIO", CounterType="FREERUN"),
             "iio_free_running", 0x33ff, 0),
            ("UNC_MC1_RDCAS_COUNT_FREERUN", dict(Unit="iMC", CounterType="FREERUN"),
             "imc_free_running_1", 0x20ff, 0),
        ]
        machine = machines.x86(SKYLAKE)
        formats = {
            "event": "config:0-7,21",
            "umask": "config:8-15,32-39",
            "fc_mask": "config:44-46"
        }
        for case in cases:
            machine.add_pmu(f"uncore_{case[2]}", formats, cpumask="0")
        options = self.load([event(name, "0x35", **keys) for name, keys, *_ in cases])
        found = self.pmtop_json("describe", *(case[0] for case in cases), *options,
                                *self.machine(machine.description))
        self.assertEqual([(entry["pmu"], int(entry["config"], 16), int(entry["config1"], 16))
                          for entry in found],
                         [(f"uncore_{pmu}", *words) for _, _, pmu, *words in cases])

    def test_the_row_tells_a_hybrids_pmu(self):
        roles = {"big": "Core", "small": "Atom"}
        root = self.write_tree(
            "perfmon", {
                "mapfile.csv":
                "".join(
                    f"GenuineIntel-6-97,V1,/TOY/events/toy_{name}_core.json,hybridcore,,,{role}\n"
                    for name, role in roles.items()),
                **{
                    f"TOY/events/toy_{name}_core.json": {
                        "Events": [event("TOY", str(len(name)))]
                    }
                    for name in roles
                }
            })
        hybrid = self.machine(
            machines.x86("GenuineIntel-6-97-2", ("cpu_core", "cpu_atom")).description)
        for path, wanted in ((root, {"cpu_core": "0x3", "cpu_atom": "0x5"}),
                             (root / "TOY/events", {"cpu_core": "0x3", "cpu_atom": "0x5"}),
                             (root / "TOY/events/toy_small_core.json", {"cpu_atom": "0x5"})):
            entries = self.pmtop_json("describe", "TOY", "--catalog", path, *hybrid)
            self.assertEqual({entry["pmu"]: entry["config"] for entry in entries}, wanted)

    def test_a_model_is_named_by_its_file_or_folder(self):
        root = self.write_tree("perfmon", perfmon_tree())
        for name in ("toylake", "TOY"):
            self.assertEqual(
                self.describe("TOY.PLAIN", "--model", name, "--catalog", root)["config"], "0x31")

    def test_formulas_are_rewritten(self):
        cases = [
            (metric("m0", "100 * ( a / b )", ["TOY.PLAIN:c1:e1", "TOY.PLAIN:SUP"],
                    UnitOfMeasure="percent"), r"TOY.PLAIN@cmask\=0x1\,edge\=0x1@ / TOY.PLAIN:k"),
            (metric("m1", "100 * ( a ) + ( 1 )", ["TOY.PLAIN:u0x4:USER"], UnitOfMeasure="percent"),
             r"( 100 * ( TOY.PLAIN@umask\=0x4@u ) + ( 1 ) ) / 100"),
            (metric("m2", "max( a , 1e9 ) / x if y else #NA", ["PERF_METRICS.RETIRING"],
                    ["20", "HYPERTHREADING_ON"]),
             r"max( topdown\-retiring , 1e9 ) / 20 if #SMT_on else NaN"),
            (metric("m3", "a[0] / DURATIONTIMEINSECONDS",
                    ["TOY.PLAIN"]), "( TOY.PLAIN / source_count(TOY.PLAIN) ) / duration_time"),
            (metric("m4", "a / x", ["TOY.PLAIN"], ["SYSTEM_TSC_FREQ"],
                    Category="TMA"), "TOY.PLAIN / ( #SYSTEM_TSC_FREQ * duration_time )"),
        ]
        options = self.load(metrics=[case[0] for case in cases])
        found = self.pmtop_json("describe", "m0", "m1", "m2", "m3", "tma_m4", *options)
        self.assertEqual([entry["formula"] for entry in found], [case[1] for case in cases])

    def test_thresholds_compare_unscaled_values(self):
        aliased = {
            "Formula": "a > 15",
            "ThresholdMetrics": [{
                "Alias": "a",
                "Value": "metric_later"
            }]
        }
        options = self.load(metrics=[
            metric("first", "a", ["TOY.PLAIN"], Threshold=aliased),
            metric("later", "a", ["TOY.PLAIN"], UnitOfMeasure="percent",
                   Threshold={"Formula": "metric_later >0.2"})
        ])
        text = self.pmtop("describe", "first", "later", *options).stdout
        self.assertIn("( 100 * later ) > 15", text)
        self.assertIn("later >0.2", text)

    def test_a_metric_that_cannot_be_rewritten_is_named(self):
        entries, warnings = self.listed(
            "perfmon",
            *self.load(metrics=[
                metric("odd_suffix", "a", ["TOY.PLAIN:zap"]),
                metric("odd_word", "a / q", ["TOY.PLAIN"]),
                metric("odd_constant", "x", [], ["MOONS"]),
                metric("sound", "a", ["TOY.PLAIN"])
            ]))
        self.assertEqual(set(entries), {"TOY.PLAIN", "sound"})
        for pattern in ("odd_suffix.*zap", 'odd_word.*"q"', "odd_constant.*MOONS"):
            self.assertRegex(warnings, pattern)


class OProfile(CatalogCase):
    WANTED = {"TOY_TICKS": "0x21", "toy_loads": "0x10800222", "toy_loads.fast": "0x122",
              "toy_loads.slow": "0x10800222"}

    def configs(self, files, model=SKYLAKE):
        options = ["--model", model, "--catalog", self.write_tree("oprofile", files)]
        entries, warnings = self.listed("oprofile", *options)
        return {
            entry["name"]: entry["config"]
            for entry in self.pmtop_json("describe", *entries, *options)
        }, warnings

    def test_masks_flags_and_named_defaults(self):
        self.assertEqual(self.configs(oprofile_tree()), (self.WANTED, ""))

    def test_files_as_people_save_them(self):
        changes = (lambda text: "\ufeff" + text.replace("\n", "\r\n"), str.rstrip,
                   lambda text: text.expandtabs(),
                   lambda text: "[Home] Download this file\n12 lines: 1 kB\nname: a page\n" + text,
                   lambda text: text.replace(" um:", "\u00a0um:"))
        for number, change in enumerate(changes):
            with self.subTest(number=number):
                files = {path: change(text) for path, text in oprofile_tree().items()}
                self.assertEqual(self.configs(files), (self.WANTED, ""))
                entries, _ = self.listed("oprofile", "--catalog", "oprofile/i386/skylake/events")
                self.assertEqual(set(entries), set(self.WANTED))

    def test_includes_nest(self):
        files = {"i386/base/events": OPROFILE_EVENTS, "i386/base/unit_masks": OPROFILE_MASKS}
        for name, included in (("middle", "base"), ("skylake", "middle")):
            files.update({
                f"i386/{name}/{kind}": f"include:i386/{included}\n"
                for kind in ("events", "unit_masks")
            })
        self.assertEqual(self.configs(files), (self.WANTED, ""))

    def test_an_include_cycle_is_an_error(self):
        root = self.write_tree(
            "oprofile", {
                **oprofile_tree(), "i386/other/events": "include:i386/skylake\n",
                "i386/skylake/events": OPROFILE_EVENTS + "include:i386/other\n"
            })
        result = self.pmtop("list", "--model", SKYLAKE, "--catalog", root, status=1)
        self.assertIn("i386/other/events:1: include cycle", result.stderr)
        self.assertIn("include cycle", self.pmtop("catalog", "check", root, status=1).stdout)

    def test_a_broken_line_costs_only_itself(self):
        cases = {
            "event:0xZ name:BAD um:zero : x": "BAD: event:0xZ",
            "event:0x1 name:BAD um:lost : x": "um:lost",
            "event:0x1 name:BAD name:WORSE : x": "given twice",
            "event:0x1 name:BAD hue:red : x": "hue",
            "name:BAD : x": "needs event:",
            "include:../../etc": "leads out",
            "include:i386/lost": "i386/lost"
        }
        for line, cause in cases.items():
            with self.subTest(line=line):
                configs, warnings = self.configs({
                    **oprofile_tree(), "i386/skylake/events":
                    OPROFILE_EVENTS + line
                })
                self.assertEqual(configs, self.WANTED)
                self.assertRegex(warnings, f"events:4: .*{cause}")

    def test_lists_of_masks_and_entries_without_names(self):
        configs, _ = self.configs(
            {
                "x86-64/family10/events":
                "event:0x1a0 um:low,high name:TOY : Toys\n",
                "x86-64/family10/unit_masks":
                "name:low type:bitmask default:0x1\n\t0x1 One\n"
                "name:high type:bitmask default:0x40\n\t0x40 Many\n"
            }, "family10")
        self.assertEqual(configs, {
            "TOY": "0x1000041a0",
            "TOY.0x01": "0x1000001a0",
            "TOY.0x40": "0x1000040a0"
        })

    def test_other_architectures_and_repeated_names(self):
        events = "event:0x5 um:zero name:TOY : One\nevent:0x6 um:range name:TOY : Two\n"
        masks = "name:range type:mandatory default:0x67\n\t0x67 A range\n"
        files = {f"{folder}/{name}": text for folder in ("mips/5K", "ppc64/power8")
                 for name, text in (("events", events), ("unit_masks", masks))}
        self.assertEqual(self.configs(files, "mips/5K")[0], {"TOY": "0x5", "TOY_2": "0x6"})
        self.assertEqual(
            self.configs(files, "0x004d0200")[0], {
                "TOY": "0x5",
                "TOY_2": "0x6700000006"
            })

    def test_a_lone_file_overrides_nothing_unless_its_cpu_is_named(self):
        path = self.write("saved.txt",
                          "event:0x7 counters:0 um:zero minimum:256 name:CYCLES : Cycles\n")
        options = ["--catalog", path, *self.machine(described.x86())]
        entries, warnings = self.listed("oprofile", *options)
        self.assertEqual(entries["CYCLES"]["state"], "other-cpu")
        self.assertIn("--model", warnings)
        self.assertEqual(self.describe("cycles", *options)["source"], "kernel")
        entries, warnings = self.listed("oprofile", *options, "--model", "skylake")
        self.assertEqual((entries["CYCLES"]["state"], warnings), ("available", ""))

    def test_an_import_replaces_no_built_in_event(self):
        events = OPROFILE_EVENTS + "event:0x1 um:zero name:l2_rqsts.miss : Stale\n"
        self.pmtop("catalog", "import",
                   self.write_tree("oprofile", {
                       **oprofile_tree(), "i386/skylake/events": events
                   }))
        found = self.pmtop_json("describe", "l2_rqsts.miss", "TOY_TICKS", "--model", "skylake")
        self.assertEqual([entry["source"] for entry in found], ["builtin", "oprofile"])
