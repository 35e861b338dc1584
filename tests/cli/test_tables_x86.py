"""The structure of the built-in x86 tables; no vendor data is needed."""

import collections
import json
import unittest

from support import tables

ROWS = tables.rows("x86")
TOPICS = {"branch", "cache", "floating point", "frontend", "memory", "other", "pipeline", "tlb",
          "topdown"}
KEYS = {"Aliases", "ArchStdEvent", "BriefDescription", "Counter", "CounterMask", "Deprecated",
        "EdgeDetect", "EnAllCores", "EnAllSlices", "Errata", "EventCode", "EventName", "Invert",
        "LocateWith", "MetricConstraint", "MetricExpr", "MetricGroup", "MetricName",
        "MetricThreshold", "MSRIndex", "MSRValue", "Needs", "Note", "PublicDescription", "RdWrMask",
        "ReplacedBy", "ScaleUnit", "SliceId", "ThreadMask", "Topic", "UMask", "Unit", "Unverified"}
KERNEL_EVENTS = {"cycles", "instructions", "cpu-clock"} | {
    name.partition("/")[2]
    for name in json.loads((tables.EVENTS / "kernel/descriptions.json").read_text())}
LEVEL_1 = {"frontend_bound", "bad_speculation", "backend_bound", "retiring"}
WITHOUT_TOPDOWN = {"intel-arch1", "silvermont", "goldmont", "goldmontplus", "amdfam10h", "amdzen1",
                   "amdzen2", "amdzen3"}


def row_for(cpu_id):
    return next((row for row in ROWS if tables.x86_matches(row.pattern, cpu_id)), None)


def cores():
    """Each kind of core of each row, with the entries that it sees."""
    for row in ROWS:
        entries = tables.chained("x86", row.chain)
        for unit in {unit for _, unit in row.chain if unit} or {None}:
            yield row, unit, [e for e in entries
                              if e.get("Unit") == unit or not e.get("Unit", "").startswith("cpu_")]


def every_entry():
    return [entry for name in tables.table_names("x86") for entry in tables.table("x86", name)]


def as_stored():
    folders = ["."] + tables.table_names("x86")
    return [entry for name in folders for entry in tables.stored(tables.EVENTS / "x86" / name)]


def repeats(values):
    return [value for value, count in collections.Counter(values).items() if count > 1]


def find(cpu_id, name):
    entries = tables.chained("x86", row_for(cpu_id).chain)
    return next((entry for entry in entries if name in tables.names_of(entry)), None)


class Mapfile(unittest.TestCase):
    def test_each_example_selects_its_own_row(self):
        for row in ROWS:
            self.assertEqual(row_for(row.example), row)

    def test_every_table_is_used_and_exists(self):
        used = {name for row in ROWS for name, _ in row.chain}
        self.assertEqual(used, set(tables.table_names("x86")))

    def test_models_at_the_edges_of_their_ranges(self):
        expected = {
            "GenuineIntel-6-55-4": "skylakex", "GenuineIntel-6-55-5": "cascadelakex",
            "GenuineIntel-6-A6-0": "skylake", "GenuineIntel-6-3A-9": "intel-arch1",
            "GenuineIntel-19-1-0": "intel-arch1", "AuthenticAMD-23-2F-0": "amdzen1",
            "AuthenticAMD-23-30-0": "amdzen2", "AuthenticAMD-25-F-0": "amdzen3",
            "AuthenticAMD-25-10-0": "amdzen4", "AuthenticAMD-25-50-0": "amdzen3",
            "AuthenticAMD-26-44-0": "amdzen5", "AuthenticAMD-26-50-0": "amdzen6",
        }
        self.assertEqual({cpu_id: row_for(cpu_id).name for cpu_id in expected}, expected)

    def test_unchecked_amd_models_get_no_table(self):
        for cpu_id in ("AuthenticAMD-21-2-0", "AuthenticAMD-27-1-0"):
            self.assertIsNone(row_for(cpu_id))


