"""Every way of spelling an event, and the state and encoding that each gets."""

import json
import platform

from support import TestCase, described, machines

UNCORE = {"event": "config:0-7", "umask": "config:8-15"}
MEMORY_EVENTS = {"cas_count_read": "event=0x04,umask=0x03",
                 "cas_count_read.scale": "6.103515625e-5",
                 "cas_count_read.unit": "MiB", "clockticks": "event=0"}


def server():
    machine = machines.x86("GenuineIntel-6-55-4")
    for number in (0, 1, 10):
        machine.add_pmu(f"uncore_imc_{number}", UNCORE, MEMORY_EVENTS, cpumask="0,4")
    machine.add_pmu("uncore_imc_free_running_0", UNCORE, {"clockticks": "event=0xff"},
                    cpumask="0,4")
    machine.add_pmu("hv", {"event": "config:0-7", "chip": "config:8-15"},
                    {"traffic": "event=1,chip=?"}, cpumask="0")
    return machine


class Described(TestCase):
    def place(self, machine):
        if isinstance(machine, str):
            return machine
        return self.write("machine.json", json.dumps(getattr(machine, "description", machine)))

    def describe(self, machine, *args):
        return self.pmtop_json("describe", "--machine", self.place(machine), *args)

    def values(self, key, machine, *args):
        return [entry[key] for entry in self.describe(machine, *args)]

    def table(self, *events):
        return self.write("table.json", json.dumps(events))


class Spellings(Described):
    def test_encodings(self):
        cases = {
            "cycles": (0, 0), "cpu-cycles:u": (0, 0), "CS": (1, 3), "perf::faults": (1, 2),
            "L1-dcache-load-misses": (3, 0x10000), "l1d-read-miss": (3, 0x10000),
            "Data-TLB-misses-write": (3, 0x10103), "LLC-misses": (3, 0x10002),
            "llc-misses": (4, 0x412e), "r1a8": (4, 0x1a8), "r0x1a8:k": (4, 0x1a8),
            "cpu/r1a8/": (4, 0x1a8), "cpu/event=010/": (4, 10),
            "cpu/event=0x0e, umask=1,inv,cmask=1/u": (4, 0x180010e),
            "cpu/config=0x1234,period=1000/": (4, 0x1234), "software/config=2/": (1, 2),
            "l2_rqsts.miss": (4, 0x3f24), "L2_RQSTS:MISS": (4, 0x3f24),
            "cpu/L2_RQSTS.MISS,umask=1/": (4, 0x124), "L2_RQSTS.MISS/cmask=2/": (4, 0x2003f24),
            "cpu/cycles,edge/": (4, 0x4003c),
        }
        found = self.describe("skylake", *cases)
        self.assertEqual({spec: (entry["type"], int(entry["config"], 16))
                          for spec, entry in zip(cases, found)}, cases)

    def test_name_is_the_spelling_that_matched(self):
        entry, = self.describe("skylake", "CS")
        self.assertEqual((entry["name"], entry["aliases"]), ("cs", ["context-switches"]))

    def test_exact_case_wins(self):
        self.assertEqual(self.values("source", "z15", "instructions", "INSTRUCTIONS"),
                         ["kernel", "builtin"])

    def test_lists_groups_labels_and_wildcards(self):
        self.assertEqual(
            self.values("name", "skylake", "{cs,cpu/event=1/}:u,faults/name=mine/",
                        "m??or-faults:u"),
            ["cs:u", "cpu/event=1/u", "mine", "major-faults:u", "minor-faults:u"])

    def test_wrong_spellings_name_the_cause(self):
        cases = {
            "cyclse": "Did you mean cycles", "context-swiches:u": "context-switches",
            "L2_RQSTS": "L2_RQSTS.MISS", "cpu/cylces/": "Did you mean cycles",
            "qqqqqq": "pmtop list", "cycles:pp": "for sampling", "cycles:D": "place counters",
            "cycles:z": "'z' is not a modifier", "cpu/event=0x100/": "8-bit field",
            "cpu/evnt=1/": "no term 'evnt'", "cpu/event/": "needs a value",
            "cpu/event=x/": "not a number", "cpu/event=?/": "put a number",
            "cpu/event=1": "closing /", "cpu//": "between the slashes", "cpu/=1/": "not a term",
            "gpu/event=1/": "PMUs are: cpu, msr", "cs/cmask=1/": "generic events",
            "ipc:u": "is a metric", "cpu/faults/": "that PMU has no event",
            "{cs": "closing }", "cs}": "no {", "{cs,{faults}}": "another group",
            "{cs}u": "write a group", "{}": "no event", "zz*": "unknown event",
            "cpu/" + "inv," * 30 + "/": "at most 24", "x" * 20000: "limit",
        }
        for spec, cause in cases.items():
            with self.subTest(spec=spec[:40]):
                result = self.pmtop("describe", "--machine", "skylake", spec, status=2)
                self.assertIn(cause, result.stderr)
                self.assertEqual(result.stdout, "")

    def test_usual_layouts_serve_without_a_pmu(self):
        table = self.table(
            {"EventName": "wide", "EventCode": "0x1a0", "UMask": "0x1e"},
            {"EventName": "fabric", "EventCode": "0x11f", "UMask": "0x7fe", "Unit": "DFPMC"},
            {"EventName": "cha", "EventCode": "0x35", "UMask": "0xc001ff01", "Unit": "CHA"})
        hidden = described.x86(signature=0xb00f21, vendor="AuthenticAMD", pmus=())
        found = self.describe(hidden, "--catalog", table, "wide", "fabric", "cha")
        self.assertEqual([(entry["state"], entry["type"], entry["config"]) for entry in found],
                         [("no-pmu", 4, "0x100001ea0"), ("no-pmu", None, "0x10700fe1f"),
                          ("no-pmu", None, "0xc001ff00000135")])

    def test_overlapping_fields_keep_their_own_terms(self):
        table = self.table({"EventName": "io", "EventCode": "0x83", "UMask": "4", "PortMask": "2",
                            "FCMask": "7", "Unit": "IIO"})
        entry, = self.describe("skylake", "--catalog", table, "io")
        self.assertEqual((entry["config"], entry["perf"]),
                         ("0x7002000000483",
                          "uncore_iio/event=0x83,umask=0x4,ch_mask=0x2,fc_mask=0x7/"))


