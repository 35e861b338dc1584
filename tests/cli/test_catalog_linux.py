"""Loading pmu-events: Linux's trees, FreeBSD's, parts of them and broken ones."""

import json

from support import described, machines
from support.catalogs import HEADER, SKYLAKE, CatalogCase, event, linux_tree, oprofile_tree

N1, A53 = "0x00000000410fd0c0", "0x00000000410fd030"


def arm_machine(*clusters):
    """A cluster is (PMU name, MIDR, published events), and has one CPU."""
    files = {"/sys/devices/system/cpu/online": f"0-{len(clusters) - 1}\n"}
    for cpu, (name, midr, published) in enumerate(clusters):
        folder = f"{described.PMUS}/{name}"
        files.update({f"{folder}/type": f"{8 + cpu}\n", f"{folder}/cpus": f"{cpu}\n",
                      f"{folder}/format/event": "config:0-15\n",
                      f"/sys/devices/system/cpu/cpu{cpu}/regs/identification/midr_el1": midr,
                      **{f"{folder}/events/{key}": terms for key, terms in published.items()}})
    return {"arch": "aarch64", "files": files}


class Entries(CatalogCase):
    def load(self, *entries):
        path = self.write("toys.json", json.dumps(entries))
        return ["--model", SKYLAKE, "--catalog", path]

    def test_each_key_reaches_its_bits(self):
        cases = [
            (dict(UMask="0x1", Invert="1", CounterMask="1"), 0x180010e, 0),
            (dict(EdgeDetect="1", AnyThread="1", CounterMask="010"), 0xa24000e, 0),
            (dict(EventCode="0xB7, 0xBB", MSRIndex="0x1a6,0x1a7",
                  MSRValue="0x10001 "), 0xb7, 0x10001),
            (dict(MSRIndex="0x3F6", MSRValue="0x20"), 0xe, 0x20),
            (dict(MSRIndex="0x3f7", MSRValue="0X11"), 0xe, 0x11),
            (dict(MSRIndex="0x00", MSRValue="0x00", UMask="0x00"), 0xe, 0),
            (dict(EventCode=60, UMask=2), 0x23c, 0),
            (dict(ConfigCode="0x8000000000000005"), 0x8000000000000005, 0),
            (dict(Filter="config1=0x40033"), 0xe, 0x40033),
        ]
        options = self.load(*({
            **event(f"TOY.N{n}", "0x0E"),
            **case[0]
        } for n, case in enumerate(cases)))
        found = self.pmtop_json("describe", *(f"toy.n{n}" for n in range(len(cases))), *options)
        self.assertEqual([(int(entry["config"], 16), int(entry["config1"], 16)) for entry in found],
                         [case[1:] for case in cases])

    def test_a_fixed_counters_placeholder_is_replaced(self):
        options = self.load({"EventName": "INST_RETIRED.ANY", "UMask": "0x1"})
        self.assertEqual(self.describe("INST_RETIRED.ANY", *options)["config"], "0xc0")

    def test_built_in_codes_are_final(self):
        self.assertEqual(
            self.describe("CPU_CLK_UNHALTED.REF", "--model", "goldmont")["config"], "0x13c")

    def test_units_become_pmus(self):
        units = {
            "CBO": "uncore_cbox",
            "iMC": "uncore_imc",
            "L3PMC": "amd_l3",
            "UPI LL": "uncore_upi",
            "hisi_sccl,l3c": "hisi_sccl,l3c"
        }
        options = self.load(*(event(f"TOY.{pmu[-3:]}", "1", Unit=unit)
                              for unit, pmu in units.items()))
        entries, _ = self.listed("pmu-events", *options)
        self.assertCountEqual([entry["pmu"] for entry in entries.values()], units.values())

    def test_details_are_kept(self):
        options = self.load(event("TOY.OLD", "1", Deprecated="1", Errata="TOY001", PEBS="2",
                                  Counter="Fixed counter 1", SampleAfterValue="2003",
                                  BriefDescription="Deprecated. Refer to new event TOY.NEW.",
                                  PublicDescription='The "long" story'))
        text = self.pmtop("describe", "TOY.OLD", *options).stdout
        for part in ("TOY001", "fixed 1", "2,003", 'The "long" story'):
            self.assertIn(part, text)
        self.assertRegex(text, r"(?m)TOY\.NEW(?!\.)")

    def test_an_unknown_register_cannot_be_counted(self):
        path = self.write("toys.json", json.dumps([event("TOY.FAR", "1", MSRIndex="0x3e0")]))
        entry = self.describe("TOY.FAR", "--catalog", path, *self.machine(described.x86()))
        self.assertEqual(entry["state"], "unsupported")
        self.assertIn("0x3e0", entry["reason"])


