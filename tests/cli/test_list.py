"""The merged catalog and its search."""

import json
import re

from support import TestCase, described

KEYS = {"name", "aliases", "kind", "pmu", "topic", "description", "deprecated", "source", "state",
        "reason"}


class Listing(TestCase):
    def entries(self, machine, *args):
        return self.pmtop_json("list", "--machine", machine, *args)

    def names(self, machine, *args):
        return [entry["name"] for entry in self.entries(machine, *args)]

    def table(self, *events):
        return self.write("table.json", json.dumps(events))

    def import_for_skylake(self, *events):
        self.write("tree/x86/mapfile.csv", "Family-model,Version,Filename,EventType\n"
                                           "GenuineIntel-6-[4589]E,v1,skylake,core\n")
        self.write("tree/x86/skylake/cache.json", json.dumps(events))
        self.pmtop("catalog", "import", f"{self.tmp}/tree")


class Whole(Listing):
    def test_each_entry_comes_once_with_a_reason_unless_available(self):
        for machine in ([], *(["--machine", name] for name in ("alderlake", "z16", "neoverse-n2"))):
            found = self.pmtop_json("list", "--all", *machine)
            self.assertEqual(len({(entry["name"], entry["pmu"]) for entry in found}), len(found))
            for entry in found:
                self.assertLessEqual(KEYS, set(entry))
                self.assertEqual(entry["state"] == "available", not entry["reason"], entry)

    def test_filters(self):
        for option, key, value in ((["--available"], "state", "available"),
                                   (["--metrics"], "kind", "metric"),
                                   (["--source", "kernel"], "source", "kernel")):
            for words in ([], ["miss"]):
                found = self.entries("skylake", *option, *words)
                self.assertEqual({entry[key] for entry in found}, {value})

    def test_deprecated_entries_wait_to_be_asked_for(self):
        table = self.table({"EventName": "BYGONE", "EventCode": "1", "Deprecated": "1",
                            "ReplacedBy": "FRESH"})
        call = ("list", "--machine", "skylake", "--catalog", table, "bygone")
        self.assertIn("--all", self.pmtop(*call).stderr)
        self.assertIn("use FRESH", self.pmtop(*call, "--all").stdout)

    def test_text_gives_each_reason_once(self):
        hidden = self.write("hidden.json", json.dumps(described.x86(leaf_a=(0, 0, 0, 0), pmus=())))
        text = self.pmtop("list", "--machine", hidden, "l2_rqsts", "--source", "builtin").stdout
        reason = self.entries(hidden, "L2_RQSTS.MISS")[0]["reason"]
        self.assertRegex(text, r"L2_RQSTS.MISS +\[no PMU \(1\)\]")
        self.assertEqual(text.count(f"(1) {reason}"), 1)

    def test_text_has_headings_and_a_note_for_each_mark(self):
        text = self.pmtop("list", "--machine", "skylake").stdout
        self.assertRegex(text,
                         r"(?s)^CPU events: .*\nMetrics.*\nSoftware events\n.*\nTracepoints: ")
        self.assertEqual(set(re.findall(r" \((\d+)\)\]", text)),
                         set(re.findall(r"(?m)^  \((\d+)\) ", text)))

    def test_metrics_share_the_note_of_their_cause(self):
        hidden = self.write("hidden.json", json.dumps(described.x86(leaf_a=(0, 0, 0, 0), pmus=())))
        reason = self.entries(hidden, "cycles")[0]["reason"]
        self.assertEqual(self.pmtop("list", "--machine", hidden, "--metrics").stdout.count(reason),
                         1)

    def test_the_hint_comes_only_where_it_helps(self):
        unknown = self.write("new.json", json.dumps(described.x86(signature=0xf06f0)))
        self.assertIn("no table for this CPU", self.pmtop("list", "--machine", unknown).stderr)
        self.assertIn("catalog update", self.pmtop("list", "--machine", "skylake").stderr)
        self.assertEqual(self.pmtop("list", "--machine", "z15").stderr, "")

    def test_all_of_tracefs_is_listed(self):
        self.assertGreater(len(self.pmtop_json("list", "syscalls", tracefs=True)), 300)