class Entries(unittest.TestCase):
    def test_only_known_keys_with_string_values(self):
        for entry in as_stored():
            self.assertLessEqual(set(entry), KEYS)
            self.assertTrue(all(isinstance(value, str) and value for value in entry.values()))

    def test_every_event_has_a_code_and_a_topic(self):
        for event in tables.events(every_entry()):
            self.assertIn("EventCode", event)
            self.assertIn(event["Topic"], TOPICS)

    def test_every_entry_has_a_short_description(self):
        for entry in every_entry():
            longest = 70 if "EventName" in entry else 80
            self.assertIn(len(entry["BriefDescription"]), range(15, longest + 1), entry)

    def test_text_is_stored_once(self):
        self.assertEqual(repeats(tables.texts(as_stored())), [])

    def test_every_pool_entry_is_unique_and_shared(self):
        uses = collections.Counter(e["ArchStdEvent"] for e in as_stored() if "ArchStdEvent" in e)
        names = [tables.name_of(entry) for entry in tables.stored(tables.EVENTS / "x86")]
        self.assertEqual(repeats(name.lower() for name in names), [])
        self.assertEqual([name for name in names if uses[name] < 2], [])

    def test_a_table_defines_a_name_once(self):
        for name in tables.table_names("x86"):
            self.assertEqual(repeats(tables.name_of(e) for e in tables.table("x86", name)), [])

    def test_a_name_means_one_thing_on_a_core(self):
        for row, unit, entries in cores():
            names = (name.lower() for entry in entries for name in tables.names_of(entry))
            self.assertEqual(repeats(names), [], (row.name, unit))

    def test_a_deprecated_event_points_to_the_same_code(self):
        for _, _, entries in cores():
            by_name = {tables.name_of(entry): entry for entry in entries}
            for old in (entry for entry in entries if "Deprecated" in entry):
                new = by_name[old["ReplacedBy"]]
                self.assertEqual((old["EventCode"], old["UMask"]), (new["EventCode"], new["UMask"]))

    def test_tprof_spellings_have_the_corrected_codes(self):
        for cpu_id, name, code in (
            ("GenuineIntel-6-7A-0", "ITLB_MISSES.WALK_COMPLETED_4K", (0x85, 0x02, 0)),
            ("GenuineIntel-6-7A-0", "INST_RETIRED.ANY", (0xC0, 0, 0)),
            ("GenuineIntel-6-7A-0", "DL1.DIRTY_EVICTION", (0x51, 0x01, 0)),
            ("GenuineIntel-6-5C-0", "BACLEAR.CONDS", (0xE6, 0x10, 0)),
            ("GenuineIntel-6-5E-0", "L2_RQSTS.RFO_HIT", (0x24, 0xC2, 0)),
            ("GenuineIntel-6-37-0", "PAGE_WALKS.WALKS", (0x05, 0x03, 1)),
            ("AuthenticAMD-16-4-0", "fpu-exceptions", (0xDB, 0x0F, 0)),
            ("AuthenticAMD-23-1-0", "BpL1TlbMissL2Miss", (0x85, 0, 0)),
            ("AuthenticAMD-23-31-0", "BpL1TlbMissL2Miss", (0x85, 0xFF, 0)),
        ):
            event = find(cpu_id, name)
            keys = ("EventCode", "UMask", "EdgeDetect")
            self.assertEqual(tuple(tables.number(event, key) for key in keys), code, name)

    def test_a_cpu_has_the_usual_number_of_events(self):
        for name in ("haswell", "broadwellx", "clearwaterforest", "amdzen6"):
            entries = tables.chained("x86", next(row.chain for row in ROWS if row.name == name))
            self.assertGreaterEqual(len(tables.events(entries)), 60, name)


class Metrics(unittest.TestCase):
    def test_every_name_resolves_in_its_chain(self):
        for row, unit, entries in cores():
            known = {tables.name_of(entry) for entry in entries} | KERNEL_EVENTS
            for metric in tables.metrics(entries):
                for key in ("MetricExpr", "MetricThreshold", "LocateWith"):
                    missing = tables.formula_names(metric.get(key, "")) - known
                    self.assertEqual(missing, set(), (row.name, unit, metric["MetricName"]))

    def test_level_1_is_whole_and_explained(self):
        for row, unit, entries in cores():
            level = [e for e in entries if e.get("MetricGroup") == "TopdownL1"]
            expected = LEVEL_1 | {"smt_contention"} if row.name.startswith("amd") else LEVEL_1
            self.assertEqual({metric["MetricName"] for metric in level},
                             set() if row.name in WITHOUT_TOPDOWN else expected, (row.name, unit))
            for metric in level:
                self.assertLessEqual({"MetricThreshold", "PublicDescription"}, set(metric))
                self.assertEqual(metric["ScaleUnit"], "100%")


if __name__ == "__main__":
    unittest.main()
