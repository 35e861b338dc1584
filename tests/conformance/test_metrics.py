"""Every metric of the public catalogs resolves on its own CPU, and a second evaluator agrees."""

import collections
import functools
import json
import math
import re

from support import TestCase, formulas, machines, tables

S390 = {"cf_zec12": ("2827", "1.3"), "cf_z13": ("2964", "1.4"), "cf_z14": ("3906", "3.5"),
        "cf_z15": ("8561", "3.6"), "cf_z16": ("3931", "3.7"), "cf_z17": ("9175", "3.8")}
POWERPC = {"power8": "004d", "power9": "004e", "power10": "0080"}
UNIT_PMUS = {"CBO": "uncore_cbox", "SBO": "uncore_sbox", "QPI LL": "uncore_qpi",
             "UPI LL": "uncore_upi", "iMPH-U": "uncore_arb", "NCU": "uncore_clock",
             "L3PMC": "amd_l3", "DFPMC": "amd_df", "UMCPMC": "amd_umc"}
RARE_TERMS = ("edge inv cmask thresh ch_mask fc_mask rdwrmask enallcores enallslices sliceid "
              "threadmask filter_opc filter_tid filter_nc filter_state occ_sel eventid type "
              "axi_mask axi_id domain core chip counter nodeid bynodeid").split()
CORE_TYPES = {"cpu_core", "cpu_atom", "cpu_lowpower"}
UNCORE_FORMATS = {"event": "config:0-19", "umask": "config:20-63",
                  **{term: f"config2:{3 * (index % 16)}-{3 * (index % 16) + 15}"
                     for index, term in enumerate(RARE_TERMS)}}

# The kernel publishes these PMUs' events, so no catalog has them.
KERNEL_EVENT = re.compile(r"\b(cstate_\w+|hv_24x7|nest_\w+|imx\d_ddr0)@((?:[\w.]|\\-)+)(?:@|\\,)")
TRANSACTION_EVENTS = {"cycles-t": "event=0x3c,umask=0xf1", "cycles-ct": "event=0x3c,umask=0xf2",
                      "tx-start": "event=0xc9,umask=1", "el-start": "event=0xc8,umask=1"}


# What may keep a metric from counting, by the start of the model's path: a latency that only
# sampling gives, transactions on a machine without them, names that are defined nowhere, and perf's
# default metrics on a CPU without them.
EXCUSES = {"": r"needs \S+[:/]R: only sampling",
           "x86": r"needs (cycles-t|el-start): unknown event",
           "x86/graniterapids": r"needs PEBS: unknown event",
           "intel-perfmon": r"needs (UNC|FREERUN)_PKG_ENERGY_STATUS: unknown event",
           "s390": r"needs \S+: of the generic events"}


def read_folder(folder):
    entries = []
    for path in sorted(folder.glob("*.json")):
        content = json.loads(path.read_text())
        entries += content if isinstance(content, list) else []
    return entries


def with_pool(entries, arch_folder):
    pool = {tables.name_of(entry).lower(): entry for entry in read_folder(arch_folder)}
    return [{**pool.get(entry.get("ArchStdEvent", "").lower(), {}),
             **{key: value for key, value in entry.items() if value}} for entry in entries]


@functools.lru_cache(maxsize=None)
def x86_ids(mapfile):
    """The first id that leads to each folder."""
    rows = [(re.compile(row[0].replace("[:xdigit:]", "0-9A-F")), row[2])
            for row in tables.mapfile_lines(mapfile)]
    found = {}
    for family in ("GenuineIntel-6", "AuthenticAMD-23", "AuthenticAMD-25", "AuthenticAMD-26"):
        for short in (f"{family}-{model:X}" for model in range(256)):
            for whole in (f"{short}-1", f"{short}-7"):
                folders = [name for regex, name in rows
                           if regex.fullmatch(short) or regex.fullmatch(whole)]
                found.setdefault(folders[0] if folders else None, whole)
    return found


