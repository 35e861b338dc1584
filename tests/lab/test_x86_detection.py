"""The real program reads CPUID on emulated x86 models, and picks their tables."""

import json
import platform

from support import TestCase

# QEMU's model, perf's id without the stepping, and an event of that model's own table.
MODELS = (
    ("Skylake-Client", "GenuineIntel-6-5E", "L2_RQSTS.MISS", "0x3f24"),
    ("Skylake-Client,model=158", "GenuineIntel-6-9E", "L2_RQSTS.MISS", "0x3f24"),
    ("Denverton", "GenuineIntel-6-5F", "UOPS_RETIRED.MS", "0x1c2"),
    ("Denverton,model=122", "GenuineIntel-6-7A", "DTLB_LOAD_MISSES.WALK_COMPLETED_4K", "0x208"),
    ("Denverton,model=55", "GenuineIntel-6-37", "REHABQ.LD_SPLITS", "0x803"),
    ("EPYC", "AuthenticAMD-23-1", "ex_ret_instr", "0xc0"),
    ("phenom", "AuthenticAMD-16-2", "RETIRED_INSTRUCTIONS", "0xc0"),
)


class Detection(TestCase):
    def emulated(self, model, *arguments):
        return json.loads(self.command(["qemu-x86_64", "-cpu", f"{model},check=off", self.program(),
                                        *arguments, "--json"]).stdout)

    def test_each_model_gets_its_id_and_its_events(self):
        self.require_program("qemu-x86_64")
        if platform.machine() != "x86_64":
            self.skipTest("pmtop is not built for x86-64 here")
        for model, cpu_id, event, config in MODELS:
            with self.subTest(model):
                info = self.emulated(model, "info")
                self.assertEqual(info["cpu"]["id"].rpartition("-")[0], cpu_id)
                # The emulator's leaf 0xA is all zeros, which must not read as "all there".
                self.assertFalse(any(entry["available"]
                                     for entry in info["x86"]["architectural_events"]))
                entry = self.emulated(model, "describe", event)[0]
                self.assertEqual(entry["config"], config)
                self.assertNotEqual(entry["state"], "other-cpu")
                self.assertTrue(self.emulated(model, "list", "--source", "builtin"))