class Paths(CatalogCase):
    def setUp(self):
        super().setUp()
        self.root = self.write_tree("src/linux/tools/perf/pmu-events", linux_tree())
        self.skylake = self.machine(described.x86())

    def test_any_folder_above_or_inside(self):
        arch = self.root / "arch"
        for path in (*list(self.root.parents)[:4], self.root, arch, arch / "x86",
                     arch / "x86/mapfile.csv", arch / "x86/toylake"):
            with self.subTest(path=path):
                entries, warnings = self.listed("pmu-events", "--catalog", path, *self.skylake)
                self.assertEqual({name: entry["topic"] for name, entry in entries.items()},
                                 {"TOY.PLAIN": "floating point", "toy_share": "metrics"})
                self.assertEqual((entries["TOY.PLAIN"]["state"], warnings), ("available", ""))

    def test_a_folder_of_several_catalogs(self):
        self.write_tree("all/pmu-events", linux_tree())
        self.write_tree("all/oprofile", oprofile_tree())
        found = self.pmtop_json("describe", "TOY.PLAIN", "TOY_TICKS", "--catalog", "all",
                                *self.skylake)
        self.assertEqual([entry["source"] for entry in found], ["pmu-events", "oprofile"])

    def test_only_this_cpus_files_are_read(self):
        self.write(self.root / "arch/x86/toywell/broken.json", "{{{")
        self.assertEqual(self.listed("pmu-events", "--catalog", self.root, *self.skylake)[1], "")

    def test_another_models_folder_overrides_nothing(self):
        options = ["--catalog", self.root / "arch/x86/toywell", *self.skylake]
        entries, warnings = self.listed("pmu-events", *options)
        self.assertEqual(entries["TOY.PLAIN"]["state"], "other-cpu")
        self.assertIn("--model toywell", warnings)
        self.assertEqual(self.pmtop_json("describe", "cycles", *options)[0]["source"], "kernel")

    def test_a_lone_file_or_loose_folder_is_for_this_cpu_with_a_warning(self):
        loose = self.write("mine/cache.json", json.dumps([event("TOY.PLAIN", "1")])).parent
        for path in (self.root / "arch/x86/toywell/cache.json", loose):
            entries, warnings = self.listed("pmu-events", "--catalog", path, *self.skylake)
            self.assertEqual(entries["TOY.PLAIN"]["state"], "available")
            self.assertIn(f"taken to be for this one ({SKYLAKE})", warnings)

    def test_a_path_that_yields_nothing_fails(self):
        (self.tmp / "empty").mkdir()
        cases = {
            "missing": "No such file",
            "empty": "no catalog in this folder",
            self.write("none.json", "[]"): "no event or metric",
            self.write("zero", ""): "is empty",
            self.write("notes.txt", "hello"): "not in a known format",
            self.write("a.tar.gz", b"\x1f\x8b\0"): "catalog import"
        }
        for path, cause in cases.items():
            self.assertIn(cause, self.pmtop("list", "--catalog", path, status=1).stderr)
        self.assertIn("nothing for the CPU z15",
                      self.pmtop("list", "--catalog", self.root, "--model", "z15", status=1).stderr)

    def test_common_gives_metrics_and_no_events(self):
        self.write_tree(self.root / "arch/common/common", {
            "tool.json": [event("num_toys", "1", Unit="tool")],
            "software.json": [{"EventName": "cs", "ConfigCode": "9", "Unit": "software"}],
            "legacy-hardware.json": [{"EventName": "cycles", "LegacyConfigCode": "5"}],
            "metrics.json": [{"MetricName": "toy_rate", "MetricExpr": "cs / duration_time"}]})
        entries, warnings = self.listed("pmu-events", "--catalog", self.root, *self.skylake)
        self.assertEqual((set(entries), warnings), ({"TOY.PLAIN", "toy_share", "toy_rate"}, ""))