def add_uncore(machine, entries):
    """Two instances of each unit that the entries name, and the kernel's own events."""
    for unit, compat in {(entry.get("Unit"), entry.get("Compat")) for entry in entries}:
        if compat:
            name = unit.replace(",", "0_") + ("_0" if unit in ("arm_cmn", "ali_drw") else "0")
            identifier = re.sub(r"\((\w+)\|.*", r"\g<1>00", compat)
            machine.add_pmu(name, UNCORE_FORMATS, cpumask="0", identifier=identifier)
        elif unit and not unit.startswith(("cpu", "core", "CPU-M", "PAI")):
            name = UNIT_PMUS.get(unit, f"uncore_{unit.lower()}")
            for suffix in ("",) if name[-1].isdigit() else ("_0", "_1"):
                machine.add_pmu(name + suffix, UNCORE_FORMATS, cpumask="0,4")
    text = " ".join(entry.get("MetricExpr", "") for entry in entries)
    for code, (pmu, event) in enumerate(sorted(set(KERNEL_EVENT.findall(text)))):
        events = {event.replace("\\", ""): f"event={code}"}
        machine.add_pmu(pmu, UNCORE_FORMATS, events, cpumask="0,4")


def x86_machine(cpu_id, entries, smt):
    core_types = sorted({entry.get("Unit") for entry in entries} & CORE_TYPES)
    machine = machines.x86(cpu_id, core_types, smt)
    if smt:
        machine.add_pmu("cpu_core" if core_types else "cpu", {}, TRANSACTION_EVENTS)
    return machine


@functools.lru_cache(maxsize=None)
def arm_kernel_events(root):
    """What the kernel lists for a core that has all of the architecture's common events."""
    codes = {entry["EventName"].lower(): tables.number(entry, "EventCode")
             for entry in tables.events(read_folder(root / "arm64"))}
    return {name: f"event={code:#x}" for name, code in codes.items() if code & ~0x4000 < 0x40}


def machine_for(root, model, entries, smt):
    arch, _, name = model.partition("/")
    if arch == "x86":
        return x86_machine(x86_ids(root / "x86/mapfile.csv")[name], entries, smt)
    if arch == "s390":
        return machines.s390(*S390[name])
    if arch == "powerpc":
        return machines.powerpc(POWERPC[name])
    midrs = [row[0] for row in tables.mapfile_lines(root / "arm64/mapfile.csv") if row[2] == name]
    machine = machines.arm64(midrs[-smt] if midrs else "0x00000000410fd030")
    machine.add_pmu("armv8_pmuv3_0", {}, arm_kernel_events(root))
    return machine


def stated_places(entries, core_type):
    """Each top-down node's depth and parent, but for the one whose parent does not exist."""
    places = {}
    for entry in entries:
        groups = entry.get("MetricGroup", "")
        levels = re.findall(r"\b(?:Topdown|Pipeline)L(\d)\b", groups)
        parents = re.findall(r"\b(?!tma_L\d_)(\w+)_group\b", groups)
        if levels and entry.get("Unit", core_type) == core_type:
            depth = int(levels[0]) - 1
            places[entry["MetricName"]] = (depth, parents[0] if depth else None)
    if "tma_l1_bound" not in places:
        places.pop("tma_dtlb_load", None)
    return places


