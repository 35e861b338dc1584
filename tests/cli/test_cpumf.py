"""s390's facilities through `cpumf` and `info`, on described machines."""

import json
import re

from support import TestCase
from support.described import PMUS, SAMPLING, s390

BITS = {"basic": 0x02, "problem-state": 0x04, "crypto": 0x08, "extended": 0x01,
        "mt-diagnostic": 0x20, "coprocessor-group": 0x8000}
FIRST_COUNTERS = {"basic": 0, "problem-state": 32, "crypto": 64, "extended": 128,
                  "mt-diagnostic": 448}
# Machine type: its name, the facility's version and the size of its extended set.
MACHINES = {"2097": ("z10 EC", "1.1", 18), "2098": ("z10 BC", "1.1", 18),
            "2817": ("z196", "1.2", 24), "2818": ("z114", "1.2", 24),
            "2827": ("zEC12", "1.3", 35), "2828": ("zBC12", "1.3", 35),
            "2964": ("z13", "1.4", 54), "2965": ("z13s", "1.4", 54),
            "3906": ("z14", "3.5", 51), "3907": ("z14 ZR1", "3.5", 51),
            "8561": ("z15", "3.6", 55), "8562": ("z15 T02", "3.6", 55),
            "3931": ("z16", "3.7", 68), "3932": ("z16 A02", "3.7", 68),
            "9175": ("z17", "3.8", 75), "9176": ("z17", "3.8", 75)}


