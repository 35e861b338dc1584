"""--when, the flight recorder, --from and --to, and the time of day in rows."""

import datetime
import json
import time

from support import TestCase, csv_rows, jsonl_rows
from support.fake import on_fake
from support.recordings import START, recording

CSV = ("--format", "csv")
JSONL = ("--format", "jsonl")


def seconds_of(result):
    return sorted({round(float(row["time"])) for row in csv_rows(result.stdout)})


class Replaying(TestCase):
    def replay(self, counts, *options, **more):
        path = self.write("r", recording(counts))
        return self.pmtop("replay", path, *CSV, *options, env={"TZ": "UTC"}, **more)

    def test_a_formula_chooses_the_intervals_by_the_rows_asked_for(self):
        counts = [(1, 1), (60, 60), (1, 110), (1, 1)]
        self.assertEqual(seconds_of(self.replay(counts, "--when", "page-faults > 100")), [2, 3])
        by_cpu = self.replay(counts, "--when", "page-faults > 100", "-A")
        self.assertEqual([row["value"] for row in csv_rows(by_cpu.stdout)], [1, 110])

    def test_an_unknown_value_never_fires(self):
        counts = [(5, 5), ("not-counted", "not-counted"), (0, 0)]
        self.assertEqual(seconds_of(self.replay(counts, "--when", "page-faults < 100")), [1, 3])
        self.assertEqual(seconds_of(self.replay(counts, "--when", "1 / page-faults < 9")), [1])

    def test_one_that_never_holds_says_so(self):
        result = self.replay([(1, 1)], "--when", "page-faults > 100")
        self.assertEqual(result.stdout, "")
        self.assertIn("holds in no interval", result.stderr)

    def test_from_and_to(self):
        counts = [(1, 1)] * 200
        for options, first, last in (
                (["--from", "190"], 190, 200), (["--to", "2.5"], 1, 2),
                (["--from", "23:59:58", "--to", "00:00:03"], 58, 63),
                (["--from", "23:50", "--to", "00:00:03"], 1, 63),
                (["--from", "00:01", "--to", "00:02"], 120, 180),
                (["--from", "00:02"], 180, 200), (["--from", "23:59"], 1, 200),
                (["--from", "2027-01-01T01:00:10+01:00", "--to", "72"], 70, 72)):
            with self.subTest(options):
                self.assertEqual(seconds_of(self.replay(counts, *options)),
                                 list(range(first, last + 1)))
        self.assertIn("no interval", self.replay(counts, "--from", "500", status=1).stderr)
        self.assertIn("time of day", self.replay(counts, "--to", "noon", status=2).stderr)

    def test_an_end_comes_after_a_start_in_seconds(self):
        text = recording([(1, 1)] * 2).replace(str((START + 2) * 10**9),
                                               str((START + 90000) * 10**9))
        text = text.replace('"time_ns":2000000000', '"time_ns":90000000000000')
        result = self.pmtop("replay", self.write("r", text), *CSV, "--from", "89000", "--to",
                            "01:00", env={"TZ": "UTC"})
        self.assertEqual(seconds_of(result), [90000])

    def test_a_log_has_no_time_of_day(self):
        log = self.write("log", "1.0,5,,cs,1000,100.00,,\n2.0,6,,cs,1000,100.00,,\n")
        self.assertIn("give seconds", self.pmtop("replay", log, *CSV, "--to", "14:00",
                                                 status=2).stderr)
        rows = csv_rows(self.pmtop("replay", log, *CSV, "--from", "2").stdout)
        self.assertEqual([(row["value"], row["timestamp"]) for row in rows], [(6, "")])

    def test_the_time_of_day_follows_a_suspend_and_the_zone(self):
        text = recording([(1, 1)] * 2).replace(str((START + 2) * 10**9),
                                               str((START + 7202) * 10**9))
        rows = csv_rows(self.pmtop("replay", self.write("r", text), *CSV,
                                   env={"TZ": "XXX+3:30"}).stdout)
        self.assertEqual([row["timestamp"] for row in rows],
                         ["2026-12-31T20:29:01.000-03:30", "2026-12-31T22:29:02.000-03:30"])


