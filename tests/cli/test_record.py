"""Recordings, and `replay` of them in print."""

import json
import os
import random
import resource

from support import FIXTURES, TestCase, csv_rows, jsonl_rows, one_row, total, wait_until
from support.fake import on_fake

SAMPLE = FIXTURES / "version1" / "recording.jsonl"
CSV = ("--format", "csv")
TASKS = [{"comm": "caf\u00e9 \"=\"", "pid": 7, "share": 0.3}, {"comm": "b", "pid": 9, "share": 0.2}]


class RoundTrip(TestCase):
    def assert_same(self, counting, showing, **options):
        live = self.pmtop("stat", "--record", "r", "--force", *showing, *counting, **options)
        self.assertGreater(len(live.stdout), 0)
        self.assertEqual(self.pmtop("replay", "r", *showing).stdout, live.stdout)

    def test_every_format_and_split(self):
        fake = on_fake(self, machine="alderlake", counters=2, varied=True, tasks=TASKS,
                       events=[{"type": 1, "config": 2, "errno": 2}],
                       hotplug=[{"cpu": 1, "online": False, "at_ms": 25}])
        counting = ["-a", "-n3", "-I15", "-e", "cs,faults,cycles:u,branches,cpu-clock", "-M", "ipc",
                    "-M", "mine=cycles/duration_time"]
        for form in ("--format=table", "--format=csv", "--format=jsonl", "--format=prometheus",
                     "-x;", "-j"):
            for split in ("", "-A", "--per-core", "--per-socket", "--per-node", "--per-process"):
                if (form, split) != ("--format=prometheus", "--per-process"):
                    with self.subTest(form=form, split=split):
                        self.assert_same(counting, [form, *split.split()], **fake)

    def test_every_example_machine_with_its_default_set(self):
        for machine in ("skylake", "zen5", "neoverse-n2", "z16"):
            with self.subTest(machine):
                self.assert_same(["-n2", "-I15"], ["-A", *CSV], **on_fake(self, machine=machine))

    def test_a_command(self):
        self.require_counting("user")
        for showing in (["-x,"], CSV, ["--per-process", *CSV]):
            self.assert_same(["-e", "faults", *self.workload("faults", 2000)], showing)

    def test_a_users_own_processes(self):
        self.require_counting("user", unprivileged=True)
        for showing in (CSV, ["--per-process", *CSV]):
            self.assert_same(["-n2", "-I20", "-e", "faults,cs"], showing, unprivileged=True)

    def test_a_name_that_the_kernel_cut_in_a_character(self):
        self.require_counting("cpus")
        program = self.tmp / ("\u00e9" * 9)
        program.symlink_to(self.workload("switches")[0])
        self.assert_same(["-a", "-e", "cs", program, "50"], ["--per-process", "-j"])

    def test_tracepoints_need_no_tracefs_later(self):
        self.require_counting("cpus")
        self.assert_same(["-a", "-n1", "-I20", "-e", "sched:sched_wak*"], CSV, tracefs=True)
        for name in ("sched:sched_waking", "sched:*", "sched:sched_wak*"):
            rows = csv_rows(self.pmtop("replay", "r", *CSV, "-e", name, tracefs=False).stdout)
            self.assertEqual(one_row(rows, name="sched:sched_waking")["state"], "exact")

    def test_a_metric_worked_out_later_is_the_same(self):
        for machine in ("zen5", "alderlake"):
            live = self.pmtop("stat", "--record", "r", "--force", "-n2", "-I20", *CSV, "-A",
                              "-e", "cycles,instructions", **on_fake(self, machine=machine))
            counts = csv_rows(live.stdout)
            rows = csv_rows(self.pmtop("replay", "r", *CSV, "-A", "-M", "ipc").stdout)
            self.assertEqual(len(rows), len(counts) // 2)
            for row in rows:
                same = {key: row[key] for key in ("time", "scope", "pmu")}
                self.assertAlmostEqual(row["value"], total(counts, name="instructions", **same) /
                                       total(counts, name="cycles", **same), places=6)

    def test_ipc_from_a_vendors_names(self):
        live = self.pmtop("stat", "--record", "r", "-n1", "-I20", *CSV, "-e",
                          "ls_not_halted_cyc,ex_ret_instr", **on_fake(self, machine="zen5"))
        cycles, instructions = (row["value"] for row in csv_rows(live.stdout))
        rows = csv_rows(self.pmtop("replay", "r", *CSV, "-M", "ipc").stdout)
        self.assertAlmostEqual(rows[0]["value"], instructions / cycles, places=6)


class Writing(TestCase):
    def record(self, *options, path="r", **more):
        return self.pmtop("stat", "-I10", "-e", "cs", *CSV, "--record", path, *options,
                          **on_fake(self, cpus=4), **more)

    def test_a_file_is_replaced_only_when_forced(self):
        old, out = self.write("r", "precious"), self.write("out", "kept")
        self.assertIn("--force", self.record("-o", out, "touch", "ran", status=1).stderr)
        self.assertEqual((old.read_text(), out.read_text()), ("precious", "kept"))
        self.assertFalse((self.tmp / "ran").exists())
        self.record("-n1", "--force")
        self.assertEqual(len(jsonl_rows(old.read_text())), 2)

    def test_a_newer_version_is_neither_read_nor_replaced(self):
        text = SAMPLE.read_text().replace('"version":1', '"version":3', 1)
        path = self.write("r", text)
        self.assertIn("version 3", self.record("-n1", "--force", status=1).stderr)
        self.assertIn("version 3", self.pmtop("replay", "r", *CSV, status=1).stderr)
        self.assertEqual(path.read_text(), text)

    def test_a_wrong_call_leaves_no_file(self):
        self.record("-e", "nonsense", status=2)
        self.assertFalse((self.tmp / "r").exists())
        self.assertIn("folder", self.record(path="absent/r", status=1).stderr)
        self.assertIn("directory", self.record(path=".", status=1).stderr)
        self.assertIn("No space", self.record(path="/dev/full", status=1).stderr)

    def test_a_full_disk_stops_it_and_the_rest_replays(self):
        self.record("-n1")
        room = (self.tmp / "r").stat().st_size + 400
        live = self.record("--force", status=1, preexec_fn=lambda: resource.setrlimit(
            resource.RLIMIT_FSIZE, (room, room)))
        self.assertIn("cannot write the recording r", live.stderr)
        self.assertEqual(self.pmtop("replay", "r", *CSV).stdout, live.stdout)

    def test_a_kill_loses_no_printed_interval(self):
        process = self.start_pmtop("stat", "-I10", *CSV, "--record", "r", **on_fake(self))
        wait_until(lambda: (self.tmp / "r").exists() and
                   (self.tmp / "r").read_text().count("\n") > 3)
        process.kill()
        printed = process.communicate()[0]
        self.assertEqual(self.pmtop("replay", "r", *CSV).stdout[:len(printed)], printed)

    def test_under_sudo_it_is_the_users(self):
        if os.geteuid():
            self.skipTest("only root can give a file away")
        self.tmp.chmod(0o1777)
        options = on_fake(self)
        options["env"].update(SUDO_UID=1234, SUDO_GID=99)
        os.chown(self.home, 4321, 98)
        for path, owner in (("r", (1234, 99)), ("home/r", (4321, 98))):
            self.pmtop("stat", "-n1", "-I10", "--record", path, **options)
            status = (self.tmp / path).stat()
            self.assertEqual((status.st_uid, status.st_gid), owner)


class Reading(TestCase):
    def replay(self, *options, content=None, **more):
        path = SAMPLE if content is None else self.write("r", content)
        return self.pmtop("replay", path, *CSV, *options, **more)

    def test_the_sample_of_each_version(self):
        for sample in sorted(FIXTURES.glob("version*/recording.jsonl")):
            printed = csv_rows(sample.with_suffix(".csv").read_text())
            for path, piped in ((sample, {}), ("-", {"input": sample.read_text()})):
                rows = csv_rows(self.pmtop("replay", path, "-A", *CSV, env={"TZ": "UTC"},
                                           **piped).stdout)
                self.assertEqual([{key: row[key] for key in printed[0]} for row in rows], printed)

    def test_the_numbered_owners_of_version_2(self):
        folder = FIXTURES / "version2"
        printed = csv_rows((folder / "processes.csv").read_text())
        rows = csv_rows(self.pmtop("replay", folder / "recording.jsonl", "--per-process", *CSV,
                                   env={"TZ": "UTC"}).stdout)
        self.assertEqual([{key: row[key] for key in printed[0]} for row in rows], printed)

    def test_any_prefix(self):
        whole, data = self.replay().stdout, SAMPLE.read_bytes()
        ends = [i for i, byte in enumerate(data) if byte == ord("\n")]
        cuts = random.Random(1).sample(range(ends[0], len(data)), 25)
        for size in [1, 30, 500, *cuts, *ends, *(end + 1 for end in ends)]:
            with self.subTest(size):
                result = self.replay(content=data[:size])
                frames = sum(line.startswith(b'{"time_ns"') for line, end
                             in zip(data.splitlines(), ends) if end <= size)
                self.assertEqual(len({row["time"] for row in csv_rows(result.stdout)}), frames)
                self.assertTrue(whole.startswith(result.stdout))
                self.assertEqual("cut off" in result.stderr, not {size, size - 1} & set(ends))

    def test_as_other_tools_leave_it(self):
        text, whole = SAMPLE.read_text(), self.replay().stdout
        lines = [{**json.loads(line), "later": [{"a": "]"}]} for line in text.splitlines()]
        for content in (text.replace("\n", "\r\n"), text.encode("utf-8-sig"),
                        text.replace("\n", "\n\n"), text + "\0" * 100,
                        "".join(json.dumps(line, sort_keys=True) + "\n" for line in lines)):
            self.assertEqual(self.replay(content=content).stdout, whole)

    def test_damage_is_named_by_line(self):
        lines = SAMPLE.read_text().splitlines(keepends=True)
        for line, cause in ((lines[1][:50] + "\n", "column"), (lines[0], "second header"),
                            (lines[1].replace("[[", "[[1,1],[", 1), "one reading for each place"),
                            ('{"target":null,"places":[{}]}\n', "no object"),
                            ('{"moved":[{"index":99}]}\n', "wrong index")):
            result = self.replay(content="".join([*lines[:2], line, *lines[2:]]), status=1)
            self.assertRegex(result.stderr, f"r:3: .*{cause}")
            self.assertTrue(result.stdout)

    def test_names_in_any_case_and_through_aliases(self):
        rows = csv_rows(self.replay("-n1", "-e", "cs,CS,Context-Switches,cpu-cycles,IPC").stdout)
        self.assertEqual([row["name"] for row in rows],
                         ["cs", "CS", "Context-Switches", "cpu-cycles", "IPC"])
        self.assertEqual([row["value"] for row in rows], [30, 30, 30, 4000, 1.5])

    def test_what_was_not_recorded_says_so(self):
        result = self.replay("-n1", "-e", "cs,branches,cs:u,irq:softirq_entry",
                             "-M", "x=branches/cs")
        self.assertEqual([row["state"] for row in csv_rows(result.stdout)],
                         ["exact"] + ["missing-event"] * 4)
        self.assertIn("not recorded", result.stderr)
        self.assertIn("not recorded", self.replay("-e", "branches", status=1).stderr)
        self.assertIn("cycles", self.replay("-e", "cyclez", status=2).stderr)
        self.assertIn("cyclez", self.replay("-M", "x=cyclez", status=2).stderr)

    def test_what_was_recorded_only_later(self):
        for options in (["-e", "late"], ["-M", "x=2*late/2"]):
            rows = csv_rows(self.replay(*options).stdout)
            self.assertEqual([(row["time"], row["value"]) for row in rows], [(3.5, 11)])

    def test_sets_and_processes(self):
        rows = csv_rows(self.replay("-n1", "-s", "overview").stdout)
        self.assertEqual(one_row(rows, name="ipc")["value"], 1.5)
        rows = csv_rows(self.replay("--per-process", "-e", "cs").stdout)
        self.assertEqual([(row["scope"], row["comm"], row["value"]) for row in rows],
                         [("pid42", "make", 9), ("idle", "", 3), ("unattributed", "", 0)])

    def test_the_recording_is_not_written_over(self):
        self.replay("-o", "r", content=SAMPLE.read_text(), status=2)
        self.assertEqual((self.tmp / "r").read_text(), SAMPLE.read_text())

    def test_what_is_no_recording(self):
        for content, cause in (("", "empty"), (b"\x1f\x8b\x08\0\0\0\n", "compressed"),
                               ("hello\n", "neither"), ('{"version": 1}\n', "neither")):
            self.assertIn(cause, self.replay(content=content, status=1).stderr)
        self.assertIn("limit", self.pmtop("replay", "/dev/zero", *CSV, status=1).stderr)
        self.assertIn("absent", self.pmtop("replay", "absent", *CSV, status=1).stderr)
