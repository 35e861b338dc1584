"""Each allocation, file operation and perf call fails once. `make faults` leaves none out."""

import errno
import json
import os
import pwd
import re

from support import FIXTURES, csv_rows
from support.catalogs import linux_tree, oprofile_tree, perfmon_tree
from support.fake import on_fake
from support.family import cgroup_root
from support.recordings import recording
from support.sweep import CLEAR, F10, SweepCase, chosen, files_under

OLD_SET = '{"events": ["faults"], "note": "mine"}'
OLD_SETTINGS = '{"theme": "light", "note": "mine"}'


class Sweeps:
    """For a case that has job() and check()."""

    def test_allocations(self):
        self.sweep("allocation", self.job, self.check, self.most)

    def test_files(self):
        self.sweep("file", self.job, self.check, self.most)


class SweepsAndKills(Sweeps):
    def test_kills(self):
        self.sweep("kill", self.job, self.check, self.most)


class SavingASet(SweepsAndKills, SweepCase):
    most = 60

    def setUp(self):
        super().setUp()
        self.path = self.write(self.config_dir / "sets/mine.json", OLD_SET)

    def job(self, env):
        return self.batch("sets", "save", "mine", "-e", "cs,cycles", "-M", "ipc", "--force",
                          "--machine", "skylake", env=env)

    def check(self, outcome, clean):
        saved = json.loads(self.path.read_text())
        new = {"version": 1, "events": ["cs", "cycles", "ipc"], "note": "mine"}
        self.assertIn(saved, {0: [new], 1: [json.loads(OLD_SET)]}.get(
            outcome.status, [new, json.loads(OLD_SET)]))
        if outcome.status >= 0:
            self.assertEqual(list(self.path.parent.iterdir()), [self.path])
        self.assertEqual(list(files_under(self.config_dir)), ["sets/mine.json"])


class Importing(SweepsAndKills, SweepCase):
    most = 60

    def setUp(self):
        super().setUp()
        self.pmtop("catalog", "import", self.write_tree("old", linux_tree("0x11")))
        self.old = self.installed()
        self.source = self.write_tree("new", linux_tree("0x22"))
        self.new = None

    def installed(self):
        files = files_under(self.data_dir)
        self.assertIn("catalogs/pmu-events/catalog.json", files)
        record = json.loads(files["catalogs/pmu-events/catalog.json"])
        return {**files, "catalogs/pmu-events/catalog.json": record["lost_files"]}

    def job(self, env):
        return self.batch("catalog", "import", self.source, env=env)

    def check(self, outcome, clean):
        now = self.installed()
        self.new = self.new or now
        self.assertNotEqual(self.new, self.old)
        self.assertTrue(now in ([self.new] if outcome.status == 0 else [self.old, self.new]),
                        f"the catalog holds {sorted(now)}")


class Describing(Sweeps, SweepCase):
    """A catalog that could not be read must not pass for one that says something else."""
    most = 40

    def setUp(self):
        super().setUp()
        self.pmtop("catalog", "import", self.write_tree("linux", linux_tree()))
        self.pmtop("catalog", "import", self.write_tree("oprofile", oprofile_tree()))
        self.tree = self.write_tree("intel", {
            path: content.replace("6-5E", "6-[45]E") if path == "mapfile.csv" else content
            for path, content in perfmon_tree().items()})

    def job(self, env):
        return self.batch("describe", "--json", "--machine", "skylake", "--catalog", self.tree,
                          "TOY.PLAIN", "toy_share", "TOY_TICKS", "skl::L2_RQSTS:MISS", env=env)

    def assert_orderly(self, outcome):
        """A name that only the unread file has is unknown, which is status 2."""
        if outcome.status != 2 or "warning" not in outcome.messages:
            super().assert_orderly(outcome)

    def check(self, outcome, clean):
        self.assertTrue(outcome.output == clean.output or outcome.messages != clean.messages,
                        "another answer, and no word of it")

    def test_libpfms_allocations(self):
        self.sweep("allocation", self.job, self.check, self.most, "libpfm")


class Recording(SweepsAndKills, SweepCase):
    most = 40

    def setUp(self):
        super().setUp()
        self.require_counting("cpus")
        self.path = self.home / "run.jsonl"

    def job(self, env):
        return self.batch("stat", "-a", "--per-core", "-e", "cs", "-M", "ratio=faults / cpu-clock",
                          "-I10", "-n2", "--format", "csv", "--record", self.path, env=env)

    def check(self, outcome, clean):
        rows = csv_rows(outcome.output) if outcome.output else []
        if outcome.status == 0 and not outcome.messages:
            self.assertEqual([(row["scope"], row["name"]) for row in rows],
                             [(row["scope"], row["name"]) for row in csv_rows(clean.output)])
        if rows:
            again = self.pmtop("replay", self.path, "--per-core", "--format", "csv").stdout
            self.assertEqual(again[:len(outcome.output)], outcome.output)