class Merging(Listing):
    def test_an_import_redefines_built_in_events_but_not_the_kernels(self):
        self.import_for_skylake(
            {"EventName": "LONGEST_LAT_CACHE.MISS", "EventCode": "0x2e", "UMask": "0x42",
             "Aliases": "llc-misses"},
            {"EventName": "cycles", "EventCode": "0x11"})
        event, cycles = self.pmtop_json("describe", "--machine", "skylake", "llc-misses", "cycles")
        self.assertEqual((event["source"], event["config"]), ("pmu-events", "0x422e"))
        self.assertIn("LONGEST_LAT_CACHE.MISS", event["aliases"])
        self.assertTrue(event["description"])
        self.assertEqual((cycles["source"], cycles["type"]), ("kernel", 0))
        self.assertEqual(self.pmtop("list", "--machine", "skylake").stderr, "")

    def test_a_built_in_metric_yields_only_to_the_catalog_option(self):
        metric = {"MetricName": "IPC", "MetricExpr": "2 * instructions / cycles"}
        self.import_for_skylake(metric, {"EventName": "E", "EventCode": "1"})
        for option, source in (([], "builtin"), (["--catalog", self.table(metric)], "pmu-events")):
            self.assertEqual([entry["source"] for entry in self.entries("skylake", *option)
                              if entry["name"].lower() == "ipc"], [source])

    def test_equal_codes_do_not_merge(self):
        table = self.table({"EventName": "TWIN", "EventCode": "0x24", "UMask": "0x3f"})
        self.assertLessEqual({"TWIN", "L2_RQSTS.MISS"},
                             set(self.names("skylake", "--catalog", table)))

    def test_a_lone_oprofile_file_overrides_nothing(self):
        events = self.write("events",
                            "event:0x5 counters:0 um:zero minimum:1 name:cycles : Ticks\n")
        cycles, = self.pmtop_json("describe", "--machine", "skylake", "--catalog", events, "cycles")
        self.assertEqual((cycles["source"], cycles["state"]), ("kernel", "available"))
        listed = self.entries("skylake", "--catalog", events, "--source", "oprofile")
        self.assertEqual([entry["state"] for entry in listed], ["other-cpu"])


class Search(Listing):
    def test_an_exact_name_or_alias_is_first(self):
        self.assertEqual(self.names("skylake", "cs")[0], "context-switches")
        self.assertEqual(self.names("skylake", "l2_rqsts.miss")[0], "L2_RQSTS.MISS")

    def test_a_subsystems_tracepoints_are_first(self):
        table = self.table({"EventName": "SCHED.STALLS", "EventCode": "1"})
        wanted = {name for name in self.names("skylake") if name.startswith("sched:")}
        self.assertTrue(wanted)
        for query in ("sched:", "sched:*"):
            found = self.names("skylake", "--catalog", table, query)
            self.assertEqual(set(found[:len(wanted)]), wanted)

    def test_words_come_in_any_order_and_case(self):
        self.assertEqual(self.names("skylake", "l2", "miss")[:2], ["l2_mpki", "L2_RQSTS.MISS"])
        self.assertEqual(self.names("skylake", "l2", "miss"), self.names("skylake", "MISS L2"))

    def test_synonyms(self):
        for query in ("llc miss", "l3 misses", "last-level miss"):
            self.assertIn("l3_lookup_state.l3_miss", self.names("zen5", query)[:3], query)
        self.assertIn("BR_MISP_RETIRED.ALL_BRANCHES",
                      [name for entry in self.entries("skylake", "mispredicted branch")
                       for name in (entry["name"], *entry["aliases"])])

    def test_names_rank_above_text_and_plain_events_above_variants(self):
        table = self.table(
            {"EventName": "A", "EventCode": "1", "BriefDescription": "A zebra hit"},
            {"EventName": "OCR.ZEBRA.HIT", "EventCode": "1"},
            {"EventName": "UNC_ZEBRA_HITS", "EventCode": "1", "Unit": "CHA"},
            {"EventName": "A_PLAIN_EVENT_WITH_A_LONG_NAME.ZEBRA_HIT", "EventCode": "1"},
            {"EventName": "ZEBRA", "EventCode": "1"})
        self.assertEqual(self.names("skylake", "--catalog", table, "zebra", "hit"),
                         ["A_PLAIN_EVENT_WITH_A_LONG_NAME.ZEBRA_HIT", "OCR.ZEBRA.HIT", "A",
                          "UNC_ZEBRA_HITS"])  # the machine has no CHA to count the last

    def test_topics_are_searched(self):
        wanted = {entry["name"] for entry in self.entries("zen5") if entry["topic"] == "pipeline"}
        self.assertTrue(wanted)
        self.assertLessEqual(wanted, set(self.names("zen5", "pipeline")))

    def test_no_match_is_not_a_failure(self):
        self.assertEqual(self.entries("zen5", "qqqq"), [])
        self.assertIn("nothing matches", self.pmtop("list", "qqqq").stderr)
