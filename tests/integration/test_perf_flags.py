"""Each flag of perf stat, through perf and through pmtop."""

import re
import shlex

from support import TestCase
from support.control import DESCRIPTORS, FIFOS, with_pipes

START_UP = 40  # faults by which two starts of a few programs may differ


class Flags(TestCase):
    def setUp(self):
        super().setUp()
        self.require_program("perf")
        self.require_counting("cpus")

    def both(self, *arguments, status=0, to=("-o", "rows"), script='exec "$@"'):
        """The rows of each, as lists of fields."""
        results, path = [], self.tmp / "rows"
        for program in ("perf", self.program()):
            path.unlink(missing_ok=True)
            self.command([*with_pipes(self), "sh", "-c", script, "sh", program, "stat", "-x;", *to,
                          *arguments],
                         tracefs=True, status=status)
            lines = path.read_text().splitlines() if path.exists() else []
            results.append([line.strip().split(";") for line in lines if line
                            and not line.startswith("#")])
        return results

    def agree(self, *arguments, about, delta=START_UP, **options):
        """Both print the same events with the same counts, which are about those given."""
        perf, ours = self.both(*arguments, **options)
        self.assertEqual([row[2] for row in ours], [row[2] for row in perf])
        self.assertEqual(len(ours), len(about))
        for theirs, row, expected in zip(perf, ours, about):
            self.assertAlmostEqual(int(row[0]), int(theirs[0]), delta=delta)
            self.assertAlmostEqual(int(row[0]), expected, delta=10 * delta)
            self.assertEqual((len(row), row[-3]), (len(theirs), "100.00"))
        return perf, ours

    def faults(self, count):
        return shlex.join(map(str, self.workload("faults", count)))

    def test_repeat(self):
        """The runs are alike, since perf 6.1 prints the last one's count in place of the mean."""
        perf, ours = self.agree("-r", "3", "-e", "faults", "--", "sh", "-c",
                                f"echo >>runs; {self.faults(3000)}",
                                about=[3000])
        self.assertEqual((self.tmp / "runs").read_text(), "\n" * 6)
        self.assertAlmostEqual(float(ours[0][3].rstrip("%")), float(perf[0][3].rstrip("%")),
                               delta=1)

    def test_detailed(self):
        for flags in (["-d"], ["-dd"], ["-d", "-d", "-d"]):
            perf, ours = self.both(*flags, "-e", "faults", "true")
            names = [[re.sub(r"^cpu_\w+/|/$", "", row[2]) for row in rows if row[2]]
                     for rows in (perf, ours)]
            self.assertEqual(list(dict.fromkeys(names[1])), list(dict.fromkeys(names[0])))

    def test_delay(self):
        self.agree("-D", "1500", "-e", "faults", "--", "sh", "-c",
                   f"{self.faults(2000)}; sleep 3; {self.faults(7000)}", about=[7000])

    def test_no_inherit(self):
        family = self.workload("family")[0]
        self.agree("-i", "-e", "faults", "--", family, family, family,
                   *"f3000 ( f9000 ) [ f5000 ]".split(),
                   about=[3000])

    def test_null(self):
        perf = self.command(["perf", "stat", "--null", "sleep", "0.3"], tracefs=True).stderr
        ours = self.pmtop("stat", "--null", "sleep", "0.3").stdout
        for text in (perf, ours):
            self.assertNotRegex(text, "task-clock|faults")
            self.assertGreaterEqual(float(re.search(r"([\d.]+) seconds (time )?elapsed", text)[1]),
                                    0.2)

    def test_timeout(self):
        self.agree("--timeout", "1500", "-e", "faults", "--", "sh", "-c",
                   f"{self.faults(2000)}; exec sleep 100", about=[2000])

    def test_pre_post_and_sync(self):
        self.agree("--pre", f"{self.faults(9000)}; printf '<' >>log", "--post", "printf '>' >>log",
                   "--sync",
                   "-r2", "-e", "faults", "--", "sh", "-c", "printf x >>log", about=[100])
        self.assertEqual((self.tmp / "log").read_text(), "<x>" * 4)

    def test_post_does_not_follow_a_failure(self):
        self.both("--post", "touch log", "-e", "faults", "--", "sh", "-c", "exit 5", status=5)
        self.assertFalse((self.tmp / "log").exists())

    def test_summary(self):
        command = ["-e", "faults", "--", "sh", "-c",
                   f"{self.faults(2000)}; sleep 0.3; {self.faults(3000)}"]
        for flags, label in ((["-I100"], ["summary"]), ([], ["summary"]),
                             (["-I100", "--no-csv-summary"], [])):
            perf, ours = (rows[-1] for rows in self.both("--summary", *flags, *command))
            self.assertEqual((ours[:len(label)], len(ours)), (label, len(perf)))
            self.assertAlmostEqual(int(ours[len(label)]), int(perf[len(label)]), delta=START_UP)

    def test_log_fd_and_append(self):
        command = ["-e", "faults", *self.workload("faults", 2000)]
        self.agree(*command, to=["--log-fd", "3"], script='"$@" 3>rows', about=[2000])
        self.agree(*command, to=["--log-fd", "3", "--append"], script='"$@" 3>>rows; "$@" 3>>rows',
                   about=[2000] * 2)
        self.agree("--append", *command, script='"$@"; "$@"', about=[2000] * 2)

    def test_modes(self):
        """The kernel takes the faults of a read into fresh memory."""
        script = f"{self.faults(5000)}; dd if=/dev/zero of=/dev/null bs=1M count=1 status=none"
        user = self.agree("--all-user", "-e", "faults,minor-faults:k", "sh", "-c", script,
                          about=[5200] * 2)
        kernel = self.agree("--all-kernel", "-e", "faults", "sh", "-c", script, about=[200])
        self.assertTrue(int(user[1][0][0]) > 5000 and int(kernel[1][0][0]) > 10)

    def test_cputype_refuses_what_is_not_there(self):
        for program in ("perf", self.program()):
            result = self.command([program, "stat", "--cputype", "123", "true"], tracefs=True,
                                  status=None)
            self.assertNotEqual(result.returncode, 0)

    def test_control(self):
        for channel in (FIFOS, DESCRIPTORS):
            self.agree("-D", "-1", "--control", channel, "-e", "faults",
                       *self.workload("region", 1000),
                       about=[5000], delta=5)

    def test_filter(self):
        write, read = "syscalls:sys_enter_write", "syscalls:sys_enter_read"
        if self.command(["perf", "stat", "-e", write, "true"], tracefs=True,
                        status=None).returncode:
            self.skipTest("needs the tracepoints of system calls")
        self.agree("-e", f"{write},{read}", "--filter", "count == 7", "-e", write, "--filter",
                   "fd == 1",
                   "--filter", "count == 5", "-e", write, "--", "sh", "-c",
                   "dd if=/dev/zero bs=7 count=30 status=none; "
                   "dd if=/dev/zero bs=5 count=11 status=none",
                   about=[30, 30, 11, 41], delta=0)

    def test_dummy_and_breakpoints(self):
        self.agree("-e", "dummy,bpf-output", "true", about=[0, 0], delta=0)
        events = "mem:0x10000000:w,mem:0x10000000/4:rw:u,mem:0x10000000"
        perf, ours = self.both("-e", events, *self.workload("stores", 500))
        if not perf or not perf[0][0].isdigit() or perf[0][0] == "0":
            self.skipTest("perf counts no breakpoint here")
        self.assertEqual([row[0] for row in ours], [row[0] for row in perf])
        self.assertEqual(ours[0][0], "500")

    def test_those_that_change_no_count(self):
        self.agree("--scale", "--no-big-num", "--metric-no-group", "--metric-no-merge", "-e",
                   "faults",
                   *self.workload("faults", 2000), about=[2000])