class FlightRecording(Recording):
    def job(self, env):
        return self.batch("stat", "-a", "--per-core", "-e", "cs", "--when", "cpu-clock > 0",
                          "-I10", "-n2", "--format", "csv", "--record", self.path, env=env)


class Profiling(Sweeps, SweepCase):
    most = 30

    def job(self, env):
        self.require_counting("user")
        return self.batch("profile", "-e", "faults", "--format", "csv", "--",
                          "env", "-u", "LD_PRELOAD", *self.workload("hot", "faults", 2), env=env)

    def check(self, outcome, clean):
        if outcome.status == 0:
            self.assertAlmostEqual(sum(float(row["self"]) for row in csv_rows(outcome.output)), 1)


class FlightProfiling(Sweeps, SweepCase):
    most = 12

    def job(self, env):
        self.require_counting("user")
        return self.batch("stat", "-e", "faults", "-I20", "--when", "task-clock > 0",
                          "--profile", "--record", self.home / "run", "--format", "csv", "--",
                          "sh", "-c", '"$@"; sleep 0.05; "$@"', "sh",
                          *self.workload("faults", 5000), env=env)

    def check(self, outcome, clean):
        if outcome.status == 0 and outcome.output:
            again = self.pmtop("replay", self.home / "run", "--when", "task-clock > 0",
                               "--format", "csv").stdout
            self.assertEqual(again, outcome.output)


class ReadingCpuTime(SweepCase):
    """An interval takes a read of /proc at each end, so one that fails costs two their values."""

    def sweep_last_reads(self, *options):
        def job(env):
            return self.batch("stat", *options, "-I10", "-n3", "--format", "csv", env=env)

        def check(outcome, clean):
            lacking = [row["state"] == "not-counted" for row in csv_rows(outcome.output)]
            patterns.add(tuple(lacking))
            self.assertNotEqual(lacking, [False, True, False])

        patterns = set()
        self.sweep("file", job, check, None, last=16)
        self.assertIn((True, True, False), patterns)

    def test_cpu_busy(self):
        self.require_counting("cpus")
        self.sweep_last_reads("-a", "-M", "cpu_busy")

    def test_the_user_time_of_cpus(self):
        self.require_counting("cpus")
        self.sweep_last_reads("-a", "-e", "user_time")

    def test_the_user_time_of_a_process(self):
        self.require_counting("user")
        self.sweep_last_reads("-p", self.start(["sleep", "600"]).pid, "-e", "user_time")


class NamingProcesses(Sweeps, SweepCase):
    most = 15

    def setUp(self):
        super().setUp()
        self.require_counting("cpus")
        self.load = self.start(self.workload("load", 30))

    def job(self, env):
        return self.batch("stat", "-p", self.load.pid, "-e", "task-clock", "--per-process",
                          "--command-lines", "-I50", "-n2", "--format", "csv", env=env)

    def check(self, outcome, clean):
        for row in csv_rows(outcome.output) if outcome.output else []:
            self.assertIn(row["user"], ("", str(os.geteuid()), pwd.getpwuid(os.geteuid()).pw_name))
            self.assertIn(row["command"], ("", " ".join(map(str, self.load.args))))

    def test_the_last_files(self):
        self.sweep("file", self.job, self.check, None, last=20)


class MatchingCgroups(Sweeps, SweepCase):
    most = 30

    def setUp(self):
        super().setUp()
        self.require_counting("cpus")
        if not cgroup_root():
            self.skipTest("cannot make a cgroup here")
        self.paths = [f"/{self.scratch.name}{end}" for end in ("a", "a/inner", "b")]
        for path in self.paths:
            (cgroup_root() / path[1:]).mkdir()
            self.addCleanup((cgroup_root() / path[1:]).rmdir)

    def job(self, env):
        return self.batch("stat", "--for-each-cgroup", f"^{self.scratch.name}", "-e", "cs", "-n1",
                          "-I10", "--top=5", "--format=wide", env=env)

    def check(self, outcome, clean):
        if outcome.status == 0:
            self.assertEqual(re.findall(r"cgroup:(\S+)", outcome.output), self.paths)


class Replaying(Sweeps, SweepCase):
    most = 30

    def job(self, env):
        log = self.write("perf.csv", "".join(
            f"{time}.0,CPU{cpu},{count},,{name},1000,100.00,,\n" for time in (1, 2)
            for name, count in (("cycles", 200), ("instructions", 300)) for cpu in (0, 1)))
        return self.batch("replay", log, "--format", "csv", "-M", "ipc", env=env)

    def check(self, outcome, clean):
        self.assertEqual([float(row["value"]) for row in csv_rows(clean.output)], [1.5, 1.5])
        self.assertEqual(outcome.output,
                         clean.output[:len(outcome.output)] if outcome.status else clean.output)


