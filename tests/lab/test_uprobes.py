"""A uprobe changes the whole machine's tracefs, so it is placed only in a guest."""

import unittest

from support import jsonl_rows, one_row
from support.guest import Guest

# A probe on the first instruction of the program. The ELF header holds that address at byte 24,
# and the first program header a place in the file at byte 72, with its address at byte 80.
PLACE = """mount -t tracefs nodev /sys/kernel/tracing; file=$(which faults)
word() { od -An -tu8 -j$1 -N8 $file; }
offset=$(($(word 24) - $(word 80) + $(word 72)))
echo "p:toy/start $file:$offset" >/sys/kernel/tracing/uprobe_events"""
THRICE = "sh -c 'faults 1; faults 1; faults 1'"


class Uprobes(unittest.TestCase):
    def test_they_count_in_user_mode_as_in_perf(self):
        results = Guest(smp=1, perf=True).run({
            "place": PLACE,
            "ours": f"pmtop stat --format jsonl -e toy:start:u,toy:start:k -- {THRICE}",
            "perf": f"perf stat -x, -e toy:start:u {THRICE}",
        })
        self.assertEqual(results["place"].returncode, 0, results["place"])
        self.assertRegex(results["perf"].stderr, r"(?m)^3,,toy:start")
        rows = jsonl_rows(results["ours"].stdout)
        self.assertEqual(one_row(rows, name="toy:start:u")["value"], 3)
        self.assertEqual(one_row(rows, name="toy:start:k")["state"], "unsupported")