class Units(Described):
    def test_instances_are_one_entry(self):
        entry, = self.describe(server(), "cas_count_read")
        self.assertEqual(entry["perf"], "uncore_imc/cas_count_read/")
        self.assertIn("3 instances", entry["details"]["PMU"])
        self.assertIn("MiB", entry["details"]["Unit"])
        self.assertEqual(entry["details"]["Scope"], "socket")

    def test_instances_can_be_picked(self):
        found = self.describe(server(), "uncore_imc_1/cas_count_read/", "imc/event=4/",
                              "uncore_imc_1*/cas_count_read/")
        self.assertEqual(found[0]["perf"], "uncore_imc_1/cas_count_read/")
        self.assertIn("3 instances", found[1]["details"]["PMU"])
        self.assertIn("2 instances", found[2]["details"]["PMU"])

    def test_a_shared_alias_gives_each_unit_its_own_name(self):
        self.assertEqual(self.values("name", server(), "{clockticks}"),
                         ["uncore_imc/clockticks/", "uncore_imc_free_running/clockticks/"])

    def test_a_parameter_must_be_supplied(self):
        bare, given = self.describe(server(), "traffic", "hv/traffic,chip=2/")
        self.assertEqual(bare["state"], "needs-parameter")
        self.assertIn("chip=", bare["reason"])
        self.assertEqual((given["state"], given["config"]), ("available", "0x201"))

    def test_states(self):
        self.assertEqual(self.values("state", server(), "tsc", "msr/tsc/u",
                                     "cstate_pkg/c6-residency/"),
                         ["available", "unsupported", "no-pmu"])

    def test_compat_and_comma_names_choose_instances(self):
        machine = machines.arm64("0x00000000410fd0c0")
        for name, identifier in (("hisi_sccl1_l3c2", "0x30"), ("hisi_sccl3_l3c7", "0x30"),
                                 ("hisi_sccl3_l3c8", "0x301"), ("hisi_sccl3_ddrc0", "0x30")):
            machine.add_pmu(name, UNCORE, cpumask="0", identifier=identifier)
        table = self.table({"EventName": "rd", "EventCode": "1", "Unit": "hisi_sccl,l3c",
                            "Compat": "0x(30|40)"})
        entry, = self.describe(machine, "--catalog", table, "rd")
        self.assertIn("2 instances", entry["details"]["PMU"])