class Facilities(TestCase):
    def run_on(self, machine, *args, **options):
        path = self.write("machine.json", json.dumps(machine))
        return self.pmtop(*args, "--machine", path, **options)

    def info(self, machine):
        return json.loads(self.run_on(machine, "info", "--json").stdout)

    def sizes(self, machine):
        return [entry["counters"] for entry in self.info(machine)["s390"]["counter_sets"]]

    def numbers(self, machine, flag="-c"):
        text = self.run_on(machine, "cpumf", flag).stdout
        return [int(number) for number in re.findall(r"cpum_cf/event=(\d+)/", text)]

    def test_every_combination_of_authorization_bits(self):
        names = ["CPU_CYCLES", "PROBLEM_STATE_CPU_CYCLES", "PRNG_FUNCTIONS", "L1D_RO_EXCL_WRITES",
                 "MT_DIAG_CYCLES_ONE_THR_ACTIVE"]
        for combination in range(64):
            wanted = {name: bool(combination >> i & 1) for i, name in enumerate(BITS)}
            machine = s390(authorization=sum(BITS[name] for name in BITS if wanted[name]))
            sets = self.info(machine)["s390"]["counter_sets"]
            self.assertEqual([(s["name"], s["authorized"]) for s in sets], list(wanted.items()))
            listed = self.numbers(machine)
            entries = json.loads(self.run_on(machine, "describe", "--json", *names).stdout)
            for (name, number), entry in zip(FIRST_COUNTERS.items(), entries):
                self.assertEqual(number in listed, wanted[name])
                self.assertEqual(entry["state"], "available" if wanted[name] else "not-authorized")

    def test_every_machine_type(self):
        for machine_type, (name, version, extended) in MACHINES.items():
            machine = s390(machine_type, version)
            cpu = self.info(machine)["cpu"]
            self.assertEqual(cpu["name"], f"IBM {name}")
            self.assertEqual(cpu["id"], f"IBM,{machine_type},703,T01,{version},002f")
            first, second = map(int, version.split("."))
            sizes = [6, 6 if first == 1 else 2, 20 if second >= 6 else 16, extended,
                     2 if second > 3 else 0, 0]
            self.assertEqual(self.sizes(machine), sizes, name)
            self.assertEqual(len(self.numbers(machine)), sum(sizes), name)

    def test_the_second_version_is_a_whole_number(self):
        for second in range(1, 13):
            machine = s390(version=f"3.{second}")
            info = self.info(machine)["s390"]
            self.assertEqual((info["first_version"], info["second_version"]), (3, second))
            listed = self.numbers(machine)
            self.assertEqual((83 in listed, 264 in listed, 448 in listed),
                             (second >= 6, second >= 6, second > 3), second)
        self.assertIn("version 3.10", self.run_on(s390(version="3.10"), "cpumf").stdout)

    def test_an_unknown_machine_type_has_the_common_sets(self):
        self.assertEqual(self.sizes(s390("1234", "3.9")), [6, 2, 20, 0, 2, 0])
        self.assertIn("1234; not known, so only the common sets have names",
                      self.run_on(s390("1234"), "cpumf", "-i").stdout)

    def test_all_counters_marks_the_unauthorized(self):
        text = self.run_on(s390(authorization=2), "cpumf", "--list-all-counters").stdout
        self.assertRegex(text, r"cpum_cf/event=0/ +CPU_CYCLES\n")
        self.assertRegex(text, r"cpum_cf/event=64/ +PRNG_FUNCTIONS +\(not authorized\)\n")

    def test_names_are_those_that_the_kernel_publishes(self):
        for name in ("DFLT_CCERROR", "DFLT_CCFINISH"):
            machine = s390()
            machine["files"][f"{PMUS}/cpum_cf/events/{name}"] = "event=0x0109\n"
            text = self.run_on(machine, "cpumf", "-c", "-n").stdout
            self.assertIn(f"cpum_cf/{name}/", text)
            self.assertIn("cpum_cf/event=1,name=INSTRUCTIONS/", text)

    def test_each_spelling_means_its_counter(self):
        numbers = self.numbers(s390())
        for flags in ("-c", "-cn"):
            specs = re.findall(r"cpum_cf/\S+/", self.run_on(s390(), "cpumf", flags).stdout)
            entries = json.loads(self.run_on(s390(), "describe", "--json", *specs).stdout)
            self.assertEqual([int(entry["config"], 16) for entry in entries], numbers)

    def test_sampling(self):
        sampling = self.info(s390())["s390"]["sampling"]
        self.assertEqual((sampling["min_hz"], sampling["max_hz"]), (50, 250000))
        self.assertEqual(sampling["basic"]["min_buffer_bytes"], 4096 * 101)
        self.assertEqual(sampling["diagnostic"]["min_buffer_bytes"], 4096 * (600 + 2))
        self.assertEqual(sampling["diagnostic"]["max_buffer_bytes"], 4096 * (49056 + 96))
        text = self.run_on(s390(), "cpumf", "--info", "-s").stdout
        self.assertIn("20000 cycles (250000 Hz)", text)
        self.assertIn("2.4 MiB to 192.0 MiB", text)
        self.assertRegex(text, r"cpum_sf/event=0xbd000/ +SF_CYCLES_BASIC_DIAG\n")

    def test_only_the_diagnostic_mode(self):
        machine = s390(sampling=re.sub(r".*mode=basic.*\n", "", SAMPLING))
        text = self.run_on(machine, "cpumf", "-i", "-s").stdout
        self.assertRegex(text, r"basic mode +not authorized")
        self.assertRegex(text, r"SF_CYCLES_BASIC +\(not authorized\)")
        self.assertIn("173-byte samples", text)

    def test_a_missing_facility_is_named(self):
        guest = s390(version=None, sampling="")
        guest["files"]["/proc/sysinfo"] += "VM00 Control Program: z/VM    7.3.0\n"
        for machine, flag, cause in [(guest, "-i", "LPAR"),
                                     (s390(version=None), "-c", "no counter facility"),
                                     (s390(sampling=""), "-s", "no sampling facility"),
                                     ({"arch": "x86_64"}, "-C", "only on s390")]:
            self.assertIn(cause, self.run_on(machine, "cpumf", flag, status=1).stderr)
        self.assertIn("LPAR", self.info(guest)["no_pmu_reason"])

    def test_perf_takes_the_spellings(self):
        """perf is shown a cpum_cf whose type is that of software events."""
        self.require_program("perf")
        self.require_counting("kernel")
        for path, text in {**s390()["files"], f"{PMUS}/cpum_cf/type": "1\n"}.items():
            self.write(path.lstrip("/"), text)
        for flags in ("-c", "-cn"):
            specs = re.findall(r"cpum_cf/\S+/", self.run_on(s390(), "cpumf", flags).stdout)
            result = self.command(["perf", "stat", "-x;", "-e", ",".join(specs), "true"],
                                  env={"SYSFS_PATH": str(self.tmp / "sys")})
            self.assertEqual(sum(";" in line for line in result.stderr.splitlines()), len(specs))