class Oracle:
    """The value of a metric in one round of counts. Only the events' counts come from pmtop."""

    def __init__(self, survey, machine, definitions, latencies):
        self.survey, self.machine = survey, machine
        self.definitions, self.latencies = definitions, latencies
        self.known = {}

    def definition(self, name, core_type):
        own = self.definitions.get((name.lower(), core_type))
        return own or self.definitions.get((name.lower(), None))

    def value(self, text, core_type, turn, own_name=None):
        ask = functools.partial(self.ask, core_type, turn, own_name)
        return formulas.evaluate(formulas.parse(text), ask)

    def metric(self, name, core_type, turn):
        key = (name.lower(), core_type, turn)
        if key not in self.known:
            formula, _ = self.definition(name, core_type)
            self.known[key] = self.value(formula, core_type, turn, name.lower())
        return self.known[key]

    def ask(self, core_type, turn, own_name, kind, word):
        if kind == "literal":
            return {"core_wide": 1, "target_cpu": 1, **self.machine.literals}[word]
        if kind == "strcmp_cpuid_str":
            midr = self.machine.files[f"{machines.CPUS}/cpu0/regs/identification/midr_el1"]
            own, other = int(midr, 16), int(word, 16)
            return own & ~0xf0000f == other & ~0xf0000f and own & 0xf0000f >= other & 0xf0000f
        if kind == "name" and word.lower() != own_name and self.definition(word, core_type):
            return self.metric(word, core_type, turn)
        # Linux leaves this filter in the half of config1 that the kernel drops.
        word = re.sub(r"(UNC_CHA_TOR_.*,config1=0x\w{1,8})@", r"\g<1>00000000@", word)
        if word == "duration_time":
            return self.survey["seconds"]
        if word.endswith((":R", "@R")):
            return self.latencies[re.sub(r"^\w+@", "", word[:-2])]
        event = self.survey["events"].get(f"{core_type or ''} {word.replace('?', '0')}")
        if kind == "has_event":
            return bool(event) and event["state"] == "available"
        count = event["sources"] if kind == "source_count" else event["counts"][turn]
        return math.nan if count is None else count


