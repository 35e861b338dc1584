"""The built-in x86 tables against Linux's, Intel's and OProfile's data."""

import collections
import functools
import json
import operator
import re
import unittest

from support import tables

ROWS = tables.rows("x86")
CODE_KEYS = ("EventCode", "UMask", "CounterMask", "Invert", "EdgeDetect", "AnyThread", "MSRValue",
             "EnAllCores", "EnAllSlices", "SliceId", "ThreadMask", "RdWrMask")
ROLE_UNITS = {"": None, "Core": "cpu_core", "Atom": "cpu_atom", "LowPower_Atom": "cpu_lowpower"}
OPROFILE_FOLDERS = {"intel-arch1": "i386/arch_perfmon", "amdfam10h": "x86-64/family10"}

# The vendors give these fixed-counter events no code; the architectural one is programmed.
FIXED_CODES = {"INST_RETIRED.ANY": (0xc0, 0), "CPU_CLK_UNHALTED.THREAD": (0x3c, 0),
               "CPU_CLK_UNHALTED.CORE": (0x3c, 0), "TOPDOWN_BAD_SPECULATION.ALL": (0x73, 0),
               "TOPDOWN_FE_BOUND.ALL": (0x9c, 1), "TOPDOWN_RETIRING.ALL": (0xc2, 2)}

# The fields of the PERF_METRICS register, which Linux's driver numbers from mask 0x80.
TOPDOWN_FIELDS = ("retiring", "bad-spec", "fe-bound", "be-bound", "heavy-ops", "br-mispredict",
                  "fetch-lat", "mem-bound")

# Names of our own, for several of the vendor's masks on one counter.
JOINED = {
    "ls_any_fills_from_sys.beyond_l3": r"ls_any_fills_from_sys\.(mem_io|dram_io|ext_cache|remote)_",
    "ls_refills_from_sys.ls_mabresp_dram": r"ls_refills_from_sys\..*_dram$",
    "ls_mab_alloc.loads_and_stores": r"ls_mab_alloc\.(loads|stores)$",
}

AMD_LEVEL_2 = {"fetch_latency": "latency", "fetch_bandwidth": "bandwidth", "memory_bound": "memory",
               "branch_mispredicts": "mispredicts", "machine_clears": "restarts",
               "core_bound": "cpu", "light_operations": "fastpath", "heavy_operations": "microcode"}

# tprof counts model 0x5D among the Silvermonts; neither mapfile lists it.
SAME_CORE = {"GenuineIntel-6-5D": "GenuineIntel-6-5A"}

# One run's counts. The SMT sibling was idle for 40% of it, and recovered as often as this thread.
COUNTS = {
    "CPU_CLK_UNHALTED.THREAD": 1000, "CPU_CLK_UNHALTED.THREAD_ANY": 1400,
    "CPU_CLK_UNHALTED.REF_XCLK": 50, "CPU_CLK_UNHALTED.ONE_THREAD_ACTIVE": 20,
    "INT_MISC.RECOVERY_CYCLES": 30, "INT_MISC.RECOVERY_CYCLES_ANY": 60, "UOPS_ISSUED.ANY": 1300,
    "IDQ_UOPS_NOT_DELIVERED.CORE": 410, "UOPS_RETIRED.RETIRE_SLOTS": 1130,
    "slots": 6000, "TOPDOWN.SLOTS": 6000, "topdown-retiring": 2300, "topdown-bad-spec": 700,
    "topdown-fe-bound": 1100, "topdown-be-bound": 1900, "INT_MISC.UOP_DROPPING": 70,
    "INT_MISC.CLEARS_COUNT": 13, "CPU_CLK_UNHALTED.CORE": 1000, "TOPDOWN_FE_BOUND.ALL": 900,
    "TOPDOWN_BAD_SPECULATION.ALL": 370, "TOPDOWN_BE_BOUND.ALL": 1500, "TOPDOWN_RETIRING.ALL": 1700,
    "ls_not_halted_cyc": 1000, "de_src_op_disp.all": 2100, "ex_ret_ops": 1800,
    "de_no_dispatch_per_slot.no_ops_from_frontend": 800,
    "topdown-fetch-lat": 600, "topdown-br-mispredict": 450, "topdown-mem-bound": 1200,
    "topdown-heavy-ops": 300, "empty_cycles": 70, "ex_ret_brn_misp": 9, "ex_ret_ucode_ops": 150,
    "resyncs_or_nc_redirects": 2, "bp_redirects.resync": 2, "bp_fe_redir.resync": 2,
    "ex_no_retire.not_complete": 400, "ex_no_retire.load_not_complete": 250,
    "de_no_dispatch_per_slot.backend_stalls": 1400, "de_no_dispatch_per_slot.smt_contention": 500,
}