class Hybrids(Described):
    def test_each_core_type_has_its_own_event(self):
        machine = described.x86(signature=0x906a3, pmus=("cpu_core", "cpu_atom"))
        found = self.describe(machine, "instructions", "r3c", "cpu_atom/cycles/")
        self.assertEqual([(entry["pmu"], entry["type"], entry["config"]) for entry in found],
                         [("cpu_atom", 0, "0xa00000001"), ("cpu_core", 0, "0x400000001"),
                          ("cpu_atom", 10, "0x3c"), ("cpu_core", 4, "0x3c"),
                          ("cpu_atom", 0, "0xa00000000")])

    def test_a_model_sold_without_efficiency_cores(self):
        machine = machines.x86("GenuineIntel-6-97-5")
        found = self.describe(machine, "slots", "cpu_core/event=1/")
        self.assertEqual([(entry["pmu"], entry["state"]) for entry in found],
                         [("cpu", "available")] * 2)

    def test_arm_clusters_use_their_own_codes(self):
        machine = machines.arm64("0x00000000410fd0c0")
        for name, cpus in (("armv8_pmuv3_0", "0-3"), ("armv8_pmuv3_1", "4-7")):
            machine.add_pmu(name, {"event": "config:0-15"}, {"cpu_cycles": "event=0x11"}, cpus=cpus)
        self.assertEqual(self.values("perf", machine, "cycles"),
                         ["armv8_pmuv3_0/event=0x11/", "armv8_pmuv3_1/event=0x11/"])


