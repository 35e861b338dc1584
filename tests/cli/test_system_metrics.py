"""Memory, links, power and sleep under one name on every CPU, from known counts."""

from support import TestCase, one_row
from support.fake import on_fake, rates
from support.system import FAMILIES

NAMES = {"memory_bandwidth", "memory_read_bandwidth", "memory_write_bandwidth",
         "socket_link_bandwidth", "remote_memory_share", "core_sleep_share", "package_sleep_share",
         "smi_count"}


class SystemCase(TestCase):
    def count(self, family, *options):
        return self.stat("-n1", "-I100", "-M", ",".join(family.expected), *options,
                         **on_fake(self, machine=family.description, events=family.events))

    def assert_near(self, row, expected):
        self.assertIn(row["state"], ("exact", "estimated"), row)
        self.assertAlmostEqual(row["value"], expected, delta=0.02 * expected, msg=row)


class KnownCounts(SystemCase):
    def test_every_family(self):
        for model, family in FAMILIES.items():
            rows = self.count(family)
            for name, expected in family.expected.items():
                with self.subTest(model=model, metric=name):
                    self.assert_near(one_row(rows, name=name), expected)

    def test_eight_channels_on_four_counters_are_an_estimate(self):
        row = one_row(self.count(FAMILIES["zen3"]), name="memory_bandwidth")
        self.assertEqual((row["state"], row["unit"]), ("estimated", "GB/s"))

    def test_a_socket_has_its_half_of_the_traffic(self):
        family = FAMILIES["sapphirerapids"]
        rows = self.count(family, "--per-socket")
        for socket in ("socket0", "socket1"):
            self.assert_near(one_row(rows, name="memory_bandwidth", scope=socket),
                             family.expected["memory_bandwidth"] / 2)

    def test_sleep_is_the_same_share_in_every_kind_of_row(self):
        for options in (["--per-socket"], ["--per-core"], ["--per-cpu"], ["--per-node"],
                        ["-C", "0"], ["-C", "1-5", "--per-socket"]):
            rows = self.count(FAMILIES["sleep"], *options)
            for name, share in (("core_sleep_share", 60), ("package_sleep_share", 30)):
                with self.subTest(options=options, metric=name):
                    found = [row for row in rows if row["name"] == name]
                    self.assertTrue(found)
                    for row in found:
                        self.assert_near(row, share)

    def test_an_smi_counts_on_each_cpu_that_it_stops(self):
        for model, rule in (("icelakex", rates({4: 1e5}, pmu="msr")),
                            ("zen4", rates({0x2b: 1e5}, pmu="cpu"))):
            rows = self.stat("-n1", "-I100", "-M", "each=smi_count / duration_time",
                             **on_fake(self, machine=FAMILIES[model].description, events=rule))
            self.assert_near(one_row(rows, name="each"), 8 * 1e5)


class Catalog(TestCase):
    def test_every_machine_has_every_name_or_the_reason(self):
        for machine in ("skylake", "alderlake", "sapphirerapids", "zen5", "zen5-server",
                        "neoverse-n2", "z16"):
            entries = [entry for entry in self.pmtop_json("list", "--metrics", "--machine", machine)
                       if entry["name"] in NAMES]
            self.assertEqual({entry["name"] for entry in entries}, NAMES, machine)
            for entry in entries:
                if entry["state"] != "available":
                    self.assertRegex(entry["reason"], "knows no|Intel|the kernel shows no|allow it")

    def test_a_cpu_without_the_counters_says_so(self):
        run = self.pmtop("stat", "-n1", "-I20", "-M", "core_sleep_share,ipc", **on_fake(self))
        self.assertRegex(run.stdout + run.stderr, "core_sleep_share.*Intel CPUs only")

    def test_search_finds_them(self):
        found = self.pmtop_json("list", "memory", "bandwidth", "--machine", "sapphirerapids")
        self.assertEqual(found[0]["name"], "memory_bandwidth")

    def test_the_presets_count_whole_on_the_example_servers(self):
        for machine, lacking in (("sapphirerapids", {"cores_power"}),
                                 ("zen5-server", {"cores_power", "dram_power", "core_sleep_share",
                                                  "package_sleep_share"})):
            for preset in ("system", "bandwidth", "numa", "power"):
                rows = self.stat("-n1", "-I100", "-s", preset, **on_fake(self, machine=machine))
                self.assertLessEqual({row["name"] for row in rows if row["value"] is None}, lacking)