def linux_root(folder=None):
    """The older tree has only a few of Clearwater Forest's events."""
    tree = tables.NEWER_LINUX if folder == "clearwaterforest" else "pmu-events"
    return tables.corpus() / tree / "arch"


@functools.lru_cache(maxsize=None)
def mapfile(path):
    return tables.mapfile_lines(path)


def intel_files(cpu_id):
    """The (file, unit) of each kind of core that Intel's mapfile gives this CPU."""
    rows = mapfile(tables.corpus() / "intel-perfmon" / "mapfile.csv")
    return tuple((row[2], ROLE_UNITS[row[6]]) for row in rows
                 if row[3] in ("core", "hybridcore") and tables.x86_matches(row[0], cpu_id))


def linux_folder(cpu_id):
    rows = mapfile(linux_root() / "x86" / "mapfile.csv")
    return next((row[2] for row in rows if tables.x86_matches(row[0], cpu_id)), None)


def twin_folder(files):
    """Linux's folder for another model to which Intel gives the very same files."""
    twins = (f"{row[0]}-0" for row in mapfile(tables.corpus() / "intel-perfmon" / "mapfile.csv")
             if files and row[2] == files[0][0])
    folders = (linux_folder(twin) for twin in twins if intel_files(twin) == files)
    return next(filter(None, folders), None)


@functools.lru_cache(maxsize=None)
def cases():
    """Each distinct (row, Linux folder, Intel files) among the ids that the rows match."""
    families = [f"GenuineIntel-{family}" for family in (6, 15, 18, 19)]
    families += [f"AuthenticAMD-{family}" for family in range(15, 28)]
    models = (f"{family}-{model:X}" for family in families for model in range(256))
    found = set()
    for model in models:
        for stepping in range(16 if model == "GenuineIntel-6-55" else 1):
            row = next((r for r in ROWS if tables.x86_matches(r.pattern, f"{model}-{stepping:X}")),
                       None)
            if row:
                cpu_id = f"{SAME_CORE.get(model, model)}-{stepping:X}"
                files = intel_files(cpu_id)
                found.add((row, linux_folder(cpu_id) or twin_folder(files), files))
    return found


@functools.lru_cache(maxsize=None)
def intel_events(file):
    """The corpus holds only some of the files that Intel's mapfile names."""
    path = tables.corpus() / "intel-perfmon" / file.lstrip("/")
    return json.loads(path.read_text())["Events"] if path.exists() else []


def vendor_events(folder, files):
    """What the vendors list under each (name, unit)."""
    events = tables.events(tables.table("x86", folder, linux_root(folder))) if folder else []
    events += [{**event, "Unit": unit} for file, unit in files for event in intel_events(file)]
    listed = collections.defaultdict(list)
    for event in events:
        listed[event["EventName"], event.get("Unit")].append(event)
    return listed


def code(event):
    name = event["EventName"]
    if name in FIXED_CODES and tables.number(event, "EventCode") == 0:
        event = {**event, **dict(zip(("EventCode", "UMask"), FIXED_CODES[name]))}
    return tuple(tables.number(event, key) for key in CODE_KEYS)


