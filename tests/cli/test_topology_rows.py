"""Rows by die, cluster, cache and uncore instance, and the machine's counts beside a task."""

import re

from support import TestCase, csv_rows, one_row, real_machines
from support.fake import on_fake, rates

CPUS = "/sys/devices/system/cpu"
READS, WRITES = 0xcf05, 0xf005
SWITCHES = 2000  # a second on each CPU


class Sharing(TestCase):
    """The Zen 5 server has 32 CPUs in two sockets, and eight to a cache."""

    def server(self, **script):
        return on_fake(self, machine="zen5-server", **script)

    def switches(self, *options, **script):
        """In units of one CPU's."""
        rows = self.stat("-n1", "-I100", "-e", "cs", *options, **self.server(**script))
        return {row["scope"]: round(row["rate"] / SWITCHES) for row in rows}

    def test_one_hot_cache_shows(self):
        events = [{"type": 1, "config": 3, "cpu": 21, "rate": 11 * SWITCHES}]
        self.assertEqual(self.switches("--per-cache", events=events),
                         {"cache0": 8, "cache1": 18, "cache2": 8, "cache3": 8})

    def test_dies(self):
        files = {f"{CPUS}/cpu{cpu}/topology/die_id": "1\n" for cpu in (0, 16)}
        self.assertEqual(self.switches("--per-die", files=files),
                         {"socket0-die0": 14, "socket0-die1": 2, "socket1-die0": 16})

    def test_clusters(self):
        files = {f"{CPUS}/cpu{cpu}/topology/cluster_id": f"{cpu % 16 // 8 * 8}\n"
                 for cpu in range(32)}
        self.assertEqual(self.switches("--per-cluster", files=files),
                         {"cluster0": 16, "cluster8": 16})

    def test_a_machine_that_does_not_tell_its_caches_is_refused(self):
        files = {path: None for path in real_machines.example("zen5-server")["files"]
                 if "/cache/" in path}
        run = self.pmtop("stat", "-n1", "-e", "cs", "--per-cache", status=1,
                         **self.server(files=files))
        self.assertRegex(run.stderr, "does not tell which CPUs share.*--per-socket")

    def test_a_memory_controller_keeps_the_row_of_its_socket(self):
        rows = self.stat("-n1", "-I50", "-M", "memory_bandwidth", "--per-cache", **self.server())
        self.assertEqual([row["scope"] for row in rows], ["socket0", "socket1"])

    def test_perfs_layout_and_prometheus(self):
        options = "stat", "-n1", "-I50", "-e", "cs", "--per-cache"
        self.assertRegex(self.pmtop(*options, "-x,", **self.server()).stdout, ",S1-D0-L3-ID3,8,")
        self.assertIn('{event="cs",cache="3",socket="1"}',
                      self.pmtop(*options, "--format", "prometheus", **self.server()).stdout)

    def test_a_recording_can_be_split_by_cache_later(self):
        self.stat("-n1", "-I100", "-e", "cs", "-A", "--record", "r.pmtop", **self.server())
        rows = csv_rows(self.pmtop("replay", "r.pmtop", "--per-cache", "--format", "csv").stdout)
        self.assertEqual([(row["scope"], round(float(row["rate"]) / SWITCHES)) for row in rows],
                         [(f"cache{number}", 8) for number in range(4)])


class Instances(TestCase):
    def server(self):
        events = [rule for channel in range(8) for rule in rates(
            {READS: 1e8 if channel == 3 else 1e7, WRITES: 0}, pmu=f"uncore_imc_{channel}")]
        return on_fake(self, machine="sapphirerapids", events=events)

    def printed(self, *options):
        return self.pmtop("stat", "-n1", "-I100", "-M", "memory_bandwidth", "--no-merge", *options,
                          **self.server()).stdout

    def test_each_channel_of_each_socket_has_a_row(self):
        rows = self.stat("-n1", "-I100", "-M", "memory_bandwidth,ipc", "--no-merge",
                         "--per-socket", **self.server())
        self.assertEqual(len(rows), 2 * (8 + 1))
        for channel, wanted in ((3, 6.4), (4, 0.64)):
            row = one_row(rows, scope="socket1", pmu=f"uncore_imc_{channel}")
            self.assertAlmostEqual(row["value"] / wanted, 1, delta=0.03)

    def test_every_format_names_every_instance(self):
        for options in (["--format", "table"], ["--format", "wide"], ["--format", "csv"],
                        ["--format", "prometheus"], ["-x,"], ["-j"]):
            with self.subTest(options=options):
                self.assertEqual(set(re.findall(r"imc_(\d)", self.printed(*options))),
                                 set("01234567"))

    def test_a_recording_keeps_them(self):
        live = self.printed("--format", "csv", "--record", "r.pmtop")
        self.assertEqual(self.pmtop("replay", "r.pmtop", "--format", "csv").stdout, live)

    def test_beside_a_command_they_count_for_the_machine_and_say_so(self):
        options = "-M", "memory_bandwidth,ipc", "--", "sleep", "0.2"
        rows = self.stat(*options, **self.server())
        self.assertEqual([row["scope"] for row in rows], ["machine", "all"])
        self.assertAlmostEqual(rows[0]["value"] / (2 * 64 * 17e7 / 1e9), 1, delta=0.05)
        self.assertRegex(self.pmtop("stat", *options[:1], "memory_bandwidth", *options[2:],
                                    **self.server()).stdout, r"memory_bandwidth  \(whole machine\)")
        self.assertIn('{metric="memory_bandwidth",scope="machine"}',
                      self.pmtop("stat", "--format", "prometheus", *options,
                                 **self.server()).stdout)
