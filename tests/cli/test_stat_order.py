"""--sort, --top and the formats for people."""

import random
import re
import resource

from support import TestCase, jsonl_rows
from support.fake import on_fake

BY_CPU = """\
1.0,CPU0,10,,cycles,1000,100.00,,
1.0,CPU1,<not counted>,,cycles,0,0.00,,
1.0,CPU2,3000000,,cycles,450,45.00,,
1.0,CPU0,7,,faults,1000,100.00,,
1.0,CPU1,9,,faults,1000,100.00,,
1.0,CPU2,0,,faults,1000,100.00,,
"""


class Logged(TestCase):
    def replay(self, log, *options, status=0):
        self.write("log", log)
        return self.pmtop("replay", "log", *options, status=status)

    def order(self, log, *options):
        rows = jsonl_rows(self.replay(log, "--format=jsonl", *options).stdout)
        return [f"{row['scope']} {row['name']}" for row in rows]


class Order(Logged):
    def test_scopes_go_by_the_first_event_and_the_unknown_last(self):
        self.assertEqual(self.order(BY_CPU, "-A", "--top", 9),
                         [f"cpu{cpu} {name}" for cpu in (2, 0, 1) for name in ("cycles", "faults")])

    def test_scopes_go_by_the_named_event(self):
        self.assertEqual(self.order(BY_CPU, "-A", "--sort", "faults", "--top", 1),
                         ["cpu1 cycles", "cpu1 faults"])

    def test_one_scope_orders_its_events(self):
        log = "1,,a,1,100.00,,\n<not counted>,,b,0,0.00,,\n5,,c,1,100.00,,\n1,,d,1,100.00,,\n"
        self.assertEqual(self.order(log, "--sort", "a"), ["all c", "all a", "all d", "all b"])
        self.assertEqual(self.order(log, "--top", 1), ["all c"])

    def test_each_interval_is_ordered_anew_and_ties_keep_their_order(self):
        draw = random.Random(18)
        counts = [[draw.randrange(50) for _ in range(200)] for _ in range(3)]
        log = "".join(f"{time + 1}.0,CPU{cpu},{count},,cs,1000,100.00,,\n"
                      for time, each in enumerate(counts) for cpu, count in enumerate(each))
        wanted = [f"cpu{cpu} cs" for each in counts
                  for cpu, _ in sorted(enumerate(each), key=lambda pair: -pair[1])[:120]]
        self.assertEqual(self.order(log, "-A", "--top", 120), wanted)

    def test_the_hot_cpu_of_a_hybrid_machine_comes_first(self):
        rows = self.stat("-A", "-n1", "-I50", "-e", "cycles", "--top", 1,
                         **on_fake(self, machine="alderlake", varied=True, hot_cpu=9))
        self.assertEqual([row["scope"] for row in rows], ["cpu9"])

    def test_wrong_values_are_refused_before_the_command_runs(self):
        self.assertIn("--sort fault names nothing",
                      self.replay(BY_CPU, "--sort", "fault", status=2).stderr)
        for option, said in (("--sort=cs", "--sort cs names nothing"), ("--top=0", "1 or more")):
            result = self.pmtop("stat", "-e", "faults", option, "touch", "ran", status=2)
            self.assertIn(said, result.stderr)
        self.assertFalse((self.tmp / "ran").exists())


class Wide(Logged):
    def test_cells_carry_state_and_coverage(self):
        self.assertEqual(self.replay(BY_CPU, "-A", "--format=wide").stdout, """\
 time  scope         cycles   faults
1.000  cpu0              10        7
1.000  cpu1     not counted        9
1.000  cpu2   ~3.00 M (45%)        0
""")

    def test_a_partial_sum_says_so(self):
        self.assertRegex(self.replay(BY_CPU, "--format=wide").stdout, r"all +3.00 M \(partial")

    def test_a_mean_has_its_spread(self):
        self.require_counting("user")
        text = self.pmtop("stat", "-r3", "-e", "faults", "--format=wide", "true").stdout
        self.assertRegex(text, r"all +[\d.]+ \+-\d+\.\d%\n")

    def test_the_heading_returns(self):
        log = "".join(f"{time}.0,5,,cs,1000,100.00,,\n" for time in range(10, 55))
        blocks = self.replay(log, "--format=wide").stdout.split("\n\n")
        self.assertEqual([len(block.splitlines()) for block in blocks], [21, 21, 6])
        self.assertEqual({block.split()[2] for block in blocks}, {"cs"})

    def test_the_heading_follows_the_top_events(self):
        log = "".join(f"{time}.0,{count},,{name},1000,100.00,,\n"
                      for time, name, count in ((1, "a", 1), (1, "b", 2), (2, "a", 4), (2, "b", 3)))
        words = self.replay(log, "--format=wide", "--top=1").stdout.split()
        self.assertEqual(words, "time scope b 1.000 all 2 time scope a 2.000 all 4".split())

    def test_a_socket_has_a_line_beside_its_cpus(self):
        text = self.pmtop("stat", "-A", "-n1", "-I20", "-e", "ipc,package_power", "--format=wide",
                          **on_fake(self, machine="skylake", cpus=2)).stdout
        self.assertRegex(text, r"cpu1 +1.[45]\d +-\n.* socket0 +- +\S+\n$")

    def test_a_tiny_number_reads_as_in_the_monitor(self):
        text = self.replay(BY_CPU, "-M", "tiny=1 / 5000", "--format=wide").stdout
        self.assertIn(" <0.001", text)

    def test_long_names_are_broken_and_none_is_lost(self):
        text = self.pmtop("stat", "-s", "system", "--per-socket", "-n1", "-I20", "--format=wide",
                          **on_fake(self, machine="sapphirerapids")).stdout
        *heading, first, _ = text.splitlines()
        self.assertLess(len(first), 160)
        self.assertIn("memory_bandwidthGB/s", [
            "".join(re.search(r"\S*$", line.ljust(end)[:end])[0] for line in heading)
            for end in (cell.end() for cell in re.finditer(r"\S+", first))])


class Summary(TestCase):
    def test_a_commands_table_ends_in_its_times(self):
        self.require_counting("user")
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        text = self.pmtop("stat", "-e", "task-clock", "--record=r", "--",
                          *self.workload("spin", 400_000_000)).stdout
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        msec, cpus = re.search(r"([\d,.]+) msec +([\d.]+) CPUs  task-clock", text).groups()
        clock = float(msec.replace(",", "")) / 1000
        times = {what: float(number) for number, what in re.findall(r"(\S+) seconds (\w+)", text)}
        self.assertAlmostEqual(float(cpus), clock / times["elapsed"], delta=0.002)
        self.assertAlmostEqual(times["user"] + times["system"], clock, delta=0.03 + clock / 3)
        self.assertGreater(times["user"], times["system"])
        self.assertLessEqual(times["user"], round(after.ru_utime - before.ru_utime, 6))
        self.assertTrue(text.startswith(self.pmtop("replay", "r", "--format=table").stdout))

    def test_only_the_elapsed_time_is_that_of_whole_cpus(self):
        text = self.pmtop("stat", "-a", "-e", "cs", "true", **on_fake(self)).stdout
        self.assertEqual(re.findall(r"seconds (\w+)", text), ["elapsed"])
