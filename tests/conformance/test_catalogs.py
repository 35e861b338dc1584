"""Every model of the public catalogs loads, and its encodings agree with other sources."""

import collections
import ctypes
import json
import os
import re

from support import machines, tables
from support.catalogs import CatalogCase

X86_BITS = {"UMask": 8, "EdgeDetect": 18, "AnyThread": 21, "Invert": 23, "CounterMask": 24}
FIXED = {
    "INST_RETIRED.ANY": 0xc0,
    "INST_RETIRED.ANY_P": 0xc0,
    "CPU_CLK_UNHALTED.THREAD": 0x3c,
    "CPU_CLK_UNHALTED.CORE": 0x3c,
    "CPU_CLK_UNHALTED.THREAD_ANY": 0x20003c,
    "CPU_CLK_UNHALTED.REF": 0x300
}
# The codes that Linux's driver puts on Skymont's fixed counters 4 to 6.
FIXED_TOPDOWN = {"TOPDOWN_BAD_SPECULATION.ALL": 0x73, "TOPDOWN_FE_BOUND.ALL": 0x19c,
                 "TOPDOWN_RETIRING.ALL": 0x2c2}


def linux_root(tree="pmu-events"):
    return tables.corpus() / tree / "arch"


def linux_models(arch):
    """(tree, model): all of the older tree, and those that the newer one adds or changes."""
    return [(tree, model) for tree in ("pmu-events", tables.NEWER_LINUX)
            for model in sorted({row[2] for row in
                                 tables.mapfile_lines(linux_root(tree) / arch / "mapfile.csv")
                                 if row[0] != "Family-model"})
            if tree == "pmu-events" or tables.has_changed(f"{arch}/{model}")]


def is_core(entry):
    return entry.get("Unit", "cpu").startswith("cpu")


def x86_encoding(entry):
    """config and config1, worked out here from the file's keys."""
    if entry["EventName"] in FIXED:
        return FIXED[entry["EventName"]], 0
    code, mask = tables.number(entry, "EventCode"), tables.number(entry, "UMask")
    if code == 0 and entry["EventName"] in FIXED_TOPDOWN:
        return FIXED_TOPDOWN[entry["EventName"]], 0
    config = code & 0xff | code >> 8 << 32 | mask >> 8 << 40
    for key, shift in X86_BITS.items():
        config |= (tables.number(entry, key) & 0xff) << shift
    return config, tables.number(entry, "MSRValue") if tables.number(entry, "MSRIndex") else 0


def encoding(entry):
    return int(entry["config"], 16), int(entry["config1"], 16)


class CorpusCase(CatalogCase):
    def options(self, catalog, model):
        return ["--catalog", tables.corpus() / catalog, "--model", model]

    def spellings(self, catalog, model):
        """Every name that the catalog gives the model, in lower case. Any warning fails."""
        result = self.pmtop("list", "--json", "--all", *self.options(catalog, model))
        self.assertEqual(result.stderr, "")
        return {
            name.lower()
            for entry in json.loads(result.stdout) if entry["source"] not in ("builtin", "libpfm4")
            for name in (entry["name"], *entry["aliases"])
        }

    def described(self, catalog, model, names):
        """By name in upper case and PMU."""
        entries = self.pmtop_json("describe", *dict.fromkeys(names), *self.options(catalog, model))
        return {(entry["name"].upper(), entry["pmu"]): entry for entry in entries
                if entry["kind"] == "event" and entry["source"] not in ("kernel", "libpfm4")}

    def linux_events(self, model, core_only=True, tree="pmu-events"):
        entries = [entry for entry in tables.events(tables.table("x86", model, linux_root(tree)))
                   if is_core(entry) or not core_only]
        return entries, self.described(f"{tree}/arch/x86", model,
                                       (entry["EventName"] for entry in entries))


