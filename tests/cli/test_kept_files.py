"""No recording is lost unasked, and a run that cannot start changes no file."""

import os

from support import TestCase, csv_rows, wait_until
from support.fake import on_fake

NEWER = '{"version":3,"format":"pmtop-recording"}\n{"frame":1}\n'
LOG = "5,,cs,1000,100.00,,\n"


class KeptFiles(TestCase):
    def run_fake(self, *arguments, **options):
        return self.pmtop(*arguments, **on_fake(self), **options)

    def recorded(self, name="run.jsonl"):
        self.run_fake("stat", "-e", "cs", "-I10", "-n2", "--force", "--record", name)
        return self.tmp / name

    def writers(self, name):
        """Every call that writes over a file of the user's choice."""
        log = self.write("perf.csv", LOG)
        once = ["stat", "-e", "cs", "-I10", "-n1"]
        return [[*once, "-o", name], [*once, "--format", "prometheus", "-o", name],
                [*once, "--record", name], ["replay", log, "-o", name],
                ["replay", log, "--format", "prometheus", "-o", name], ["capture", "-o", name]]

    def test_a_recording_is_replaced_only_with_force(self):
        old = self.recorded().read_bytes()
        os.symlink("run.jsonl", self.tmp / "link")
        for call in self.writers("run.jsonl") + self.writers("link"):
            with self.subTest(call):
                path = self.write("run.jsonl", old)
                self.assertIn("--force", self.run_fake(*call, status=1).stderr)
                self.assertEqual(path.read_bytes(), old)
                self.run_fake(*call, "--force")
                self.assertFalse(path.read_bytes().endswith(old[-100:]))

    def test_a_newer_version_is_never_replaced(self):
        for call in self.writers("new.jsonl"):
            with self.subTest(call):
                path = self.write("new.jsonl", NEWER)
                self.assertIn("version 3", self.run_fake(*call, "--force", status=1).stderr)
                self.assertEqual(path.read_text(), NEWER)

    def test_the_file_being_replayed_is_never_replaced(self):
        for path in self.recorded(), self.write("perf.csv", LOG):
            old = path.read_bytes()
            self.pmtop("replay", path, "-o", path, "--force", status=2)
            with open(path) as piped:
                self.pmtop("replay", "-", "-o", path, "--force", stdin=piped, status=2)
            self.assertEqual(path.read_bytes(), old)

    def test_old_rows_are_replaced_without_force(self):
        path = self.write("rows", "old\n" * 1000)
        for layout in "jsonl", "jsonl", "csv":
            self.run_fake("stat", "-e", "cs", "-I10", "-n1", "--format", layout, "-o", path)
        self.assertEqual([row["name"] for row in csv_rows(path.read_text())], ["cs"])

    def test_a_run_that_cannot_start_changes_nothing(self):
        old = self.recorded().read_bytes()
        self.write("old.csv", "mine\n")
        for status, call in ((127, ["-e", "cs", "--", "no-such-program"]),
                             (126, ["-e", "cs", "--", "./old.csv"]), (2, ["-e", "no-such-event"])):
            for rows, recording in ("old.csv", "run.jsonl"), ("new.csv", "new.jsonl"):
                self.run_fake("stat", "-o", rows, "--record", recording, "--force", *call,
                              status=status)
        self.run_fake("stat", "-o", "old.csv", "--record", "run.jsonl", status=1)
        self.run_fake("stat", "-o", "absent/x", "--record", "run.jsonl", "--force", status=1)
        for name in "run.jsonl", "new.jsonl":
            terminal = self.monitor("--record", name, "--force", "--", "no-such-program",
                                    **on_fake(self))
            self.assertEqual(terminal.wait_for_exit(), 127)
        self.assertEqual((self.tmp / "old.csv").read_text(), "mine\n")
        self.assertEqual((self.tmp / "run.jsonl").read_bytes(), old)
        self.assertEqual(list(self.tmp.glob("new.*")), [])

    def test_a_recording_in_progress_is_never_replaced(self):
        path = self.tmp / "run.jsonl"
        first = self.start_pmtop("stat", "-e", "cs", "-I20", "--format", "csv", "-o", "rows.csv",
                                 "--record", path, **on_fake(self))
        wait_until(lambda: path.exists() and path.read_text().count("\n") > 1)
        for call in self.writers(path):
            self.assertIn("another pmtop", self.run_fake(*call, "--force", status=1).stderr)
        first.terminate()
        self.assertEqual(first.wait(), 0)
        self.assertEqual(self.pmtop("replay", path, "--format", "csv").stdout,
                         (self.tmp / "rows.csv").read_text())

    def test_messages_stay_out_of_a_recording_when_standard_error_is_closed(self):
        self.command(["sh", "-c", 'exec "$@" 2>&-', "sh", self.program(fake=True), "stat", "-e",
                      "cs", "-I10", "-n1", "--record", "run.jsonl", "--", "sleep", "60"],
                     env=on_fake(self)["env"])
        self.assertEqual(self.pmtop("replay", "run.jsonl", "-x,").stderr, "")
