"""Sources of events with a fault in them, or without their usual index."""

from support.catalogs import OPROFILE_MASKS, CatalogCase, oprofile_tree

MASK = "name:odd type:exclusive default:0x1\n"
MASK_FAULTS = {
    "name:odd type:exclusive\n": "needs name:, type: and default:",
    "name:odd type:other default:0x1\n": "mandatory, exclusive or bitmask",
    MASK + "\t0xZ text\n": "not a number in hex",
    MASK + "\t0x1 extra:loud one text\n": "none of edge, inv, any",
    MASK + "\t0x1 text\n" * 65: "at most 64 entries",
}


class OddSources(CatalogCase):
    def test_a_broken_unit_mask_gets_its_line_and_the_rest_loads(self):
        for fault, cause in MASK_FAULTS.items():
            with self.subTest(cause):
                masks = OPROFILE_MASKS + fault
                tree = self.write_tree("t", {**oprofile_tree(), "i386/skylake/unit_masks": masks})
                entries, warnings = self.listed("oprofile", "--model", "skylake", "--catalog", tree)
                self.assertRegex(warnings, f"unit_masks:{masks.count(chr(10))}: .*{cause}")
                self.assertIn("TOY_TICKS", entries)

    def test_tracepoints_of_a_description_without_the_kernels_list(self):
        events = "/sys/kernel/tracing/events"
        machine = self.machine({"arch": "x86_64", "files": {
            "/sys/bus/event_source/devices/tracepoint/type": "2", f"{events}/enable": "0",
            f"{events}/toy/enable": "0", f"{events}/toy/filter": "",
            f"{events}/toy/spin/id": "77"}})
        entries, _ = self.listed("kernel", *machine)
        self.assertEqual([name for name in entries if name.startswith("toy:")], ["toy:spin"])
        self.assertEqual(self.describe("toy:spin", *machine)["config"], "0x4d")
