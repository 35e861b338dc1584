"""duration_time, user_time and system_time, against what the counted program says of itself."""

import os
import subprocess
import sys

from support import TestCase, jsonl_rows

TIMES = "-eduration_time,user_time,system_time"
BURN = """
import resource, time
while time.process_time() < 0.15: pass
used = resource.getrusage(resource.RUSAGE_SELF)
open("used", "w").write(f"{used.ru_utime + used.ru_stime}")
import os; os._exit(0)
"""


def values(rows):
    return {row["name"]: row["value"] for row in rows}


class TimeEvents(TestCase):
    def test_a_command_with_its_children_in_formulas_and_replayed(self):
        rows = self.stat(TIMES, "-Mcpu=user_time + system_time", "--record=r", "--",
                         "sh", "-c", '"$0" -c "$1"; sleep 0.1', sys.executable, BURN)
        got = values(rows)
        used = float((self.tmp / "used").read_text())
        self.assertEqual([(row["unit"], row["state"]) for row in rows[:3]], [("ns", "exact")] * 3)
        self.assertAlmostEqual((got["user_time"] + got["system_time"]) / 1e9, used + 0.03,
                               delta=0.03)
        self.assertAlmostEqual(got["cpu"], (got["user_time"] + got["system_time"]) / 1e9, places=5)
        self.assertGreater(got["duration_time"], 0.25e9)
        self.assertAlmostEqual(got["duration_time"] / 1e9, rows[0]["time"], places=5)
        self.assertEqual(jsonl_rows(self.pmtop("replay", "r", "--format=jsonl").stdout), rows)
        again = self.pmtop("replay", "r", "--format=jsonl", "-Mx=user_time").stdout
        self.assertAlmostEqual(values(jsonl_rows(again))["x"], got["user_time"] / 1e9, places=5)

    def test_a_process_has_only_what_it_used_meanwhile(self):
        code = "import time\nwhile time.process_time() < 0.1: pass\nprint(flush=True); input()"
        with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE) as idle:
            idle.stdout.readline()
            got = values(self.stat(TIMES, "-p", str(idle.pid), "-n1", "-I50"))
            idle.communicate(b"\n")
        self.assertLessEqual(got["user_time"] + got["system_time"], 20e6)

    def test_cpus_have_their_own_and_one_duration(self):
        self.require_counting()
        rows = self.stat(TIMES, "-a", "-A", "-n1", "-I50")
        names = [row["name"] for row in rows]
        self.assertEqual(names.count("duration_time"), 1)
        self.assertGreaterEqual(names.count("user_time"), len(os.sched_getaffinity(0)))
        for row in rows[1:]:
            self.assertLessEqual(row["value"] or 0, rows[0]["value"] + 50e6)

    def test_a_command_has_none_by_cpu(self):
        said = self.pmtop("stat", "-A", "-euser_time", "true", status=1).stderr
        self.assertIn("use task-clock", said)
