"""cpu_busy and cpu_steal: each CPU's load from the kernel's own accounts."""

import os
import pathlib

from support import TestCase, csv_rows, one_row
from support.fake import SOFTWARE, on_fake, rates

BUSY, STEAL = 0x20000, 0x20001


def busy_ms(cpu):
    for line in pathlib.Path("/proc/stat").read_text().splitlines():
        name, *steps = line.split()
        if name == f"cpu{cpu}":
            user, nice, system, _idle, _iowait, irq, softirq = map(int, steps[:7])
            return (user + nice + system + irq + softirq) * 1000 / os.sysconf("SC_CLK_TCK")
    raise AssertionError(f"/proc/stat has no cpu{cpu}")


class RealKernel(TestCase):
    def test_a_spinning_cpu_is_busy_for_anybody(self):
        cpu = min(os.sched_getaffinity(0))
        self.start(["taskset", "-c", cpu, "sh", "-c", "while :; do :; done"])
        for unprivileged in (False, True):
            before = busy_ms(cpu)
            rows = self.stat("-a", "-A", "-n1", "-I1000", "-M", "cpu_busy,cpu_steal",
                             "-e", "cpu-busy-time", unprivileged=unprivileged)
            most = busy_ms(cpu) - before
            busy, steal, time = (one_row(rows, name=name, scope=f"cpu{cpu}")
                                 for name in ("cpu_busy", "cpu_steal", "cpu-busy-time"))
            self.assertAlmostEqual(busy["value"] + steal["value"], 100, delta=5)
            self.assertTrue(0 < time["value"] <= most + 1e-6, (time, most))

    def test_an_ordinary_users_recording_replays_the_same(self):
        self.require_counting("user", unprivileged=True)
        showing = ["--format", "csv"]
        live = self.pmtop("stat", "-n2", "-I100", "--record", "r", "-M", "cpu_busy", "-e", "faults",
                          *showing, unprivileged=True)
        self.assertEqual((csv_rows(live.stdout)[0]["name"], csv_rows(live.stdout)[0]["scope"]),
                         ("cpu_busy", "machine"))
        self.assertEqual(self.pmtop("replay", "r", *showing).stdout, live.stdout)

    def test_a_command_is_told_what_to_use(self):
        self.require_counting("user")
        result = self.pmtop("stat", "-M", "cpu_busy", "--", "true", status=None)
        self.assertIn("task-clock", result.stdout + result.stderr)

    def test_a_profile_is_told_what_to_sample(self):
        self.require_counting("cpus")
        result = self.pmtop("profile", "-a", "-e", "cpu_busy", "--duration", 1, status=1)
        self.assertIn("cpu-clock", result.stderr)


class FakeKernel(TestCase):
    def test_shares_of_each_cpu_and_of_all(self):
        events = rates({BUSY: 6e8, STEAL: 2e8}, type=SOFTWARE, cpu=1)
        fake = on_fake(self, cpus=2, threads=1, events=events)
        asked = ["-a", "-n1", "-I1000", "-M", "cpu_busy,cpu_steal"]
        rows = self.stat(*asked, "-A", **fake) + self.stat(*asked, **fake)
        for scope, busy, steal in (("cpu0", 50, 0), ("cpu1", 60, 20), ("all", 55, 10)):
            for name, wanted in (("cpu_busy", busy), ("cpu_steal", steal)):
                row = one_row(rows, scope=scope, name=name)
                self.assertAlmostEqual(row["value"], wanted, delta=2)
                self.assertEqual(row["state"], "exact")

    def test_a_short_command_is_an_estimate(self):
        row = one_row(self.stat("-a", "-n1", "-I50", "-M", "cpu_busy", **on_fake(self)))
        self.assertEqual(row["state"], "estimated" if row["time"] < 0.9 else "exact")

    def test_an_offline_cpu_has_no_value(self):
        fake = on_fake(self, hotplug=[{"cpu": 2, "online": False, "at_ms": 100}])
        rows = self.stat("-a", "-A", "-n4", "-I100", "-M", "cpu_busy", **fake)
        last = [row for row in rows if row["scope"] == "cpu2"][-1]
        self.assertEqual((last["state"], last["value"]), ("offline", None))

    def test_it_counts_where_nothing_else_may(self):
        rows = self.stat("-a", "-A", "-n1", "-I500", "-M", "cpu_busy", "-e", "cpu-busy-time",
                         **on_fake(self, allow="nothing"))
        self.assertAlmostEqual(one_row(rows, name="cpu_busy", scope="cpu3")["value"], 50, delta=4)

    def test_the_overview_of_stat_keeps_both_clocks(self):
        names = [row["name"] for row in self.stat("-a", "-n1", "-I20", **on_fake(self))]
        self.assertEqual(names[:4], ["cpu_busy", "ipc", "busy_frequency", "effective_frequency"])

    def test_the_overview_of_tasks_leaves_the_machines_load_out(self):
        for arguments, allow in ((["-a", "--per-process"], "all"), ([], "user")):
            rows = self.stat("-n1", "-I20", *arguments, **on_fake(self, allow=allow))
            self.assertEqual(rows[0]["name"], "ipc")


class Thresholds(TestCase):
    def test_a_cpus_own_formula_has_the_common_threshold_and_its_basis(self):
        for machine, name, threshold in (("zen5", "llc_mpki", "> 10"), ("z15", "ipc", "< 0.5"),
                                         ("skylake", "frontend_stall_share", "> 0.5")):
            text = self.pmtop("describe", "--machine", machine, name).stdout
            self.assertRegex(text, rf"Threshold +{name} {threshold}\n")
            self.assertIn("rule of thumb", text)
