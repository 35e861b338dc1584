"""The built-in s390, Arm, POWER, Alpha and kernel tables, against the vendors' data."""

import json
import random
import re
import unittest

from support import tables

LEVEL_ONE = ("frontend_bound", "bad_speculation", "backend_bound", "retiring")
ARM_SLOTS = {"neoverse-n2": 5, "neoverse-n2-r0p2": 5, "neoverse-n3": 5, "neoverse-v1": 8,
             "neoverse-v2": 8, "neoverse-v3": 10, "cobalt-100": 5, "ampereone": 4, "ampereonex": 4}
AMPERES_NAMES = {"retiring": "retired_fraction",
                 "bad_speculation": "slots_lost_misspeculation_fraction"}
# Linux's tables lack Cobalt 100, which its errata list takes for a Neoverse N2 r0p0.
SAME_CORE = {0x6d0fd490: 0x410fd490}
MIDR_REVISION = 0xF0000F


def linux():
    return tables.corpus() / "pmu-events" / "arch"


def vendor_table(arch, name):
    return tables.table(arch, name, linux())


def codes(entries):
    """(unit, name) to code, for the events that a vendor should know."""
    return {(entry.get("Unit"), entry["EventName"]): tables.number(entry, "EventCode")
            for entry in tables.events(entries) if not entry.get("Unverified")}


def whole_arch(arch):
    return [entry for name in tables.table_names(arch) for entry in tables.table(arch, name)]


def s390_entries(row):
    """All that a row's example machine gets: its own tables, and those of its version."""
    first, second = map(int, row.example.split(",")[-2].split("."))
    names = [f"first-version-{first}", "crypto", "metrics"]
    names += ["crypto-ecc"] if second >= 6 else []
    names += ["mt-diagnostic"] if second > 3 else []
    return tables.chained("s390", row.chain + tuple((name, None) for name in names))


def s390_vendor_folder(cpu_id):
    for pattern, _, folder, _ in tables.mapfile_lines(linux() / "s390" / "mapfile.csv"):
        if re.fullmatch(pattern.replace("[:xdigit:]", "0-9a-f"), cpu_id):
            return folder
    return None


def midr_matches(pattern, midr):
    same_core = (pattern ^ midr) & ~MIDR_REVISION == 0
    return same_core and midr & MIDR_REVISION >= pattern & MIDR_REVISION


def midr_of(row):
    return SAME_CORE.get(int(row.example, 16), int(row.example, 16))


def arm_vendor_entries(row):
    lines = tables.mapfile_lines(linux() / "arm64" / "mapfile.csv")
    return vendor_table("arm64", next(folder for pattern, _, folder, _ in lines
                                      if midr_matches(int(pattern, 16), midr_of(row))))


def named_rows(arch):
    return [row for row in tables.rows(arch) if row.pattern != "*"]


def evaluate(formula, values, midr=0):
    """Arm's formulas are Python, once `#slots` has lost its mark."""
    def is_cpu(pattern):
        return int(midr_matches(pattern, midr))

    names = {name.lower(): value for name, value in values.items()}
    return eval(formula.lower().replace("#", ""), {"strcmp_cpuid_str": is_cpu}, names)


def formulas(entries):
    return {entry["MetricName"]: entry["MetricExpr"] for entry in tables.metrics(entries)}


def oprofile_events(path):
    """The tags of each event in an OProfile file, with its description as `text`."""
    found = []
    for line in path.read_text(errors="replace").splitlines():
        if line.startswith("event:"):
            tags, text = (re.split(r"\s:", line, maxsplit=1) + [""])[:2]
            found.append({**dict(tag.split(":", 1) for tag in tags.split()), "text": text})
    return found


class S390(unittest.TestCase):
    def test_every_model_has_exactly_the_vendors_counters(self):
        for row in named_rows("s390"):
            with self.subTest(row.name):
                theirs = vendor_table("s390", s390_vendor_folder(row.example))
                self.assertEqual(codes(s390_entries(row)), codes(theirs))

    def test_every_machine_type_finds_the_vendors_model(self):
        for row in named_rows("s390"):
            known = int(row.example.split(",")[1])
            for machine_type in range(known - 10, known + 10):
                cpu_id = re.sub(r"\d{4}", str(machine_type), row.example, count=1)
                self.assertEqual(bool(re.fullmatch(row.pattern, cpu_id)),
                                 s390_vendor_folder(cpu_id) == f"cf_{row.name}", cpu_id)