class ReplayingAPart(Sweeps, SweepCase):
    most = 30

    def job(self, env):
        night = self.write("night", recording([[500], [1], [600], [2], [700], [800]], gap_before=3))
        return self.batch("replay", night, "--from", "2", "--to", "2027-01-01T00:59:05Z", "--when",
                          "page-faults > 100", "--format", "csv", env=env)

    def check(self, outcome, clean):
        self.assertEqual([row["value"] for row in csv_rows(clean.output)], [600, 700])
        self.assertEqual(outcome.output,
                         clean.output[:len(outcome.output)] if outcome.status else clean.output)


class ExportingAStoredProfile(Sweeps, SweepCase):
    """Goes along the timeline, through the styles of Functions, and exports."""
    most = 30

    def job(self, env):
        return self.typed(f"mnN,.7vvx{CLEAR}{self.home}/out.folded\r{F10}", "replay",
                          FIXTURES / "version2/recording.jsonl", env=env)

    def check(self, outcome, clean):
        if outcome is clean or (self.home / "out.folded").exists():
            self.assertEqual((self.home / "out.folded").read_text(), "hot;main 30\n[lost] 5\n")


class Monitor(SweepsAndKills, SweepCase):
    """Starts, toggles an event on and off, types one, and saves a set and the settings."""
    most = 40
    keys = f"/migrations\r  1emajor-faults\rW{CLEAR}fresh\rS{F10}"

    def setUp(self):
        super().setUp()
        self.require_counting("cpus")
        self.old_set = self.write(self.config_dir / "sets/mine.json", OLD_SET)
        self.settings = self.write(self.config_dir / "config.json", OLD_SETTINGS)
        self.new_set = self.config_dir / "sets/fresh.json"

    def job(self, env):
        return self.typed(self.keys, "-s", "mine", "-I", "20", env=env)

    def check(self, outcome, clean):
        self.assertEqual(self.old_set.read_text(), OLD_SET)
        settings = json.loads(self.settings.read_text())
        self.assertEqual((settings["note"], settings["theme"]), ("mine", "light"))
        if outcome is clean:
            self.assertEqual(settings["interval_ms"], 20)
        if outcome is clean or self.new_set.exists():
            events = json.loads(self.new_set.read_text())["events"]
            self.assertEqual((events[0], events[-1]), ("faults", "major-faults"))

    def sweep_inside(self, library):
        self.sweep("allocation", self.job, self.check, self.most, library)

    def test_the_allocations_of_curses(self):
        self.sweep_inside("libncurses")

    def test_the_allocations_of_terminfo(self):
        if not self.is_built_with(b"libtinfo"):
            self.skipTest("terminfo is no library of its own here")
        self.sweep_inside("libtinfo")


class PerfCalls(SweepCase):
    """Four CPUs with known rates, so that a false number shows."""
    CALLS = {"open": 40, "read": 40, "ioctl": 24, "map": 6, "close": 24}

    def fail_each(self, most, check):
        for call, count in self.CALLS.items():
            for at in chosen(count, most):
                with self.subTest(call=call, at=at):
                    check(on_fake(self, cpus=4, fail={"call": call, "at": at, "errno": errno.EIO}))

    def test_stat_shows_the_right_number_or_says_that_it_has_none(self):
        states = set()

        def check(options):
            outcome = self.batch("stat", "-a", "-e", "cs", "-M", "ipc", "-I10", "-n3",
                                 "--format", "csv", **options)
            self.assert_orderly(outcome)
            for row in csv_rows(outcome.output) if outcome.output else []:
                states.add(row["state"])
                if row["state"] == "exact" and row["name"] == "ipc":
                    self.assertAlmostEqual(float(row["value"]), 1.5, delta=0.01)
                elif row["state"] == "exact":
                    self.assertGreater(float(row["value"]), 0)

        self.fail_each(8, check)
        self.assertGreater(states, {"exact"}, "no fault reached a row")

    def test_the_top_down_tree_for_each_die(self):
        self.fail_each(3, lambda options: self.assert_orderly(self.batch(
            "stat", "-a", "--topdown", "--per-die", "--no-merge", "-I10", "-n2", **options)))

    def test_attribution(self):
        self.fail_each(3, lambda options: self.assert_orderly(self.batch(
            "stat", "-a", "-e", "cs,cycles", "--per-process", "-I10", "-n2", **options)))

    def test_the_monitor_goes_on(self):
        def check(options):
            outcome = self.typed(Monitor.keys, "-e", "cs", "-M", "ipc", "-I10", **options)
            self.assert_orderly(outcome)
            if outcome.status == 0:
                saved = self.config_dir / "sets/fresh.json"
                self.assertEqual(json.loads(saved.read_text())["events"][:2], ["cs", "ipc"])
                saved.unlink()

        self.fail_each(3, check)