def derived(event, listed):
    """Vendor entries for an event that they list only in another form."""
    name, unit = event["EventName"], event.get("Unit")
    if name.startswith("topdown-") and ("TOPDOWN.SLOTS", unit) in listed:
        return [{"EventName": name, "UMask": 0x80 + TOPDOWN_FIELDS.index(name[len("topdown-"):])}]
    if event.get("Needs") == "offcore_rsp":
        return [{**entry, "UMask": mask} for entry in listed.get(("OFFCORE_RESPONSE", unit), [])
                for mask in entry["UMask"].split(",")[1:]]
    pattern = JOINED.get(name, re.escape(name + "."))
    if channel := re.fullmatch(r"local_or_remote_socket_(\w+_beats)_dram_(\d+)", name):
        pattern = f"(local|remote)_processor_{channel[1]}_cs{channel[2]}$"  # Zen 4's two halves
    parts = [entries[0] for (other, _), entries in listed.items() if re.match(pattern, other)]
    mask = functools.reduce(operator.or_, (tables.number(part, "UMask") for part in parts), 0)
    return [{**part, "UMask": mask} for part in parts]


def evidence(event, listed):
    keys = [(name, event.get("Unit")) for name in tables.names_of(event)]
    return [entry for key in keys for entry in listed.get(key, [])] or derived(event, listed)


@functools.lru_cache(maxsize=None)
def oprofile_codes(folder):
    """Every (event, mask) that a folder of OProfile's allows."""
    path = tables.corpus() / "oprofile-events" / folder
    masks = {}
    blocks = re.findall(r"^name:(\S+)\s+type:(\S+).*\n((?:[\t#].*\n)*)",
                        (path / "unit_masks").read_text(), re.M)
    for name, kind, body in blocks:
        values = {int(value, 16) for value in re.findall(r"^\t(0x\w+)", body, re.M)}
        bits = functools.reduce(operator.or_, values)
        masks[name] = {m for m in range(1, 256) if m & bits == m} if kind == "bitmask" else values
    lines = re.findall(r"^event:(\S+).* um:(\S+)", (path / "events").read_text(), re.M)
    return {(int(event, 16), mask) for event, name in lines for mask in masks[name]}


def vendor_wording():
    corpus, texts = tables.corpus(), []
    for folder in (linux_root() / "x86").glob("*/"):
        texts += tables.texts(tables.stored(linux_root(folder.name) / "x86" / folder.name))
    for path in (corpus / "intel-perfmon").rglob("*.json"):
        content = json.loads(path.read_text())
        if isinstance(content, dict):
            content = content.get("Events") or content.get("Metrics") or []
        texts += tables.texts(content)
    for arch in ("i386", "x86-64"):
        for path in (corpus / "oprofile-events" / arch).glob("*/*"):
            texts += re.findall(r"(?: : |^\t0x\w+ (?:extra:\S* \S+ )?)(.+)",
                                path.read_text(errors="replace"), re.M)
    return tables.Wording(texts)


def formulas(metrics, unit):
    return {metric["MetricName"].removeprefix("tma_"): metric["MetricExpr"]
            for metric in metrics if metric.get("Unit") == unit}


def value(name, known, counts):
    """These levels use only the part of perf's language that is also Python's."""
    if width := re.search(r"cmask\\=(?:0x)?(\d)", name):
        return counts["empty_cycles"] + int(width[1])  # so that another mask gives another share
    name = re.sub(r"^tma_|^cpu_\w+@|(?<=\.ALL)_P|[@\\]", "", name)
    if name not in known:
        return counts[name]
    python = re.sub(r"(?!(?:if|else|max|d_ratio)\b)(?<!\w)[#A-Za-z](?:\\.|[\w.@])*",
                    lambda match: f"({value(match[0], known, counts)})", known[name])
    return eval(python, {"d_ratio": operator.truediv})


