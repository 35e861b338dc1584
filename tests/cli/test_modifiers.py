"""Every term and modifier of an event is honoured, or refused with a message."""

import json

from support import machines, one_row
from support.catalogs import CatalogCase, event
from support.fake import on_fake

WRITES = ["dd", "if=/dev/zero", "of=/dev/null", "bs=1", "count=1000", "status=none"]


class Tracepoints(CatalogCase):
    def setUp(self):
        super().setUp()
        self.require_counting("kernel")

    def count(self, *events, command=WRITES):
        return self.stat("-e", ",".join(("faults", *events)), "--", *command, tracefs=True)

    def test_system_calls_count_in_user_mode(self):
        name = "syscalls:sys_enter_write"
        rows = self.count(name, f"{name}:u", "syscalls:sys_exit_writ?:u")
        for shown in (name, f"{name}:u", "syscalls:sys_exit_write:u"):
            row = one_row(rows, name=shown)
            self.assertEqual((row["value"], row["state"]), (1000, "exact"))

    def test_all_others_would_read_zero_there(self):
        for name in ("raw_syscalls:sys_enter:u", "sched:sched_switch:u"):
            self.assertEqual(one_row(self.count(name), name=name)["state"], "unsupported")

    def test_a_uprobe_counts_in_user_mode_only(self):
        description = machines.x86("GenuineIntel-6-5E-3").description
        root = "/sys/kernel/tracing"
        description["files"].update({
            f"{root}/events/probe_toy/main/id": "7",
            f"{root}/events/probe/vfs_read/id": "8",
            f"{root}/available_events": "probe_toy:main\nprobe:vfs_read\n",
            f"{root}/uprobe_events": "p:probe_toy/main /bin/toy:0x0000000000001040 n=%di\n"})
        self.assertIn("user mode only",
                      self.describe("probe_toy:main:k", *self.machine(description))["reason"])
        rows = self.stat("-n1", "-I20", "-e", "probe_toy:main:u,probe:vfs_read:u,probe:vfs_read:k",
                         **on_fake(self, machine=description))
        self.assertEqual([row["state"] for row in rows], ["exact", "unsupported", "exact"])


class Modifiers(CatalogCase):
    def reason(self, spec, machine="skylake"):
        entry = self.describe(spec, "--machine", machine)
        self.assertEqual(entry["state"], "unsupported" if entry["reason"] else "available")
        return entry["reason"] or ""

    def test_those_that_the_kernel_would_pass_over_are_refused(self):
        for spec, machine, words in [
            ("faults:G", "skylake", "leave out :G"), ("faults:I", "skylake", "leave out :I"),
            ("faults:h", "skylake", "leave out :h"), ("cycles:h", "skylake", "leave out :h"),
            ("cycles:I", "skylake", "leave out :I"), ("cycles:I", "neoverse-n2", "leave out :I"),
            ("cycles:G", "z15", "leave out :G"), ("cycles:H", "z15", "leave out :H"),
            ("cpu-clock:H", "skylake", "leave out :H"),
        ]:
            with self.subTest(spec=spec, machine=machine):
                self.assertIn(words, self.reason(spec, machine))

    def test_those_that_it_heeds_are_taken(self):
        for spec in ("cycles:G", "cycles:uH", "cycles:kh", "faults:H", "faults:k", "faults:GH",
                     "task-clock:uk"):
            with self.subTest(spec=spec):
                self.assertEqual(self.reason(spec), "")
        power = self.machine(machines.powerpc("004e").description)
        self.assertEqual(self.describe("cycles:I", *power)["state"], "available")

    def test_a_clock_counts_both_modes_and_says_so(self):
        result = self.pmtop("stat", "-n1", "-I20", "--format", "jsonl", "-e", "task-clock:u",
                            **on_fake(self))
        self.assertRegex(result.stdout, '"state": ?"exact", ?"mode": ?"all"')
        self.assertIn("so this counts both", result.stderr)

    def test_a_formula_has_no_value_over_such_an_event(self):
        rows = self.stat("-n1", "-I20", "-e", "faults", "-M", "user=task-clock:u / task-clock",
                         **on_fake(self))
        self.assertIsNone(one_row(rows, name="user")["value"])

    def test_libpfm4s_are_kept_beside_perfs(self):
        entry = self.describe("skl::UOPS_ISSUED:ANY:u=1:G", "--machine", "skylake")
        self.assertRegex(entry["perf"], "/uG$")

    def test_libpfm4s_that_would_be_dropped_are_refused(self):
        for modifier in ("mg=1", "mh", "u=0"):
            with self.subTest(modifier=modifier):
                result = self.pmtop("describe", f"skl::UOPS_ISSUED:ANY:{modifier}", "--machine",
                                    "skylake", status=2)
                self.assertIn(f"'{modifier.split('=')[0]}'", result.stderr)


