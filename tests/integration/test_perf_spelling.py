"""perf reads each `perf` spelling as pmtop encodes it. SYSFS_PATH shows it the example's PMUs."""

import json
import random
import re

from support import ROOT, TestCase

SAMPLE_SIZE = 25
RAW_SPECS = {
    "skylake": ("cycles:u", "LLC-misses:k", "cs", "r1a8:uk", "cpu/config=0x10000ff3c/", "tsc",
                "cpu/event=0xb7,umask=1,offcore_rsp=0x10001/", "cpu/event=0xc6,frontend=0x11/u"),
    "zen5": ("cpu/event=0x1a0,umask=0x1e,cmask=3,inv/", "l3_lookup_state.l3_miss", "energy-pkg"),
}


class PerfSpelling(TestCase):
    def write_sysfs(self, machine):
        description = json.loads((ROOT / "config/machines" / f"{machine}.json").read_text())
        for path, text in description["files"].items():
            self.write(f"{machine}{path}", text)
        return f"{self.tmp}/{machine}/sys"

    def perf_encoding(self, sysfs, spelling):
        result = self.command(["perf", "stat", "-vv", "-e", spelling, "true"],
                              env={"SYSFS_PATH": sysfs}, status=None)
        self.assertIn("perf_event_attr:", result.stderr, spelling)
        attribute = result.stderr.split("perf_event_attr:")[1].split("----")[0]
        fields = dict(re.findall(r"(\w+)(?: })? +(0x[0-9a-f]+|\d+)\b", attribute))
        return [int(fields.get(key, "0"), 0) for key in ("type", "config", "config1")]

    def test_perf_encodes_alike(self):
        self.require_program("perf")
        for machine, specs in RAW_SPECS.items():
            sysfs = self.write_sysfs(machine)
            names = [entry["name"] for entry in self.pmtop_json(
                "list", "--machine", machine, "--available", "--source", "builtin")
                if entry["kind"] == "event"]
            chosen = random.Random(1).sample(names, SAMPLE_SIZE)
            for entry in self.pmtop_json("describe", "--machine", machine, *specs, *chosen):
                with self.subTest(spelling=entry["perf"]):
                    self.assertEqual(self.perf_encoding(sysfs, entry["perf"]),
                                     [entry["type"], int(entry["config"], 16),
                                      int(entry["config1"], 16)])