class Arm(unittest.TestCase):
    def test_every_code_is_the_architectures(self):
        architecture = codes(tables.stored(linux() / "arm64"))
        ours = codes(whole_arch("arm64"))
        self.assertGreaterEqual(len(ours), 60)
        self.assertEqual(ours, {key: architecture.get(key) for key in ours})

    def test_a_named_core_has_only_events_that_arm_lists_for_it(self):
        for row in named_rows("arm64"):
            # Linux lists only the Cortex-A53's own events, and leaves out the common ones.
            chain = [link for link in row.chain
                     if row.name != "cortex-a53" or link[0] not in ("base", "l1-writeback")]
            with self.subTest(row.name):
                ours, theirs = codes(tables.chained("arm64", chain)), codes(arm_vendor_entries(row))
                self.assertEqual(ours, {key: theirs.get(key) for key in ours})

    def test_errata_are_named_and_no_metric_uses_their_events(self):
        for row in named_rows("arm64"):
            entries = tables.chained("arm64", row.chain)
            ours = {event["EventName"]: event for event in tables.events(entries)}
            used = set().union(*map(tables.formula_names, formulas(entries).values()))
            for event in tables.events(arm_vendor_entries(row)):
                if "Errata" in event and event["EventName"] in ours:
                    self.assertIn(event["Errata"].split()[-1], ours[event["EventName"]]["Errata"])
                    self.assertNotIn(event["EventName"], used)

    def test_an_unknown_core_has_no_event_from_the_implementers_range(self):
        tables.corpus()
        for code in codes(tables.chained("arm64", tables.rows("arm64")[-1].chain)).values():
            self.assertFalse(0x40 <= code < 0x4000, hex(code))

    def test_top_down_agrees_with_arms_formulas(self):
        rng = random.Random(1)
        standard = formulas(tables.stored(linux() / "arm64"))
        checked = set()
        for row in tables.rows("arm64"):
            entries = tables.chained("arm64", row.chain)
            ours = formulas(entries)
            if "retiring" not in ours:
                continue
            checked.add(row.name)
            theirs = formulas(arm_vendor_entries(row)) if row.name in ARM_SLOTS else standard
            values = {name: rng.randint(1, 10**9) for _, name in codes(entries)}
            values["slots"] = ARM_SLOTS.get(row.name, 4)
            values["CPU_CYCLES"] += 10**9  # so that no share is cut off at 0
            # The front end comes last, since Ampere's formula for it names the other three.
            for name in reversed(LEVEL_ONE):
                their_name = name if name in theirs else AMPERES_NAMES[name]
                values[their_name] = evaluate(theirs[their_name], values, midr_of(row))
                with self.subTest(core=row.name, metric=name):
                    self.assertAlmostEqual(100 * evaluate(ours[name], values), values[their_name])
        self.assertLessEqual(set(ARM_SLOTS), checked)


class Power(unittest.TestCase):
    def test_every_code_is_ibms(self):
        for row in tables.rows("powerpc"):
            ours = codes(tables.chained("powerpc", row.chain))
            theirs = codes(vendor_table("powerpc", row.name))
            self.assertGreaterEqual(len(ours), 60)
            self.assertEqual(ours, {key: theirs.get(key) for key in ours})

    def test_every_version_finds_ibms_model(self):
        def model(rows, cpu_id):
            return next((name for pattern, name in rows if tables.x86_matches(pattern, cpu_id)),
                        None)

        ours = [(row.pattern, row.name) for row in tables.rows("powerpc")]
        theirs = [(line[0], line[2])
                  for line in tables.mapfile_lines(linux() / "powerpc/mapfile.csv")
                  if line[2] in ("power9", "power10")]
        for cpu_id in (f"0x{version:04x}0200" for version in range(256)):
            self.assertEqual(model(ours, cpu_id), model(theirs, cpu_id), cpu_id)


class Alpha(unittest.TestCase):
    def test_codes_counters_and_minimums_are_oprofiles(self):
        theirs = oprofile_events(tables.corpus() / "oprofile-events" / "alpha" / "ev5" / "events")
        self.assertEqual(len(theirs), 43)
        self.assertEqual(
            {entry["EventName"]: (tables.number(entry, "EventCode"), entry.get("Counter"),
                                  entry["MinimumCount"]) for entry in whole_arch("alpha")},
            {event["name"]: (int(event["event"], 16), event.get("counters"), event["minimum"])
             for event in theirs})


class Kernel(unittest.TestCase):
    def test_generic_names_have_linuxs_codes(self):
        for ours, theirs, key in (("hardware", "legacy hardware", "LegacyConfigCode"),
                                  ("software", "software", "ConfigCode")):
            known = {entry["EventName"]: tables.number(entry, key)
                     for entry in vendor_table("common", "common") if entry["Topic"] == theirs}
            found = {name: tables.number(entry, "ConfigCode")
                     for entry in tables.stored(tables.EVENTS / "kernel") if entry["Topic"] == ours
                     for name in tables.names_of(entry)}
            self.assertGreaterEqual(len(found), 10)
            self.assertEqual(found, {name: known.get(name) for name in found})


class Metrics(unittest.TestCase):
    def test_every_input_is_in_the_models_own_tables(self):
        tables.corpus()
        models = {row.name: s390_entries(row) for row in tables.rows("s390")}
        models.update({row.name: tables.chained(arch, row.chain)
                       for arch in ("arm64", "powerpc") for row in tables.rows(arch)})
        described = json.loads((tables.EVENTS / "kernel/descriptions.json").read_text())
        uncore = {name.partition("/")[2] for name in described if not name.startswith("cpu/")}
        for model, entries in models.items():
            known = {name for _, name in codes(entries)} | set(formulas(entries)) | uncore
            for name, formula in formulas(entries).items():
                self.assertLessEqual(tables.formula_names(formula), known, f"{model}: {name}")


class Descriptions(unittest.TestCase):
    @staticmethod
    def vendors_texts():
        texts = []
        for folder in {path.parent for path in linux().rglob("*.json")}:
            texts += tables.texts(tables.stored(folder))
        for path in (tables.corpus() / "oprofile-events").rglob("events"):
            texts += [event["text"] for event in oprofile_events(path)]
        return texts

    @staticmethod
    def our_entries():
        entries = tables.stored(tables.EVENTS / "kernel") + tables.stored(tables.EVENTS / "common")
        return entries + [entry for arch in ("s390", "arm64", "powerpc", "alpha")
                          for entry in whole_arch(arch)]

    def test_none_is_missing_or_repeats_a_vendors(self):
        wording = tables.Wording(self.vendors_texts())
        ours = {entry["BriefDescription"] for entry in self.our_entries()}
        ours |= {text for entry in self.our_entries() for text in entry.get("On", {}).values()}
        ours |= {entry["Note"] for entry in self.our_entries() if "Note" in entry}
        ours |= set(json.loads((tables.EVENTS / "kernel/descriptions.json").read_text()).values())
        self.assertEqual(sorted(text for text in ours if not text or wording.repeated(text)), [])