class Terms(CatalogCase):
    def refusal(self, spec, machine="skylake"):
        return self.pmtop("describe", spec, "--machine", machine, status=2).stderr

    def test_those_without_an_effect_are_refused(self):
        for term, words in [("freq=100", "for sampling"), ("metric-id=a", "name="),
                            ("period=often", "a number"), ("percore=2", "0 or 1"),
                            ("name=a,name=b", "twice"), ("cpu=cpu_atom", "core PMUs")]:
            with self.subTest(term=term):
                self.assertIn(words, self.refusal(f"cpu/event=0x3c,{term}/"))

    def test_a_tracepoint_takes_none(self):
        self.assertIn("takes no 'config'", self.refusal("sched:sched_switch/config=1/"))

    def test_overlapping_ones_add_up_as_in_perf(self):
        entry = self.describe("cpu/UOPS_ISSUED.ANY,cmask=1,cmask=2/", "--machine", "skylake")
        self.assertEqual(entry["config"], "0x300010e")

    def test_cpu_picks_a_core_type(self):
        entry = self.describe("cpu/event=0x3c,cpu=cpu_atom/", "--machine", "alderlake")
        self.assertEqual(entry["pmu"], "cpu_atom")
        self.assertIn("leave out cpu=",
                      self.refusal("cpu_core/event=0x3c,cpu=cpu_atom/", "alderlake"))

    def test_cpu_limits_another_pmus_event_only_beside_a_core_event(self):
        tsc = "msr/tsc,cpu=cpu_atom/"
        rows = self.stat("-a", "-n1", "-I20", "-e", tsc, "-M", f"alone={tsc}", "-M",
                         f"beside=cpu_atom/cycles/ / {tsc}", **on_fake(self, machine="alderlake"))
        self.assertEqual({row["name"]: row["value"] is not None for row in rows},
                         {tsc: False, "alone": False, "beside": True})

    def test_percore_has_no_place_in_a_formula(self):
        result = self.pmtop("stat", "-n1", "-M", "x=cpu/event=0x3c,percore=1/", status=1,
                            **on_fake(self))
        self.assertIn("--per-core", result.stderr)


class CatalogKeys(CatalogCase):
    def load(self, **keys):
        path = self.write("own.json", json.dumps([event("TOY.A", "0x1"),
                                                  event("TOY.B", "0x2", **keys)]))
        self.options = ["--catalog", path, "--machine", "alderlake"]
        return self.listed("pmu-events", *self.options)

    def test_an_event_is_skipped_rather_than_miscoded(self):
        for keys, words in [({"CounterMsk": "4"}, 'did you mean "CounterMask"'),
                            ({"inv": 1}, 'did you mean "Invert"'),
                            ({"MSRValue": "0x10001"}, "needs an MSRIndex")]:
            with self.subTest(keys=keys):
                entries, warnings = self.load(**keys)
                self.assertEqual(list(entries), ["TOY.A"])
                self.assertIn(words, warnings)

    def test_the_unit_masks_extension_counts_in_any_format(self):
        for mask in ("0x1", "0xc101"):
            self.load(UMask=mask, UMaskExt="0xc1", Unit="CHA")
            self.assertEqual(self.describe("TOY.B", *self.options)["config"], "0xc100000102")

    def test_a_sub_event_that_has_lost_its_mask_is_not_opened(self):
        machine = machines.x86("GenuineIntel-6-8F-1")
        machine.add_pmu("uncore_cha_0", {"event": "config:0-7", "umask": "config:8-15,32-57"},
                        cpumask="0")
        path = self.write("own.json", json.dumps([
            event("UNC_CHA_TOY.LOST", "0x37", Unit="CHA"), event("UNC_CHA_TOY", "0x37", Unit="CHA"),
            event("UNC_CHA_TOY.WIDE", "0x37", Unit="CHA", UMaskExt="0x20")]))
        entries, _ = self.listed("pmu-events", "--catalog", path,
                                 *self.machine(machine.description))
        self.assertEqual({name: entry["state"] for name, entry in entries.items()},
                         {"UNC_CHA_TOY.LOST": "unsupported", "UNC_CHA_TOY": "available",
                          "UNC_CHA_TOY.WIDE": "available"})

    def test_a_code_that_has_lost_its_ninth_bit_gets_it_back(self):
        """As the kernel's own drs_data has it."""
        machine = machines.x86("GenuineIntel-6-3F-1")
        machine.add_pmu("uncore_qpi_0", {"event": "config:0-7,21", "umask": "config:8-15"},
                        cpumask="0")
        name = "UNC_Q_RxL_FLITS_G1.DRS_DATA"
        path = self.write("own.json", json.dumps([event(name, "0x2", UMask="0x8", Unit="QPI")]))
        entry = self.describe(name, "--catalog", path, *self.machine(machine.description))
        self.assertEqual(entry["config"], "0x200802")