class Loading(CorpusCase):
    def test_check_finds_no_fault(self):
        for catalog in ("pmu-events", tables.NEWER_LINUX, "intel-perfmon", "oprofile-events"):
            report = self.pmtop_json("catalog", "check", tables.corpus() / catalog)
            self.assertEqual(report["faults"], [])
            self.assertGreater(report["events"], 5000)

    def test_the_newer_tree_replaces_the_older_and_not_the_reverse(self):
        self.pmtop("catalog", "import", linux_root())
        self.pmtop("catalog", "import", linux_root(tables.NEWER_LINUX))
        self.assertIn("nvidia/t410",
                      self.pmtop("catalog", "import", linux_root(), status=1).stderr)

    def test_every_linux_model_gives_all_its_entries(self):
        for mapfile in linux_root().glob("*/mapfile.csv"):
            arch = mapfile.parent.name
            for tree, model in linux_models(arch):
                with self.subTest(tree=tree, model=model):
                    wanted = {
                        tables.name_of(entry).lower()
                        for entry in tables.table(arch, model, linux_root(tree))
                    }
                    self.assertTrue(wanted)
                    self.assertEqual(wanted - self.spellings(tree, model), set())

    def test_every_perfmon_model_gives_all_its_entries(self):
        root = tables.corpus() / "intel-perfmon"
        files = collections.defaultdict(list)
        for pattern, _, path, kind, *_ in tables.mapfile_lines(root / "mapfile.csv"):
            if kind not in ("offcore", "fp_arith_inst",
                            "retire latency") and (root / path[1:]).exists():
                files[pattern].append(root / path[1:])
        self.assertTrue(files)
        for pattern, paths in files.items():
            with self.subTest(model=pattern):
                contents = [json.loads(path.read_text()) for path in paths]
                wanted = {tables.name_of(entry).lower() for content in contents
                          for entry in content.get("Events") or content["Metrics"]}
                self.assertEqual(
                    wanted - self.spellings("intel-perfmon", re.sub(r"\[(.).*\]", r"\1", pattern)),
                    set())

    def test_every_oprofile_model_gives_all_its_events(self):
        root = tables.corpus() / "oprofile-events"

        def names(folder):
            text = (root / folder / "events").read_text(errors="replace")
            included = (names(other) for other in re.findall(r"(?m)^include:(\S+)", text))
            return {name.lower()
                    for name in re.findall(r"(?m)^[^#\n]*?\bname:(\S+)", text)}.union(*included)

        folders = [str(path.parent.relative_to(root)) for path in root.glob("*/*/events")]
        self.assertEqual([folder for folder in folders if not names(folder)], ["alpha/pca56"])
        for folder in filter(names, folders):
            with self.subTest(model=folder):
                self.assertEqual(names(folder) - self.spellings("oprofile-events", folder), set())


class Encoding(CorpusCase):
    def test_every_x86_core_event(self):
        for tree, model in linux_models("x86"):
            with self.subTest(tree=tree, model=model):
                entries, found = self.linux_events(model, tree=tree)
                wanted = {(entry["EventName"].upper(), entry.get("Unit", "cpu")):
                          x86_encoding(entry)
                          for entry in entries}
                self.assertEqual(
                    {
                        key: (value, encoding(found[key]))
                        for key, value in wanted.items() if encoding(found[key]) != value
                    }, {})

    def test_the_seven_vectors(self):
        cha = {"event": "config:0-7", "umask": "config:8-15,32-57"}
        iio = {
            "event": "config:0-7",
            "umask": "config:8-15",
            "ch_mask": "config:36-47",
            "fc_mask": "config:48-50"
        }
        fabric = {"event": "config:0-7,32-37", "umask": "config:8-15,24-27"}
        skylake, icelakex = "GenuineIntel-6-5E-3", "GenuineIntel-6-6A-6"
        zen4 = "AuthenticAMD-25-11-1"
        vectors = [
            (skylake, "UOPS_ISSUED.STALL_CYCLES", "cpu", None, 0x180010e, 0),
            (skylake, "OFFCORE_RESPONSE.DEMAND_DATA_RD.ANY_RESPONSE", "cpu", None, 0x1b7, 0x10001),
            (zen4, "de_no_dispatch_per_slot.backend_stalls", "cpu", None, 0x100001ea0, 0),
            (zen4, "local_processor_read_data_beats_cs4", "amd_df", fabric, 0x10700fe1f, 0),
            (icelakex, "UNC_CHA_TOR_INSERTS.IA", "uncore_cha_0", cha, 0xc001ff00000135, 0),
            (icelakex, "UNC_IIO_DATA_REQ_OF_CPU.MEM_READ.PART1", "uncore_iio_0", iio,
             0x7002000000483, 0),
            ("GenuineIntel-6-BD-1", "MEM_LOAD_RETIRED.L1_HIT", "cpu_core", None, 0x100000001d1, 0),
        ]
        for cpu_id, name, pmu, formats, *wanted in vectors:
            with self.subTest(name=name):
                machine = machines.x86(cpu_id, ("cpu_core", "cpu_atom") if pmu == "cpu_core" else
                                       ())
                if formats:
                    machine.add_pmu(pmu, formats, cpumask="0")
                entries = self.pmtop_json("describe", name, "--catalog", linux_root(),
                                          *self.machine(machine.description))
                (entry,) = (entry for entry in entries if pmu.startswith(entry["pmu"]))
                self.assertEqual((entry["source"], entry["state"], *encoding(entry)),
                                 ("pmu-events", "available", *wanted))