class Platforms(Described):
    BY_BIT = (("cycles", "r3c"), ("instructions", "rc0"), ("bus-cycles", "r13c"),
              ("cache-references", "llc-reference"), ("cache-misses", "LONGEST_LAT_CACHE.MISS"),
              ("branches", "BR_INST_RETIRED.ALL_BRANCHES"), ("branch-misses", "cpu/event=0xc5/"))

    def test_cpuid_disables_an_event_under_every_name(self):
        names = [name for pair in self.BY_BIT for name in pair]
        masks = [(mask, 7) for mask in range(128)] + [(0x22, length) for length in (1, 5, 8, 13)]
        for mask, length in masks:
            machine = described.x86(leaf_a=(length << 24 | 0x300404, mask, 0, 0x603))
            *found, fixed, later = self.describe(machine, *names, "ref-cycles", "r2c2")
            for index, entry in enumerate(found):
                bit = index // 2
                disabled = bool(mask >> bit & 1) or bit >= length
                self.assertEqual(entry["state"], "disabled-by-cpuid" if disabled else "available",
                                 (mask, length, entry["name"]))
                if disabled:
                    self.assertIn(f"bit {bit}", entry["reason"])
            self.assertEqual((fixed["state"], later["state"]), ("available", "available"))

    def test_no_pmu_and_other_cpu_come_first(self):
        hidden = described.x86(leaf_a=(0, 0, 0, 0), pmus=())
        self.assertEqual(self.values("state", hidden, "llc-misses", "cycles", "cs"),
                         ["no-pmu", "no-pmu", "available"])
        self.assertEqual(self.values("state", hidden, "--model", "z15", "CPU_CYCLES", "cycles"),
                         ["other-cpu", "no-pmu"])

    def test_top_down_needs_the_slots_counter(self):
        machine = machines.x86("GenuineIntel-6-8F-8")
        self.assertEqual(self.values("state", machine, "slots", "topdown-retiring"),
                         ["available"] * 2)
        for name in machines.TOPDOWN_EVENTS:
            del machine.files[f"{machines.DEVICES}/cpu/events/{name}"]
        self.assertEqual(self.values("state", machine, "slots", "topdown-retiring"),
                         ["unsupported"] * 2)

    def test_load_latency_only_samples(self):
        table = self.table({"EventName": "slow", "EventCode": "0xcd", "UMask": "1",
                            "MSRIndex": "0x3F6", "MSRValue": "0x20"})
        entry, = self.describe("skylake", "--catalog", table, "slow")
        self.assertEqual((entry["state"], entry["config1"]), ("sampling-only", "0x20"))

    def test_s390_follows_each_authorization_bit(self):
        bits = {"cycles": 2, "cycles:u": 4, "AES_CYCLES": 8, "DFLT_CC": 1,
                "cpum_cf/event=448/": 0x20}
        for authorization in (low | high for low in range(16) for high in (0, 0x20)):
            self.assertEqual(self.values("state", described.s390(authorization=authorization),
                                         *bits),
                             ["available" if authorization & bit else "not-authorized"
                              for bit in bits.values()], authorization)

    def test_s390_limits(self):
        unsupported = ("branches", "cycles:k", "AES_CYCLES:u", "cpum_cf/event=300/", "r50")
        self.assertEqual(self.values("state", described.s390(version="3.5"), *unsupported),
                         ["unsupported"] * len(unsupported))
        self.assertEqual(self.values("state", "z15", "SF_CYCLES_BASIC"), ["sampling-only"])

    def test_arm_counts_only_the_common_events_that_sysfs_lists(self):
        machine = machines.arm64("0x00000000410fd0c0")
        machine.add_pmu("armv8_pmuv3_0", {}, {"cpu_cycles": "event=0x0011"})
        self.assertEqual(
            self.values("state", machine, "CPU_CYCLES", "r70", "L2D_CACHE", "r4005",
                        "cache-misses"),
            ["available"] * 2 + ["unsupported"] * 3)


class Libpfm(Described):
    def setUp(self):
        super().setUp()
        if platform.machine() != "x86_64":
            self.skipTest("libpfm4 has Intel's tables only on x86")

    def test_its_spellings(self):
        self.assertEqual(
            self.values("perf", "skylake", "skl::L2_RQSTS:MISS", "skl::L2_RQSTS:MISS:u:c=2",
                        "skl::L2_RQSTS:MISS:c=1:e"),
            ["cpu/event=0x24,umask=0x3f/", "cpu/event=0x24,umask=0x3f,cmask=0x2/u",
             "cpu/event=0x24,umask=0x3f,cmask=0x1,edge=0x1/"])
        result = self.pmtop("describe", "skl::L2_RQSTS:NOTHING", status=2)
        self.assertIn("unit mask", result.stderr)

    def test_another_cpus_pmu_never_counts(self):
        entry, = self.describe("zen5", "skl::L2_RQSTS:MISS")
        self.assertEqual((entry["state"], entry["config"]), ("other-cpu", "0x3f24"))

    def test_it_is_loaded_only_when_needed_and_missed_with_a_word(self):
        (self.tmp / "libpfm.so.4").write_text("")
        env = {"LD_LIBRARY_PATH": self.tmp}
        self.assertEqual(self.pmtop("describe", "--machine", "skylake", "cycles", env=env).stderr,
                         "")
        listed = self.pmtop("list", "context-switches", env=env)
        self.assertIn("context-switches", listed.stdout)
        self.assertIn("some events may be missing: cannot load libpfm4", listed.stderr)
        refused = self.pmtop("describe", "--machine", "skylake", "skl::L2_RQSTS:MISS", env=env,
                             status=1)
        self.assertIn("install libpfm4", refused.stderr)

    def test_a_forced_pmu_is_listed_but_not_trusted(self):
        found = self.pmtop_json("list", "--source", "libpfm4", env={"LIBPFM_FORCE_PMU": "skl"})
        self.assertGreater(len(found), 400)
        self.assertEqual({entry["state"] for entry in found}, {"other-cpu"})
        self.assertIn("skl::L2_RQSTS:MISS",
                      [alias for entry in found for alias in entry["aliases"]])


