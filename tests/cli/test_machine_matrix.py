"""The default set and the presets on each common machine, with the watchdog on and off."""

from support import ROOT, TestCase, jsonl_rows, real_machines
from support.fake import on_fake

PRESETS = sorted(path.stem for path in (ROOT / "config/sets").glob("*.json"))
TASKS = [{"comm": "worker", "share": 0.5}]


class Matrix(TestCase):
    def on_each(self, check, *options):
        """check(result, rows) for one interval of stat with those options."""
        for name, watchdog, machine in real_machines.every():
            with self.subTest(machine=name, watchdog=watchdog, options=options):
                result = self.pmtop("stat", "--format", "jsonl", "-a", "-n1", "-I10", *options,
                                    status=None, **on_fake(self, machine=machine, tasks=TASKS))
                check(result, jsonl_rows(result.stdout))

    def test_the_default_set_is_exact(self):
        def check(result, rows):
            self.assertIn("ipc", {row["name"] for row in rows})
            # cpu_busy takes no counter, and the kernel keeps it in steps as long as this interval.
            self.assertEqual([row["name"] for row in rows if row["state"] != "exact"], ["cpu_busy"])
        self.on_each(check)

    def test_attribution_leaves_nothing_of_the_default_set_out(self):
        def check(result, rows):
            self.assertEqual(result.stderr, "")
            own = [row for row in rows if row["comm"] == "worker"]
            self.assertEqual({(row["name"], row["pmu"]) for row in own},
                             {(row["name"], row["pmu"]) for row in rows})
            self.assertIn("ipc", {row["name"] for row in own})
            self.assertEqual([row for row in own if row["state"] != "exact"], [])
        self.on_each(check, "--per-process")

    def test_every_preset_counts_or_says_why_not(self):
        def check(result, rows):
            self.assertEqual(result.returncode == 0, bool(rows), result.stderr)
            self.assertTrue(rows or result.stderr)
            for row in rows:
                self.assertNotEqual(row["state"], "not-counted", row)
                if row["state"] not in ("exact", "estimated"):
                    self.assertIn(row["name"], result.stderr)
        for preset in PRESETS:
            self.on_each(check, "-s", preset)