class Mapfiles(CatalogCase):
    def chosen(self, arch, patterns, ids):
        """The number of the row that each id takes."""
        files = {f"m{n}/a.json": [event("TOY", str(n))] for n in range(len(patterns))}
        files["mapfile.csv"] = HEADER + "".join(f"{p},v1,m{n},core\n"
                                                for n, p in enumerate(patterns))
        root = self.write_tree(arch, files)
        return [
            int(self.describe("TOY", "--model", id, "--catalog", root)["config"], 16) for id in ids
        ]

    def test_x86_steppings_and_first_match(self):
        patterns = [
            "GenuineIntel-6-55-[01234]", "GenuineIntel-6-55-[56789ABCDEF]",
            "AuthenticAMD-25-([245][[:xdigit:]]|[[:xdigit:]])", "AuthenticAMD-25-[[:xdigit:]]+"
        ]
        ids = [
            "GenuineIntel-6-55-4", "genuineintel-6-55-b", "AuthenticAMD-25-1-1",
            "AuthenticAMD-25-11-1"
        ]
        self.assertEqual(self.chosen("x86", patterns, ids), [0, 1, 2, 3])

    def test_freebsds_padded_ids(self):
        patterns = ["AuthenticAMD-25-[0245][[:xdigit:]]", "AuthenticAMD-25-[[:xdigit:]]+",
                    "HygonGenuine-24-00"]
        ids = [
            "AuthenticAMD-25-1-1", "AuthenticAMD-25-21-0", "AuthenticAMD-25-61-2",
            "HygonGenuine-24-0-1"
        ]
        self.assertEqual(self.chosen("lib/libpmc/pmu-events/arch/x86", patterns, ids), [0, 0, 1, 2])

    def test_freebsd_routes_by_topic(self):
        root = self.write_tree(
            "freebsd/lib/libpmc/pmu-events/arch/x86", {
                "mapfile.csv": HEADER + "AuthenticAMD-23-0[0-9A-F],v1,zen,core\n",
                "zen/l3cache.json": [event("toy_l3", "1")],
                "zen/data-fabric.json": [event("toy_df", "2")]
            })
        entries, _ = self.listed("pmu-events", "--catalog", root.parents[4], "--model",
                                 "AuthenticAMD-23-1-1")
        self.assertEqual([entries[name]["pmu"] for name in ("toy_l3", "toy_df")],
                         ["amd_l3", "amd_df"])

    def test_freebsds_terms_for_the_l3_cache(self):
        machine = machines.x86("AuthenticAMD-23-1-1")
        machine.add_pmu("amd_l3", {"event": "config:0-7", "slicemask": "config:48-51",
                                   "threadmask": "config:56-63"}, cpumask="0")
        entries = [event("toy_l3", "1", Filter="l3_slice_mask=0xf,l3_thread_mask=0x3")]
        path = self.write("l3cache.json", json.dumps(entries))
        entry = self.describe("toy_l3", "--catalog", path, *self.machine(machine.description))
        self.assertEqual(entry["config"], "0x30f000000000001")

    def test_other_architectures(self):
        cases = {
            "arm64": (["0x00000000410fd493", "0x00000000410fd490"], ["0x411fd490", "0x410fd492"]),
            "powerpc": (["0x004[bcd][[:xdigit:]]{4}",
                         "004e[[:xdigit:]]{4}"], ["0x004d0200", "0x004e1202"]),
            "riscv": (["0x5b7-0x0-0x0",
                       "0x489-0x7-0x[[:xdigit:]]+"], ["0x5b7-0x0-0x0", "0x489-0x7-0xab"]),
            "s390": ([r"^IBM.296[45].*[13]\.[1-5].[[:xdigit:]]+$",
                      "^IBM.393[12].*$"], ["IBM,2964,702,N96,3.4,002f", "IBM,3931,702,A01"]),
        }
        for arch, (patterns, ids) in cases.items():
            with self.subTest(arch=arch):
                self.assertEqual(self.chosen(arch, patterns, ids), [0, 1])

    def test_a_folders_name_is_a_model_with_its_built_in_tables(self):
        root = self.write_tree("tree", linux_tree())
        options = ["--model", "toylake", "--catalog", root]
        self.assertEqual(self.describe("TOY.PLAIN", *options)["config"], "0x211")
        self.assertEqual(self.describe("L2_RQSTS.MISS", *options)["source"], "builtin")
        models = {
            model["name"]: model
            for model in self.pmtop_json("catalog", "models", "--catalog", root)
        }
        self.assertEqual((models["toywell"]["id"], models["z15"]["source"]),
                         ("GenuineIntel-6-3C-3", "builtin"))

    def test_naming_ones_own_cpu_is_not_browsing(self):
        for model in ("skylake", "GenuineIntel-6-5E"):
            entry = self.describe("L2_RQSTS.MISS", "--model", model, *self.machine(described.x86()))
            self.assertEqual(entry["state"], "available")

    def test_an_unknown_model_offers_the_nearest(self):
        self.assertIn("nearest: skylake", self.pmtop("list", "--model", "skylkae", status=2).stderr)

    def test_another_models_event_is_not_promised_to_count(self):
        entry = self.describe("AES_CYCLES", "--model", "z15", "--machine", "skylake")
        self.assertRegex(entry["reason"], "IBM z15.*leave out --model to see this CPU's own")

    def test_a_model_like_no_other_gets_no_guess(self):
        for name in ("8561", "sparc64"):
            message = self.pmtop("list", "--model", name, status=2).stderr
            self.assertNotIn("nearest", message)
            self.assertIn("an imported catalog", message)

    def test_a_minimum_count_is_not_called_the_period(self):
        lone = self.write("events", "event:0x5 counters:0 um:zero minimum:6000 name:TICKS : T\n")
        for call, count in ((("ISSUES", "--model", "alpha-ev5"), "256"),
                            (("TICKS", "--catalog", lone), "6,000")):
            details = self.describe(*call)["details"]
            self.assertEqual(details["Minimum"], f"{count} events between samples")
            self.assertNotIn("Period", details)

    def test_hybrid_core_types(self):
        root = self.write_tree("x86", {
            "mapfile.csv": HEADER + "GenuineIntel-6-97,v1,toy,core\n",
            "toy/a.json": [event("TOY", "1", Unit="cpu_core"), event("TOY", "2", Unit="cpu_atom")]})
        hybrid = machines.x86("GenuineIntel-6-97-2", ("cpu_core", "cpu_atom")).description
        entries = self.pmtop_json("describe", "TOY", "--catalog", root, *self.machine(hybrid))
        self.assertEqual({entry["pmu"]: entry["config"] for entry in entries},
                         {"cpu_core": "0x1", "cpu_atom": "0x2"})


