"""`info` and `capture`, on this machine and on described ones."""

import json
import os

from support import FIXTURES, ROOT, TestCase
from support.described import PMUS, registers, s390, x86

ARCHITECTURAL = ["unhalted-core-cycles", "instruction-retired", "unhalted-reference-cycles",
                 "llc-reference", "llc-misses", "branch-instruction-retired",
                 "branch-misses-retired"]


class Described(TestCase):
    def describe(self, description):
        return self.write("machine.json", json.dumps(description))

    def info(self, description):
        return self.pmtop_json("info", "--machine", self.describe(description))


class LeafA(Described):
    def check_masks(self, length):
        for mask in range(128):
            machine = self.describe(x86(leaf_a=(length << 24 | 0x300404, mask, 0, 0x603)))
            events = self.pmtop_json("info", "--machine", machine)["x86"]["architectural_events"]
            expected = [bit < length and not mask >> bit & 1 for bit in range(13)]
            self.assertEqual([event["available"] for event in events], expected, f"mask {mask:#x}")
            entries = self.pmtop_json("describe", "--machine", machine, *ARCHITECTURAL)
            self.assertEqual([entry["state"] for entry in entries],
                             ["available" if ok else "disabled-by-cpuid" for ok in expected[:7]],
                             f"mask {mask:#x}")

    def test_every_mask_of_a_short_vector(self):
        self.check_masks(4)

    def test_every_mask_of_the_usual_vector(self):
        self.check_masks(7)

    def test_every_mask_of_the_longest_vector(self):
        self.check_masks(13)

    def test_later_bits_and_other_lengths(self):
        for length in (0, 1, 8, 12, 13, 255):
            for bit in range(7, 13):
                info = self.info(x86(leaf_a=(length << 24 | 0x300805, 1 << bit, 7, 0x603)))
                self.assertEqual([e["available"] for e in info["x86"]["architectural_events"]],
                                 [i < length and i != bit for i in range(13)])

    def test_counters_and_widths(self):
        for leaf, wanted in [((0x07280201, 0, 0, 0x503), (1, 2, 40, 0, None)),
                             ((0x07300404, 0, 0xff, 0x603), (4, 4, 48, 3, 48)),
                             ((0x0d300806, 0, 0x70, 0x8603), (6, 8, 48, 6, 48))]:
            got = self.info(x86(leaf_a=leaf))["x86"]
            keys = ("version", "general_counters", "general_width", "fixed_counters", "fixed_width")
            self.assertEqual(tuple(got[key] for key in keys), wanted)

    def test_a_leaf_of_zeros_means_no_pmu(self):
        for pmus in [(), ("cpu",)]:
            info = self.info(x86(leaf_a=(0, 0, 0, 0), pmus=pmus))
            self.assertIn("leaf 0xA", info["no_pmu_reason"])
            self.assertFalse(any(e["available"] for e in info["x86"]["architectural_events"]))

    def test_text_marks_a_disabled_event_with_its_bit(self):
        machine = self.describe(x86(leaf_a=(0x07300404, 0x10, 0, 0x603)))
        text = self.pmtop("info", "--machine", machine, "--ascii").stdout
        self.assertRegex(text, r"- llc-misses +disabled, EBX bit 4")
        self.assertRegex(text, r"\+ llc-reference +2E/4F")
        self.assertIn("a described machine", text)