class Libpfm:
    class Argument(ctypes.Structure):
        _fields_ = [("codes", ctypes.POINTER(ctypes.c_uint64)), ("name", ctypes.c_void_p),
                    ("size", ctypes.c_size_t), ("count", ctypes.c_int), ("index", ctypes.c_int)]

    # User, kernel, interrupt and enable, and AMD's guest and host bits.
    CONTROL = 0x530000 | 3 << 40

    def __init__(self):
        os.environ["LIBPFM_ENCODE_INACTIVE"] = "1"
        self.library = ctypes.CDLL("libpfm.so.4")
        self.library.pfm_initialize()

    def encode(self, pmu, name):
        """config and config1, or None for a name that it does not take."""
        codes = (ctypes.c_uint64 * 8)()
        argument = self.Argument(codes=codes, count=len(codes))
        if self.library.pfm_get_os_event_encoding(f"{pmu}::{name.replace('.', ':')}".encode(), 9, 0,
                                                  ctypes.byref(argument)):
            return None
        return codes[0] & ~self.CONTROL, codes[1]


def why_libpfm_differs(name, ours, theirs):
    """The class of a difference from libpfm4, or None. Both are (config, config1)."""
    code, their_code = ours[0] & 0xff, theirs[0] & 0xff
    if name.startswith(("INST_RETIRED.ANY", "CPU_CLK_UNHALTED.")) and their_code in (0, code):
        return "a fixed counter's event: libpfm4 keeps the placeholder that perf replaces"
    if name.startswith("TOPDOWN.") and code == 0xa4 and theirs[0] == ours[0] & ~0xff:
        return "libpfm4 gives every unit mask of TOPDOWN the code of TOPDOWN.SLOTS, 0"
    if name.startswith("L2_RQSTS.") and (ours[0] ^ theirs[0]) in (0x8000, 0x800):
        return "Haswell and Broadwell L2_RQSTS: the two differ in one bit of the unit mask"
    if name in ("UOPS_RETIRED.STALL_CYCLES",
                "UOPS_RETIRED.TOTAL_CYCLES") and ours[0] & theirs[0] & 1 << 23:
        return "the same cycles, from another base event or another threshold that is never reached"
    if ours[1] and theirs == (ours[1] << 8 | code, 0):
        return "libpfm4 puts the value of the front-end register in the unit mask"
    if name in ("ARITH.IDIV_ACTIVE", "ARITH.INT_DIVIDER_ACTIVE") and ours[0] ^ theirs[0] == 1 << 24:
        return "libpfm4 lacks the counter mask of 1"
    if name in ("MEM_LOAD_MISC_RETIRED.UC", "MEM_TRANS_RETIRED.STORE_SAMPLE", "EXE.AMX_BUSY"):
        return "single entries whose code, unit mask or extra register in libpfm4 is not Intel's"
    return None


def why_intel_differs(name, linux, intel):
    """The class of a difference between Linux's config and Intel's, or None."""
    if name.startswith("UNC_") and linux == intel & 0xffff and linux >> 8 == 0:
        return "Linux's copy has lost UMaskExt where UMask is 0"
    if name.startswith("UNC_IIO_COMP_BUF_OCCUPANCY.") and linux == intel & ~(0xfff << 36):
        return "Linux's copy has a PortMask of 0 where Intel's selects the port"
    return None