class Metrics(TestCase):
    def survey(self, machine, *catalog):
        path = self.write("machine.json", json.dumps(machine.description))
        program = self.built("tests/tools/show_metrics")
        return json.loads(self.command([program, path, *catalog]).stdout)

    def compare(self, found, expected, label):
        for ours, theirs in zip(found, expected, strict=True):
            if ours is None:
                self.assertFalse(math.isfinite(theirs), label)
            else:
                self.assertTrue(math.isclose(ours, theirs, rel_tol=1e-12),
                                f"{label}: {ours} != {theirs}")

    def check(self, model, oracle, metrics):
        """Returns how many values and thresholds were compared."""
        turns = range(oracle.survey["rounds"])
        excuse = "|".join(text for key, text in EXCUSES.items() if model.startswith(key))
        refused = {metric["reason"]: metric["name"] for metric in metrics
                   if metric["reason"] and not re.match(excuse, metric["reason"])}
        self.assertFalse(refused, model)
        compared = collections.Counter()
        for metric in metrics:
            name, core_type = metric["name"], metric["core_type"]
            self.assertEqual(metric["listed_state"], metric["state"], name)
            if metric["reason"]:
                compared["excused"] += 1
                continue
            values = [oracle.metric(name, core_type, turn) for turn in turns]
            self.compare(metric["values"], values, name)
            compared["values"] += 1
            threshold = oracle.definition(name, core_type)[1]
            if threshold and metric["flags"]:
                flags = [oracle.value(threshold, core_type, turn) for turn in turns]
                self.compare(metric["flags"], flags, name)
                compared["thresholds"] += 1
            elif threshold:
                # Only what an excused metric needs can make pmtop leave a threshold out.
                with self.assertRaises((KeyError, TypeError), msg=f"{name} has no threshold"):
                    oracle.value(threshold, core_type, 0)
        return compared

    def check_trees(self, survey, entries):
        """Each node lies at the level and below the parent that its groups state."""
        for core_type, nodes in survey["topdown"].items():
            expected = stated_places(entries, core_type)
            found, path = {}, [None]
            for name, depth, _ in nodes:
                path[depth + 1:] = [name]
                found[name] = (depth, path[depth])
            if expected:
                self.assertEqual(found, expected)

    def check_linux(self, root, model, entries, smt):
        machine = machine_for(root, model, entries, smt)
        add_uncore(machine, entries)
        survey = self.survey(machine, root.parent)
        definitions = {}
        for entry in entries + read_folder(root / "common/common"):
            if "MetricExpr" in entry:
                core_type = entry["Unit"] if entry.get("Unit") in CORE_TYPES else None
                definitions.setdefault((entry["MetricName"].lower(), core_type),
                                       (entry["MetricExpr"], entry.get("MetricThreshold")))
        metrics = [metric for metric in survey["metrics"] if metric["source"] == "pmu-events"]
        self.assertEqual({metric["name"].lower() for metric in metrics},
                         {name for name, _ in definitions})
        for nodes in survey["topdown"].values():
            self.assertIn(sum(depth == 0 for _, depth, _ in nodes), (4, 5), nodes)
        if model.startswith("x86"):
            self.check_trees(survey, entries)
        latencies = {entry["EventName"]: entry["RetirementLatencyMean"] for entry in entries
                     if entry.get("RetirementLatencyMean")}
        return self.check(model, Oracle(survey, machine, definitions, latencies), metrics)

    def check_architecture(self, arch, at_least, tree="pmu-events"):
        root = tables.corpus() / tree / "arch"
        compared = collections.Counter()
        for folder in sorted({path.parent for path in (root / arch).glob("*/**/*.json")}):
            entries = with_pool(read_folder(folder), root / arch)
            model = str(folder.relative_to(root))
            if tree != "pmu-events" and not tables.has_changed(model):
                continue
            if any("MetricExpr" in entry for entry in entries):
                for smt in (False, True):
                    with self.subTest(model=model, smt=smt):
                        compared += self.check_linux(root, model, entries, smt)
        self.assertGreater(compared["values"], at_least, compared)

    def test_x86(self):
        self.check_architecture("x86", 10000)

    def test_arm64(self):
        self.check_architecture("arm64", 1000)

    def test_s390(self):
        self.check_architecture("s390", 100)

    def test_powerpc(self):
        self.check_architecture("powerpc", 1500)

    def test_what_the_newer_tree_changes(self):
        for arch, at_least in (("x86", 1000), ("arm64", 100)):
            self.check_architecture(arch, at_least, tables.NEWER_LINUX)

    def check_perfmon(self, root, cpu_id, entries, smt):
        """The oracle reads pmtop's translation of Intel's formulas, not Intel's own text."""
        machine = x86_machine(cpu_id, entries, smt)
        add_uncore(machine, entries)
        survey = self.survey(machine, root)
        metrics = [metric for metric in survey["metrics"] if metric["source"] == "perfmon"]
        definitions = {(metric["name"].lower(), metric["core_type"]):
                       (metric["formula"], metric["threshold"]) for metric in reversed(metrics)}
        compared = self.check(root.name, Oracle(survey, machine, definitions, {}), metrics)
        self.assertGreater(compared["values"], 50)
        nodes = survey["topdown"].get("cpu_core") or survey["topdown"][""]
        self.assertEqual([name for name, depth, _ in nodes if depth == 0],
                         ["Frontend_Bound", "Bad_Speculation", "Backend_Bound", "Retiring"])
        self.assertGreater(len(nodes), 20)

    def test_perfmon(self):
        root = tables.corpus() / "intel-perfmon"
        rows = [row for row in tables.mapfile_lines(root / "mapfile.csv")
                if (root / row[2][1:]).exists()]
        models = {row[2]: row[0] for row in reversed(rows) if row[3] == "metrics"}
        self.assertTrue(models)
        for name, pattern in models.items():
            own = [row for row in rows if row[0] == pattern]
            entries = [event for row in own if row[3].startswith("uncore")
                       for event in json.loads((root / row[2][1:]).read_text())["Events"]]
            entries += [{"Unit": f"cpu_{row[6].lower()}"} for row in own if row[3] == "hybridcore"]
            for smt in (False, True):
                with self.subTest(model=name, smt=smt):
                    self.check_perfmon(root, f"{pattern}-1", entries, smt)
