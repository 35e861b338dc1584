"""pmtop compare, and stat -r."""

import shlex
import signal
import subprocess

from support import TestCase, csv_rows, jsonl_rows, one_row, wait_until
from support.family import FamilyCase
from support.fake import RAW, on_fake
from support.sweep import SweepCase

COLUMNS = "command name unit state runs median mean min max ratio low high verdict".split()


def shell(script):
    return shlex.join(["sh", "-c", script])


class CompareCase(TestCase):
    def setUp(self):
        super().setUp()
        self.require_counting("user")

    def faults(self, count):
        return shlex.join(map(str, self.workload("faults", count)))

    def compare(self, *args, **how):
        result = self.pmtop("compare", "-r6", "--format", "jsonl", *args, **how)
        self.said = result.stderr
        return jsonl_rows(result.stdout)

    def lines(self, name):
        path = self.tmp / name
        return path.read_text().split() if path.exists() else []


class Changes(CompareCase):
    def test_a_rise_in_faults_reads_as_that_and_passes_a_limit(self):
        old, new = self.faults(5000), self.faults(6000)
        rows = self.compare("-e", "faults", "--limit", "faults=+5%", old, new, status=3)
        self.assertEqual([list(row)[:len(COLUMNS)] for row in rows], [COLUMNS] * 2)
        self.assertEqual([(row["command"], row["verdict"], row["runs"], row["state"])
                          for row in rows],
                         [(old, "baseline", 6, "exact"), (new, "higher", 6, "exact")])
        self.assertAlmostEqual(rows[1]["median"] - rows[0]["median"], 1000, delta=20)
        self.assertTrue(1.18 < rows[1]["low"] <= rows[1]["ratio"] <= rows[1]["high"] < 1.21, rows)
        self.assertIn("past --limit faults=+5%", self.said)

    def test_limits_have_a_side_and_take_any_name(self):
        old, new = self.faults(1000), self.faults(2000)
        for limit, commands, status in (("faults=+150%", (old, new), 0),
                                        ("faults=-3%", (old, new), 0),
                                        ("Faults = -3.5 %", (new, new, old), 3),
                                        ("minor-faults=+0%", (old, new), 3)):
            with self.subTest(limit):
                rows = self.compare("-e", "page-faults", "--limit", limit, *commands, status=status)
                self.assertEqual(len(rows), len(commands) * (2 if "minor" in limit else 1))

    def test_a_limit_that_cannot_be_judged_does_not_pass(self):
        self.compare("-M", "never=faults / 0", "--limit", "never=+1%", "true", "true", status=1)
        self.assertIn("cannot be judged", self.said)
        self.compare("--limit", "cycles=+1%", "touch ran", "true", status=1,
                     **on_fake(self, events=[{"type": 0, "config": 0, "errno": 2}]))
        self.assertFalse((self.tmp / "ran").exists())

    def test_by_default_it_measures_time_and_the_overview(self):
        rows = self.compare("true", "sleep 0.03", "--warmup", "0")
        self.assertEqual(rows[0]["name"], "duration_time")
        self.assertGreater(one_row(rows, command="sleep 0.03", name="duration_time")["min"], 0.03e9)
        self.assertLessEqual({"task-clock", "page-faults"}, {row["name"] for row in rows})

    def test_the_table_and_csv(self):
        options = ["compare", "-r6", "-e", "faults,alignment-faults",
                   self.faults(5000), self.faults(6000)]
        table = self.pmtop(*options).stdout
        self.assertRegex(table, r"faults +5,\d+ +6,\d+ +\+19.\d% +\+\S+% to \+\S+% +higher")
        self.assertRegex(table, r"alignment-faults +0 +0 +equal")
        self.assertNotIn("\x1b", table)
        self.pmtop(*options[:-1], "true '=a,\"b'", "--format", "csv", "-o", "out")
        row = csv_rows((self.tmp / "out").read_text())[2]
        self.assertEqual((row["command"], row["verdict"]), ("true '=a,\"b'", "lower"))

    def test_events_that_do_not_fit_get_runs_of_their_own(self):
        codes = range(0x101, 0x10b)
        fake = on_fake(self, counters=4, events=[{"type": RAW, "config": code, "rate": code * 1e6}
                                                 for code in codes])
        events = ",".join(f"r{code:x}" for code in codes)
        self.assertNotEqual(
            {row["state"]
             for row in self.stat("-e", events, "sleep", "0.01", **fake)}, {"exact"})
        rows = self.compare("-e", events, "sleep 0.01", "true", **fake)
        self.assertEqual([(row["state"], row["runs"]) for row in rows], [("exact", 6)] * 20)

    def test_core_types_have_rows_of_their_own(self):
        rows = self.compare("-e", "instructions", "sleep 0.01", "true",
                            **on_fake(self, machine="alderlake"))
        self.assertEqual(sorted(row["pmu"] for row in rows), ["cpu_atom"] * 2 + ["cpu_core"] * 2)