class Comparison(CorpusCase):
    LIBPFM = {
        "haswell": "hsw",
        "broadwell": "bdw",
        "skylake": "skl",
        "skylakex": "skx",
        "icelake": "icl",
        "icelakex": "icx",
        "sapphirerapids": "spr",
        "goldmont": "glm"
    }
    PERFMON = ["alderlake", "goldmont", "skylake", "sapphirerapids", "sierraforest"]

    def judge(self, pairs, explain, least):
        """`pairs` holds (model, name, one encoding, the other)."""
        differing = [pair for pair in pairs if pair[2] != pair[3]]
        self.assertEqual([pair for pair in differing if not explain(*pair[1:])], [])
        self.assertGreater(len(pairs), least)
        self.assertLess(len(differing), len(pairs) * 0.03)
        print(f"{len(pairs)} compared, {len(differing)} differ")
        for cause, count in collections.Counter(explain(*pair[1:])
                                                for pair in differing).most_common():
            print(f"{count:5} {cause}")

    def test_with_libpfm4(self):
        library = Libpfm()
        pairs = [(model, name, encoding(entry), library.encode(pmu, name))
                 for model, pmu in self.LIBPFM.items()
                 for (name, _), entry in self.linux_events(model)[1].items()]
        self.judge([pair for pair in pairs if pair[3]], why_libpfm_differs, 1500)

    def test_the_ninth_bit_of_qpis_codes_with_libpfm4(self):
        library, compared = Libpfm(), 0
        for model, number, pmu in (("ivytown", "3E", "ivbep"), ("haswellx", "3F", "hswep"),
                                   ("broadwellx", "4F", "bdx")):
            machine = machines.x86(f"GenuineIntel-6-{number}-1")
            machine.add_pmu("uncore_qpi_0", {"event": "config:0-7,21", "umask": "config:8-15"},
                            cpumask="0")
            names = [entry["EventName"]
                     for entry in tables.events(tables.table("x86", model, linux_root()))
                     if entry.get("Unit") == "QPI"]
            for entry in self.pmtop_json("describe", *names, "--catalog", linux_root(),
                                         *self.machine(machine.description)):
                theirs = library.encode(f"{pmu}_unc_qpi0", entry["name"])
                if theirs:
                    self.assertEqual(encoding(entry)[0] >> 21 & 1, theirs[0] >> 21 & 1, entry)
                    compared += 1
        self.assertGreater(compared, 200)

    def test_linux_with_intel(self):
        pairs = []
        for model in self.PERFMON:
            _, linux = self.linux_events(model, core_only=False)
            intel = self.described("intel-perfmon", model, (name for name, _ in linux))
            for key, entry in linux.items():
                self.assertEqual((entry["source"], intel[key]["source"]), ("pmu-events", "perfmon"))
                self.assertEqual(entry["config1"], intel[key]["config1"], key)
                pairs.append((model, key[0], encoding(entry)[0], encoding(intel[key])[0]))
        self.judge(pairs, why_intel_differs, 4500)

    def test_only_the_events_that_differ_from_intels_are_refused(self):
        formats = {"event": "config:0-7", "umask": "config:8-15,32-63", "ch_mask": "config:36-47",
                   "fc_mask": "config:48-50"}
        for tree in ("pmu-events", tables.NEWER_LINUX):
            for model, cpu_id in (("sapphirerapids", "GenuineIntel-6-8F-1"),
                                  ("sierraforest", "GenuineIntel-6-AF-1")):
                entries, linux = self.linux_events(model, core_only=False, tree=tree)
                intel = self.described("intel-perfmon", model, (name for name, _ in linux))
                machine = machines.x86(cpu_id)
                for unit in {entry["Unit"].lower() for entry in entries if not is_core(entry)}:
                    machine.add_pmu(f"uncore_{unit}_0", formats, cpumask="0")
                listed, _ = self.listed("pmu-events", "--catalog", linux_root(tree),
                                        *self.machine(machine.description))
                differing = {key[0] for key in linux
                             if linux[key]["config"] != intel[key]["config"]}
                self.assertTrue(differing)
                self.assertEqual({name.upper() for name, entry in listed.items()
                                  if "lost a mask" in (entry["reason"] or "")}, differing)