class Identity(Described):
    def counters(self, description):
        return {pmu["name"]: (pmu["general_counters"], pmu["fixed_counters"])
                for pmu in self.info(description)["pmus"] if pmu["class"] == "core"}

    def test_x86_ids(self):
        for vendor, signature, wanted in [("GenuineIntel", 0x50657, "GenuineIntel-6-55-7"),
                                          ("GenuineIntel", 0x400f10, "GenuineIntel-19-1-0"),
                                          ("AuthenticAMD", 0x100f4a, "AuthenticAMD-16-4-A"),
                                          ("AuthenticAMD", 0xb40f40, "AuthenticAMD-26-44-0")]:
            self.assertEqual(self.info(x86(signature, vendor=vendor))["cpu"]["id"], wanted)

    def test_counters_of_each_core_type(self):
        hybrid = ("cpu_core", "cpu_atom")
        self.assertEqual(self.counters(x86(0x906a3, (0x07300605, 0, 7, 0x8603), pmus=hybrid)),
                         {"cpu_core": (8, 4), "cpu_atom": (6, 3)})
        self.assertEqual(self.counters(x86(0xa06a4, (0x07300805, 0, 7, 0x8603), pmus=hybrid)),
                         {"cpu_core": (8, 4), "cpu_atom": (8, 3)})

    def test_counters_of_amd(self):
        for leaves, wanted in [({"0x80000001": [0, 0, 0, 0]}, 4),
                               ({"0x80000001": [0, 0, 1 << 23, 0]}, 6),
                               ({"0x80000022": [1, 5, 0, 0]}, 5)]:
            machine = x86(0xa10f11, vendor="AuthenticAMD", leaves=leaves)
            self.assertEqual(self.counters(machine), {"cpu": (wanted, 0)})

    def test_a_hypervisor_that_hides_the_pmu_is_named(self):
        leaves = {"0x1": [0x506e3, 0, 1 << 31, 0], "0x40000000": [0, *registers("VMwareVMware")]}
        info = self.info(x86(leaf_a=(0, 0, 0, 0), pmus=(), leaves=leaves))
        self.assertRegex(info["no_pmu_reason"], "hypervisor hides.*VMware")

    def test_instances_of_an_uncore_unit_share_a_row(self):
        machine = x86()
        for box in range(12):
            machine["files"].update({f"{PMUS}/uncore_cha_{box}/type": str(20 + box),
                                     f"{PMUS}/uncore_cha_{box}/cpumask": "0,2"})
        text = self.pmtop("info", "--machine", self.describe(machine)).stdout
        self.assertRegex(text, r"uncore_cha +12 units, uncore, read on CPUs 0,2")

    def test_another_model(self):
        info = self.pmtop_json("info", "--machine", "skylake", "--model", "z15")
        self.assertEqual((info["cpu"]["name"], info["host_cpu"]["arch"]), ("IBM z15", "x86_64"))
        text = self.pmtop("info", "--machine", "skylake", "--model", "z15").stdout
        self.assertRegex(text, r"basic +6 counters")


class Descriptions(Described):
    def test_version_1_sample(self):
        info = self.pmtop_json("info", "--machine", FIXTURES / "version1" / "machine.json")
        self.assertEqual((info["cpu"]["id"], info["online"], info["present"], info["virtual"]),
                         ("GenuineIntel-6-9E-9", "0-1", "0-2", True))
        self.assertFalse(info["x86"]["architectural_events"][2]["available"])

    def test_only_the_architecture_is_required(self):
        for arch in ("x86_64", "aarch64", "s390x", "alpha", "ppc64le", "vax"):
            info = self.info({"arch": arch})
            self.assertEqual((info["cpu"]["arch"], info["pmus"]), (arch, []))
            self.assertEqual(("x86" in info, "s390" in info), (arch == "x86_64", arch == "s390x"))

    def test_every_example_has_a_core_pmu(self):
        names = [path.stem for path in (ROOT / "config" / "machines").iterdir()]
        self.assertIn("z15", names)
        for name in names:
            self.assertIsNone(self.pmtop_json("info", "--machine", name)["no_pmu_reason"])
        self.assertIn("z15", self.pmtop("info", "--machine", "z51", status=2).stderr)

    def test_as_people_save_them(self):
        clean = self.info(s390())
        text = json.dumps(s390(), indent=1).replace('"arch"', '"Arch"').replace("\\n", "\\r\\n")
        for encoding in ("utf-8-sig", "utf-8"):
            path = self.write("saved.json", text.replace("\n", "\r\n").encode(encoding))
            self.assertEqual(self.pmtop_json("info", "--machine", path), clean)

    def test_a_malformed_one_gets_its_place_and_cause(self):
        for rest, cause in [
                ('"files": []', '"files" must be an object'),
                ('"files": {"online": "0"}', "full path"),
                ('"files": {"/a": null}', "must be a string"),
                ('"files": {"/a": "", "/a/b": ""}', "also given as a file"),
                ('"files": {"/a/b": "", "/a": ""}', "also a folder"),
                ('"files": {"%s": ""}' % ("/a" * 17), "at most"),
                ('"files": {"/sys/devices/system/cpu/online": "0-4000000000"}', "online"),
                ('"files": {"%s/cpu/type": "four"}' % PMUS, "must be a number"),
                ('"files": {"%s/power/cpumask": "all"}' % PMUS, "cpumask"),
                ('"cpuid": {"ten": [0, 0, 0, 0]}', "LEAF.SUBLEAF"),
                ('"cpuid": {"0xa": [0, 0, 0]}', "four numbers"),
                ('"cpuid": {"0xa": [0, "0x100000000", 0, 0]}', "EBX"),
                ('"cpuid": {"0xa": [0, 0, 0, 0], "10.0": [0, 0, 0, 0]}', "twice"),
                ('"files": {', "not valid JSON")]:
            path = self.write("bad.json", '{"arch": "x86_64",\n' + rest + "}")
            message = self.pmtop("info", "--machine", path, status=1).stderr
            place = ":2:" if "JSON" in cause else f': .*{rest.split(":")[0]}'
            self.assertRegex(message, "bad.json" + place)
            self.assertIn(cause, message)

    def test_what_is_no_description(self):
        for text, cause in [("{}", '"arch"'), ("[]", "object"), ('{"version": 2}', "version 2")]:
            path = self.write("bad.json", text)
            self.assertIn(cause, self.pmtop("info", "--machine", path, status=1).stderr)
        self.assertIn("limit", self.pmtop("info", "--machine", "/dev/zero", status=1).stderr)

    def test_outside_text_stays_text(self):
        machine = s390(machine_type="\x1b[2J")
        machine["description"] = "\x1b]0;title\x07"
        machine["files"][f"{PMUS}/\x1b[31m/type"] = "9"
        for command in ("info", "cpumf"):
            result = self.pmtop(command, "--machine", self.describe(machine))
            self.assertNotIn("\x1b", result.stdout)