class Codes(unittest.TestCase):
    def test_every_row_is_checked(self):
        self.assertEqual({row for row, _, _ in cases()}, set(ROWS))

    def test_codes_agree_on_every_model(self):
        for row, folder, files in cases():
            events = tables.events(tables.chained("x86", row.chain))
            events = [event for event in events if event["Table"] not in OPROFILE_FOLDERS]
            listed = vendor_events(folder, files) if events else {}
            for event in events:
                with self.subTest(model=row.name, event=event["EventName"], unit=event.get("Unit")):
                    self.check(event, evidence(event, listed))

    def check(self, event, entries):
        if "Unverified" in event:
            self.assertEqual(entries, [], "a vendor lists it, so it can be verified")
            return
        self.assertEqual({code(entry) for entry in entries}, {code(event)})
        # Some of Intel's files number the fixed counters from 32.
        counters = {re.sub(r"^3[2-9]$", lambda n: f"Fixed counter {int(n[0]) - 32}", e["Counter"])
                    for e in entries if "Counter" in e}
        if event.get("Unit", "cpu").startswith("cpu"):
            self.assertIn(event.get("Counter"), counters or {None})

    def test_codes_that_only_oprofile_lists(self):
        for name, folder in OPROFILE_FOLDERS.items():
            allowed = oprofile_codes(folder)
            for event in tables.events(tables.table("x86", name)):
                self.assertEqual(code(event)[:2] in allowed, "Unverified" not in event, event)

    def test_all_of_crestmonts_floating_point_events_are_there(self):
        crestmonts = {"meteorlake": "cpu_atom", "sierraforest": None, "grandridge": None,
                      "arrowlake": "cpu_lowpower"}
        for name, unit in crestmonts.items():
            chain = next(row.chain for row in ROWS if row.name == name)
            ours, theirs = (
                {(event["EventName"], "Deprecated" in event) for event in tables.events(entries)
                 if event["Topic"] == "floating point" and event.get("Unit") == unit}
                for entries in (tables.chained("x86", chain),
                                tables.table("x86", name, linux_root())))
            self.assertTrue(theirs)
            self.assertEqual(theirs - ours, set(), name)


def amd_name(name, vendors):
    """AMD's name for a share of level 2, which differs between generations."""
    return next(
        (other
         for other in vendors if other.endswith(AMD_LEVEL_2.get(name, " ")) and other.startswith((
             "frontend_bound_", "bad_spec", "backend_bound_", "retiring_"))), name)


class TopDown(unittest.TestCase):
    def test_shares_equal_those_of_the_vendors_formulas(self):
        compared = set()
        for row, folder, _ in cases():
            ours = tables.metrics(tables.chained("x86", row.chain))
            theirs = tables.metrics(tables.table("x86", folder,
                                                 linux_root(folder))) if folder else []
            for metric in (m for m in ours if m["MetricGroup"].startswith("TopdownL")):
                name, unit = metric["MetricName"], metric.get("Unit")
                mine, vendors = formulas(ours, unit), formulas(theirs, unit)
                their_name = amd_name(name, vendors)
                if their_name not in vendors:
                    continue
                compared.add((row.name, name))
                for smt, core_wide in ((0, 1), (1, 0), (1, 1)):
                    counts = {**COUNTS, "#SMT_on": smt, "#core_wide": core_wide}
                    self.assertAlmostEqual(value(name, mine, counts),
                                           value(their_name, vendors, counts),
                                           msg=(row.name, unit, name, smt, core_wide))
        self.assertLessEqual({(model, "retiring") for model in ("haswell", "skylake", "icelake")},
                             compared)
        for model in ("sapphirerapids", "alderlake", "lunarlake", "amdzen4", "amdzen5", "amdzen6"):
            self.assertLessEqual({(model, name) for name in AMD_LEVEL_2}, compared)


class Descriptions(unittest.TestCase):
    def test_none_repeats_a_vendors(self):
        theirs = vendor_wording()
        self.assertTrue(theirs.repeated("Retired instructions"))
        entries = [e for name in tables.table_names("x86") for e in tables.table("x86", name)]
        ours = set(tables.texts(entries)) | {e["Note"] for e in entries if "Note" in e}
        self.assertEqual({text: run for text in ours if (run := theirs.repeated(text))}, {})


if __name__ == "__main__":
    unittest.main()