class Counting(TestCase):
    def test_rows_have_the_time_of_day(self):
        before = time.time()
        row = jsonl_rows(self.pmtop("stat", "-e", "cs", "-I10", "-n1", *JSONL,
                                    **on_fake(self)).stdout)[0]
        stamp = datetime.datetime.fromisoformat(row["timestamp"]).timestamp()
        self.assertTrue(before - 0.001 <= stamp <= time.time(), row)

    def test_names_have_the_units_of_their_rows(self):
        """The fake's CPU is 50% busy. A formula of one's own has the share, and shows it."""
        for formula, holds in (("cpu_busy > 20", True), ("cpu_busy > 80", False),
                               ("share > 0.2 & share < 0.8", True),
                               ("cpu-clock / duration_time > 100", True),
                               ("cpu-clock / duration_time > 10000", False)):
            with self.subTest(formula):
                result = self.pmtop("stat", "-a", "-M", "share=cpu_busy", "-I300", "-n1", *CSV,
                                    "--when", formula, **on_fake(self, cpus=2))
                self.assertEqual(bool(result.stdout), holds)

    def test_a_wrong_trigger_is_refused_before_the_command_runs(self):
        for options, status, said in (
                (["--when", "faults >"], 2, "the trigger"), (["--when", "fualts > 1"], 2, "fualts"),
                (["--when", "1"], 2, "names no event"),
                (["--when", "cpu_busy > 1"], 1, "never hold"),
                (["--around", "3"], 2, "--when"), (["--when", "cs", "--profile"], 2, "--record"),
                (["--when", "cs", "-r", "2"], 2, "-r")):
            with self.subTest(options):
                result = self.pmtop("stat", "-e", "cs", *options, "--", "touch", "ran",
                                    status=status, **on_fake(self, cpus=2))
                self.assertIn(said, result.stderr)
                self.assertFalse((self.tmp / "ran").exists())

    def test_only_the_frames_around_each_burst_reach_the_disk(self):
        self.require_counting()
        burst = " ".join(map(str, self.workload("faults", 20000)))
        live = self.pmtop("stat", "-e", "cs", "-I20", "--when", "page-faults > 300", "--around",
                          "2", "--record", "r", *JSONL, "--", "sh", "-c",
                          f"sleep 1; {burst}; sleep 1; {burst}; sleep 1")
        header, *lines = map(json.loads, (self.tmp / "r").read_text().splitlines())
        self.assertEqual(header["target"]["program"], "sh")
        frames = [line for line in lines if "time_ns" in line]
        self.assertTrue(all("owners" in frame for frame in frames))
        self.assertGreaterEqual(sum(frame.get("firing", False) for frame in frames), 2)

        every = jsonl_rows(self.pmtop("replay", "r", "-e", "page-faults", *JSONL).stdout)
        self.assertGreaterEqual(sum(row["value"] for row in every), 39000)
        held = [index for index, row in enumerate(every) if row["value"] > 300]
        self.assertEqual({near for index in held for near in range(index - 2, index + 3)},
                         set(range(len(every))))
        gaps = sum(b["time_ns"] - b["duration_ns"] != a["time_ns"]
                   for a, b in zip(frames, frames[1:]))
        self.assertGreaterEqual(gaps, 1)
        self.assertEqual(sum("target" in line for line in lines), gaps + 1)
        self.assertEqual(self.pmtop("replay", "r", "--when", "page-faults > 300", *JSONL).stdout,
                         live.stdout)

    def test_tasks_are_named_once_and_replay_as_they_were_printed(self):
        tasks = [{"comm": f"worker{number}", "share": 0.02, "pid": 5000 + number}
                 for number in range(20)]
        options = ("--per-process", *CSV)
        live = self.pmtop("stat", "-a", "-e", "cs,faults", "-I10", "-n130", "--record", "r",
                          *options, **on_fake(self, cpus=1, tasks=tasks))
        self.assertEqual(self.pmtop("replay", "r", *options).stdout, live.stdout)
        spelt = (self.tmp / "r").read_text().count('"worker7","worker7"')
        self.assertIn(spelt, (2, 3))