class Live(TestCase):
    def test_agrees_with_the_system(self):
        info = self.pmtop_json("info")
        with open("/sys/devices/system/cpu/online") as online:
            self.assertEqual(info["online"], online.read().strip())
        self.assertEqual(info["cpu"]["arch"], os.uname().machine)
        self.assertEqual({pmu["name"] for pmu in info["pmus"]}, set(os.listdir(PMUS)))

    def test_an_ordinary_user_is_told_what_to_do(self):
        self.require_counting("user", unprivileged=True)
        permission = self.pmtop_json("info", unprivileged=True)["permission"]
        self.assertTrue(permission["own_tasks"])
        if permission["cpu_wide"]:
            self.skipTest("every user may count every CPU here")
        text = self.pmtop("info", unprivileged=True).stdout
        self.assertIn(f"perf_event_paranoid is {permission['paranoid']}", text)
        self.assertIn("sudo sysctl kernel.perf_event_paranoid=0", text)

    def test_an_unmounted_tracefs_is_named(self):
        self.assertIn("mount -t tracefs", self.pmtop("info", tracefs=False).stdout)

    def test_a_tracefs_that_is_for_root_is_named(self):
        options = {"tracefs": True, "unprivileged": True}
        if self.command(["ls", "/sys/kernel/tracing"], status=None, **options).returncode == 0:
            self.skipTest("every user may enter tracefs here")
        self.assertEqual(self.pmtop_json("info", **options)["permission"]["tracefs"], "forbidden")
        self.assertIn("tracepoints are left out", self.pmtop("capture", **options).stderr)

    def test_takes_no_words(self):
        self.assertIn("'extra'", self.pmtop("info", "extra", status=2).stderr)


class Capture(Described):
    def check_agreement(self, **options):
        self.require_counting("cpus")
        self.pmtop("capture", "-o", "here.json", **options)
        live = self.pmtop_json("info", **options)
        captured = self.pmtop_json("info", "--machine", "here.json")
        for info in (live, captured):
            del info["catalogs"], info["catalog_hint"]  # libpfm4 serves only the live machine
        self.assertEqual(captured, live)

        def states(entries):
            return {(e["name"], e["pmu"]): e["state"] for e in entries if e["source"] != "libpfm4"}
        self.assertEqual(states(self.pmtop_json("list", "--machine", "here.json")),
                         states(self.pmtop_json("list", **options)))

    def test_agrees_with_the_live_machine(self):
        self.check_agreement()

    def test_agrees_with_tracepoints_too(self):
        self.check_agreement(tracefs=True)

    def test_the_examples_survive_it(self):
        for path in (ROOT / "config" / "machines").iterdir():
            self.pmtop("capture", "--machine", path.stem, "-o", "copy.json")
            for command in ("info", "list"):
                self.assertEqual(self.pmtop_json(command, "--machine", "copy.json"),
                                 self.pmtop_json(command, "--machine", path.stem))

    def test_leaves_out_names_and_serial_numbers(self):
        machine = s390()
        machine["files"]["/proc/sysinfo"] += ("Sequence Code: SECRET\nLPAR Name: SECRET\n"
                                              "VM00 Name: SECRET\nVM00 Control Program: z/VM\n")
        machine["files"]["/proc/service_levels"] += "zfcp: 0.0.SECRET microcode level 1\n"
        machine["files"]["/proc/sys/kernel/hostname"] = "SECRET"
        text = self.pmtop("capture", "--machine", self.describe(machine)).stdout
        self.assertNotIn("SECRET", text)
        self.assertEqual(self.info(json.loads(text)), self.info(machine))

    def test_never_overwrites_a_newer_version(self):
        path = self.write("new.json", '{"version": 2}')
        self.assertIn("version 2", self.pmtop("capture", "-o", path, status=1).stderr)
        self.assertEqual(path.read_text(), '{"version": 2}')