class Arm(CatalogCase):
    def setUp(self):
        super().setUp()
        self.root = self.write_tree(
            "arm64", {
                "mapfile.csv":
                f"# Cores\n{N1},v1,toy/big,core\n{A53},v1,toy/little,core\n",
                "standard.json": [event("TOY_STD", "0x11")],
                "toy/big/a.json": [{
                    "ArchStdEvent": "toy_std",
                    "EventCode": "0x77",
                    "BriefDescription": "Own"
                },
                                   event("TOY_BIG", "0xc1")],
                "toy/little/a.json": [{
                    "ArchStdEvent": "TOY_STD"
                }],
                "toy/soc/sys/ddr.json": [
                    event("toy_mine", "1", Unit="imx8_ddr", Compat="TOY[12]"),
                    event("toy_other", "1", Unit="imx8_ddr", Compat="TOY")
                ]
            })

    def test_the_pool_gives_the_code_and_the_entry_its_text(self):
        entry = self.describe("TOY_STD", "--model", N1, "--catalog", self.root)
        self.assertEqual((entry["config"], entry["description"]), ("0x11", "Own"))

    def test_each_cluster_has_its_own_tables(self):
        options = [
            "--catalog", self.root, *self.machine(arm_machine(("big", N1, {}), ("little", A53, {})))
        ]
        entries = self.pmtop_json("describe", "TOY_STD", "TOY_BIG", *options)
        self.assertEqual([(entry["name"], entry["pmu"]) for entry in entries],
                         [("TOY_STD", "big"), ("TOY_STD", "little"), ("TOY_BIG", "big")])

    def test_compat_selects_a_chips_events(self):
        description = arm_machine(("big", N1, {}))
        description["files"].update({
            f"{described.PMUS}/imx8_ddr0/{name}": text
            for name, text in {
                "type": "20",
                "cpumask": "0",
                "identifier": "TOY2\n",
                "format/event": "config:0-7"
            }.items()
        })
        entries, _ = self.listed("pmu-events", "--catalog", self.root, *self.machine(description))
        self.assertEqual(entries["toy_mine"]["state"], "available")
        self.assertNotIn("toy_other", entries)

    def test_an_unknown_core_has_only_the_events_that_it_publishes(self):
        core = ("armv8_pmuv3_0", "0x000000007f0f0010", {"l1d_cache": "event=0x4"})
        entries, _ = self.listed("builtin", *self.machine(arm_machine(core)))
        self.assertEqual([entries[name]["state"] for name in ("L1D_CACHE", "L2D_CACHE")],
                         ["available", "unsupported"])

    def test_apples_cores_do_not_take_arms_codes(self):
        entries, _ = self.listed(
            "builtin", *self.machine(arm_machine(("apple_icestorm_pmu", "0x611f0221", {}))))
        self.assertNotIn("L1D_CACHE", entries)