class Running(CompareCase):
    def test_each_round_runs_each_command_once_in_a_fresh_order(self):
        self.compare(
            "-e", "faults", "-r", "28", "--warmup", "2",
            *(shell(f"echo {name} >> order; echo out; echo err >&2; cat") for name in "ab"))
        order = self.lines("order")
        self.assertEqual(len(order), 60)
        self.assertEqual(set(zip(order[::2], order[1::2])), {("a", "b"), ("b", "a")})
        self.assertEqual(self.said, "")

    def test_words_are_split_as_by_a_shell(self):
        words = r"""a\ b 'c "d' "e \"f\\ \g" '' h"i"'j' \$k \
            l"""
        command = shell('printf "<%s>" "$@" > words') + " sh " + words
        self.command(["sh", "-c", command])
        theirs = (self.tmp / "words").read_text()
        (self.tmp / "words").unlink()
        self.compare("-e", "faults", command, "true")
        self.assertEqual((self.tmp / "words").read_text(), theirs)

    def test_a_failure_stops_it_with_the_commands_message(self):
        late = shell("echo . >> runs; test $(wc -l < runs) -lt 4 && exit; "
                     "seq 99999 >&2; echo oh no >&2; exit 7")
        for command, message in ((late, r"(?s)status 7.*\n99999\noh no\n$"),
                                 ("no-such-program", "no-such-program: command not found"),
                                 (shell("kill -SEGV $$"), "Segmentation fault")):
            with self.subTest(command):
                self.assertEqual(self.compare("-e", "faults", "true", command, status=1), [])
                self.assertRegex(self.said, message)
        self.assertEqual(len(self.lines("runs")), 4)

    def test_an_interrupt_reports_the_whole_rounds(self):
        stalls = shell("echo . >> runs; test $(wc -l < runs) -lt 9 || exec sleep 600")
        process = self.start_pmtop("compare", "-e", "faults", "--format", "jsonl", "true", stalls,
                                   stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        wait_until(lambda: len(self.lines("runs")) == 9)
        process.send_signal(signal.SIGINT)
        printed, said = process.communicate(timeout=60)
        self.assertEqual([row["runs"] for row in jsonl_rows(printed)], [7, 7])
        self.assertIn("after 7 of 30 rounds", said)
        self.assertEqual(process.returncode, 130)

    def test_what_only_a_shell_would_do_is_named(self):
        self.require_counting("user")
        self.assertIn("sh -c 'ls ~/a'", self.pmtop("compare", "ls ~/a", "true", status=2).stderr)
        self.assertIn("put env before", self.pmtop("compare", "A=/b true", "true", status=1).stderr)

    def test_wrong_calls_run_nothing(self):
        for args, message in ((["-r5", "true"], "6 or more"), ([], "two or more"),
                              (["a | b"], "sh -c 'a | b'"), (["a $N"], "no shell"),
                              (["a 'b"], "not closed"), ([" "], "empty"), (["-r", "9" * 12,
                                                                            "true"], "up to"),
                              (["-e", "nonsense",
                                "true"], "nonsense"), (["--format", "prometheus",
                                                        "true"], "table, csv or jsonl"),
                              *((["--limit", limit, "true"], "--limit")
                                for limit in ("faults", "faults=5%", "faults=+5", "=+5%",
                                              "faults=+2,5%", "faults=+.%", "faults=-100%",
                                              "nonsense=+5%"))):
            with self.subTest(args):
                self.assertIn(message, self.pmtop("compare", "touch ran", *args, status=2).stderr)
        self.assertFalse((self.tmp / "ran").exists())


class Standby(FamilyCase):
    """Reading context switches would slow a command by how often it switches."""

    def test_switches_are_not_read(self):
        self.require_program("strace")

        def reads_switches(*args):
            self.command([
                "strace", "-v", "-o", "calls", "-e", "trace=perf_event_open",
                self.program(), *args
            ], env={"ASAN_OPTIONS": "detect_leaks=0"})
            return (self.tmp / "calls").read_text().count("PERF_COUNT_SW_CONTEXT_SWITCHES")
        once = reads_switches("stat", "-e", "faults", "true")
        self.assertGreater(once, 0)
        # That many are opened to try the events, before anything runs.
        self.assertLessEqual(reads_switches("compare", "-r6", "-e", "faults", "true", "true"), once)

    def test_until_a_setuid_program_needs_that(self):
        commands = [shlex.join(map(str, self.family(steps))) for steps in ("x f3000", "u f3000")]
        rows = jsonl_rows(
            self.pmtop("compare", "-r6", "-e", "faults", "--format", "jsonl", *commands).stdout)
        # A run is partial if a task whose switches the kernel hides came between.
        whole = "min" if rows[1]["state"] == "exact" else "max"
        self.assertAlmostEqual(rows[1][whole], rows[0][whole], delta=150)

    def test_what_was_missed_is_no_change(self):
        commands = [shlex.join(map(str, self.family(steps))) for steps in ("x f3000", "u f3000")]
        result = self.command([*self.user, self.program(), "compare", "-r6", "--format", "jsonl",
                               "-e", "faults", "--limit", "faults=-5%", *commands], status=1)
        row = jsonl_rows(result.stdout)[1]
        self.assertEqual((row["state"], row["ratio"], row["verdict"]),
                         ("partial", None, "undecided"))
        self.assertIn("cannot be judged", result.stderr)


class Faults(SweepCase):
    def job(self, env):
        return self.batch("compare", "-r6", "--warmup", "0", "-e", "faults", "--format", "csv",
                          "true", "true", env=env)

    def check(self, outcome, clean):
        for row in csv_rows(outcome.output) if outcome.output else []:
            self.assertTrue(row["state"] != "exact" or float(row["min"]) > 0, row)

    def test_allocations_and_files(self):
        self.require_counting("user")
        for kind in ("allocation", "file"):
            self.sweep(kind, self.job, self.check, 12)