class Tracepoints(TestCase):
    def test_they_resolve_to_their_ids(self):
        found = self.pmtop_json("describe", "sched:sched_switch", "sched:sched_wak*:k",
                                tracefs=True)
        self.assertIn("sched:sched_waking:k", [entry["name"] for entry in found])
        self.assertEqual({entry["type"] for entry in found}, {2})
        self.assertEqual(len({entry["config"] for entry in found}), len(found))

    def test_a_typo_gets_the_nearest(self):
        result = self.pmtop("describe", "sched:sched_swich", tracefs=True, status=2)
        self.assertIn("Did you mean sched:sched_switch", result.stderr)

    def test_an_ordinary_user_is_told_how_to_reach_them(self):
        entry, = self.pmtop_json("describe", "sched:sched_switch", tracefs=True, unprivileged=True)
        self.assertEqual(entry["state"], "no-permission")
        self.assertIn("sudo", entry["reason"])

    def test_without_tracefs_they_say_so(self):
        for entry in self.pmtop_json("describe", "sched:sched_switch", "some:thing", "rare:*",
                                     tracefs=False):
            self.assertEqual(entry["state"], "unsupported")
            self.assertIn("mount -t tracefs", entry["reason"])


class Text(Described):
    def test_shows_all_that_a_vendor_says(self):
        table = self.table({"EventName": "OLD", "EventCode": "0x24", "UMask": "0x21",
                            "BriefDescription": "Short \x1b[2J text", "Deprecated": "1",
                            "PublicDescription": "A longer text", "ReplacedBy": "NEW", "PEBS": "2",
                            "SampleAfterValue": "200003", "Errata": "X1", "Counter": "0,1"})
        text = self.pmtop("describe", "--machine", "skylake", "--catalog", table, "old").stdout
        for wanted in ("A longer text", "event 0x24, umask 0x21", "use NEW", "200,003", "X1",
                       "required", "Counters", "thread", "cpu/event=0x24,umask=0x21/"):
            self.assertIn(wanted, text)
        self.assertNotIn("\x1b", text)

    def test_a_metric_has_its_formula_and_inputs(self):
        entry, = self.describe("skylake", "ipc")
        self.assertEqual((entry["kind"], entry["config"]), ("metric", None))
        self.assertEqual(sorted(entry["events"]), ["cycles", "instructions"])
        self.assertIn(entry["formula"],
                      self.pmtop("describe", "--machine", "skylake", "ipc").stdout)

    def test_a_group_stands_for_its_metrics(self):
        table = self.table(*({"MetricName": name, "MetricExpr": "cs", "MetricGroup": "A;Mine"}
                             for name in "ab"))
        self.assertEqual(self.values("name", "skylake", "--catalog", table, "mine"), ["a", "b"])


class Formulas(Described):
    def test_people_see_no_backslash_that_they_could_leave_out(self):
        for formula, shown in ((r"page\-faults / cpu\-clock", "page-faults / cpu-clock"),
                               (r"cpu@event\=0x3c\,cmask\=1@ - 1e-3",
                                "cpu@event=0x3c,cmask=1@ - 1e-3"),
                               (r"page\-faults-major\-faults", None), (r"a\,b + 1\-2", None)):
            table = self.table({"MetricName": "toy", "MetricExpr": formula})
            entry, = self.describe("skylake", "--catalog", table, "toy")
            self.assertEqual((entry["formula"], entry["details"]["Formula"]),
                             (formula, shown or formula))