class BadInput(CatalogCase):
    FIRST, LAST = (json.dumps(event(name, "1")) for name in ("TOY.FIRST", "TOY.LAST"))

    def load(self, content):
        return self.listed("pmu-events", "--model", SKYLAKE, "--catalog",
                           self.write("toys.json", content))

    def test_one_broken_entry_costs_only_itself(self):
        cases = {
            '{"EventName": "BAD", "EventCode": "0xZZ"}': 'BAD: EventCode "0xZZ" is not a number',
            '{"EventName": "BAD", "EventCode": -1}': "BAD: EventCode",
            '{"EventName": "BAD", "EventCode": ["1"]}': "BAD: EventCode must be",
            '{"EventName": "BAD", "EventCode": "1", "EventCode": "2"}': "BAD: ",
            '{"EventName": "BAD" "EventCode": "1"}': "BAD: ",
            '{"EventName": "BAD", "EventCode": "1"': "BAD: ",
            '{"EventName": "BAD", "EventCode": "1}': "BAD: ",
            '{"EventName": "BAD"}': "BAD: it has no EventCode",
            '{"EventName": "BAD", "EventCode": "1", "Filter": "a/b"}': "BAD: Filter",
            '{"EventName": "B,D", "EventCode": "1"}': "cannot hold",
            '{"EventName": "B\\u001b[2J", "EventCode": "1"}': "control character",
            '{"MetricName": "BAD"}': "BAD: it has no MetricExpr",
            '{"ArchStdEvent": "BAD"}': "BAD: no file beside the mapfile",
            '{"EventCode": "1"}': "no EventName", "17": "must be an object",
            json.dumps(event("N" * 300, "1")): "longer than 255",
            json.dumps(event("BAD", "1", Errata="x" * 300_000)): "longer than 256 KiB",
        }
        for text, cause in cases.items():
            with self.subTest(entry=text[:60]):
                entries, warnings = self.load(f"[{self.FIRST},\n{text},\n{self.LAST}]")
                self.assertEqual(set(entries), {"TOY.FIRST", "TOY.LAST"})
                self.assertRegex(warnings, r"toys\.json:[23]: ")
                self.assertIn(cause, warnings)
                self.assertNotIn("\x1b", warnings)

    def test_an_unclosed_string_does_not_make_comments_of_later_text(self):
        later = json.dumps(event("TOY.LAST", "2", BriefDescription="counter #1 // of two"))
        entries, _ = self.load(f'[{{"EventName": "BAD}},\n{later}]')
        self.assertEqual(set(entries), {"TOY.LAST"})

    def test_a_broken_entry_takes_its_inner_objects_with_it(self):
        broken = '{"EventName": "BAD" "Events": [\n    {"Name": "a"},\n    {"Name": "b"}]}'
        entries, warnings = self.load(f"[\n  {self.FIRST},\n  {broken},\n  {self.LAST}]")
        self.assertEqual(set(entries), {"TOY.FIRST", "TOY.LAST"})
        self.assertEqual(len(warnings.splitlines()), 1, warnings)

    def test_one_broken_file_costs_only_itself(self):
        root = self.write_tree("tree", {**linux_tree(), "arch/x86/toylake/page.json": "<html>",
                                        "arch/x86/toylake/binary.json": b"\0\1\2\xff\0\0\0\7",
                                        "arch/x86/toylake/cut.json": f"[{self.FIRST},"})
        entries, warnings = self.listed("pmu-events", "--model", SKYLAKE, "--catalog", root)
        self.assertEqual(set(entries), {"TOY.PLAIN", "toy_share", "TOY.FIRST"})
        for name in ("page.json", "binary.json", "cut.json"):
            self.assertIn(name, warnings)

    def test_files_as_people_save_them(self):
        clean = f"[\n{self.FIRST},\n{self.LAST}\n]\n"
        wanted = self.load(clean)
        self.assertEqual((len(wanted[0]), wanted[1]), (2, ""))
        for content in ("\ufeff" + clean, clean.replace("\n", "\r\n"), clean.rstrip(),
                        clean.replace('"1"', "1"),
                        clean.replace("}\n", ",},\n"), "// Mine\n" + clean,
                        clean.replace("{", "{ /* } */ "), clean.replace("EventCode", "eventcode ")):
            with self.subTest(content=content):
                self.assertEqual(self.load(content), wanted)

    def test_mapfiles_as_people_save_them(self):
        clean = linux_tree()["arch/x86/mapfile.csv"]
        quoted = "".join('"' + line.replace(",", '","') + '"\n' for line in clean.splitlines())
        for text in ("\ufeff" + clean.replace("\n", "\r\n"), clean.replace(",", ";"),
                     clean.replace(",",
                                   ", "), quoted, clean[len(HEADER):], "Toys\n" + clean + ",,,\n"):
            with self.subTest(text=text):
                root = self.write_tree("tree", {**linux_tree(), "arch/x86/mapfile.csv": text})
                entries, warnings = self.listed("pmu-events", "--model", SKYLAKE, "--catalog", root)
                self.assertEqual((len(entries), warnings), (2, ""))

    def test_a_mapfile_with_its_columns_moved_is_named(self):
        root = self.write_tree(
            "x86", {"mapfile.csv": "Filename,Family-model,Version\ntoy,GenuineIntel-6-5E,v1\n"})
        result = self.pmtop("list", "--model", SKYLAKE, "--catalog", root, status=1)
        self.assertIn("mapfile.csv:1: the columns are read as", result.stderr)

    def test_limits(self):
        _, warnings = self.load(f"[{self.FIRST}" + ",1" * 1000 + "]")
        self.assertIn("800 more faults", warnings)
        with open(self.tmp / "huge.json", "wb") as file:
            file.truncate(17 << 20)
        self.assertIn("huge.json", self.pmtop("list", "--catalog", "huge.json", status=1).stderr)
