"""What the monitor does in a steady tick, between ticks, and before the catalog is wanted."""

import pathlib
import re

from support import TestCase
from support.fake import on_fake

SHORT, LONG = 10, 60


class Steady(TestCase):
    """As the difference between a long run and a short one."""

    def setUp(self):
        super().setUp()
        self.require_counting("cpus")
        if re.search(b"__[at]san_init", pathlib.Path(self.program()).read_bytes()):
            self.skipTest("a sanitizer has an allocator and system calls of its own")

    def ticking(self, ticks):
        return [self.program(), "-I", 20, "-n", ticks, "-e", "cs,faults,migrations",
                "-M", "ratio=faults / cs"]

    def test_nothing_is_allocated(self):
        def allocations(ticks):
            preload = self.built("tests/preload/allocations.so")
            self.assertEqual(self.terminal([
                "sh", "-c", 'exec "$@" 2>count', "sh", "env", f"LD_PRELOAD={preload}",
                *self.ticking(ticks)]).wait_for_exit(), 0)
            return int((self.tmp / "count").read_text().rpartition("allocations: ")[2])

        # Curses allocates for each new capability that it sends, and a frame when first used.
        self.assertLess(allocations(LONG) - allocations(SHORT), (LONG - SHORT) / 2)

    def test_no_file_or_counter_is_opened(self):
        def opens(ticks):
            terminal = self.terminal([
                self.program(), "stat", "-x,", "-o", "rows", "-e",
                "syscalls:sys_enter_open*,syscalls:sys_enter_perf_event_open", "--",
                "sh", "-c", 'exec "$@" >&0', "sh", *self.ticking(ticks)], tracefs=True)
            self.assertEqual(terminal.wait_for_exit(), 0)
            return sum(int(row.split(",")[0]) for row in (self.tmp / "rows").open())

        short = opens(SHORT)
        self.assertGreater(short, 0)
        self.assertEqual(opens(LONG), short)

    def test_between_ticks_every_thread_sleeps_without_a_timeout(self):
        self.require_program("strace")
        terminal = self.terminal(["strace", "-f", "-o", "calls", self.program(), "-I", 20,
                                  "-n", LONG, "-e", "cs"])
        self.assertEqual(terminal.wait_for_exit(), 0)
        calls = (self.tmp / "calls").read_text()
        self.assertNotRegex(calls, r"nanosleep\(|FUTEX_WAIT\w*(\|\w+)*, \d+, \{")
        timeouts = re.findall(r"poll\(\[.*\], [2-9], (-1|NULL|\d+|\{)", calls)
        self.assertEqual(set(timeouts) - {"NULL"}, {"-1"} if "-1" in timeouts else set())
        self.assertGreaterEqual(len(timeouts), LONG)


class Catalog(TestCase):
    def import_events(self, events):
        self.write("tree/x86/mapfile.csv", "Family-model,Version,Filename,EventType\n"
                   "GenuineIntel-6-4E,v1,skylake,core\n")
        self.write("tree/x86/skylake/cache.json", events)
        self.pmtop("catalog", "import", "tree")
        return next(self.data_dir.rglob("cache.json"))

    def test_an_import_is_not_read_until_it_is_wanted(self):
        path = self.import_events('[{"EventName": "IMPORTED.ONE", "EventCode": "0x24"}]')
        terminal = self.monitor("-e", "cs", "-I", 20, **on_fake(self, machine="skylake"))
        terminal.wait_for(re.compile(r"\d k/s"))
        path.write_text(path.read_text().replace("ONE", "TWO"))
        terminal.type("/imported")
        terminal.wait_for("IMPORTED.TWO")

    def test_an_import_that_changes_the_first_screen_is_obeyed(self):
        self.import_events('[{"EventName": "MEM_LOAD_RETIRED.L3_MISS", "EventCode": "0x77"}]')
        terminal = self.monitor(**on_fake(self, machine="skylake",
                                          events=[{"config": 0x77, "rate": 21e6}]))
        terminal.wait_for(re.compile(r"llc_mpki[^\n│]*\b7\.00"))


class Exit(TestCase):
    def test_the_process_that_closes_tracepoints_holds_nothing_else_and_they_are_disabled(self):
        self.require_counting("cpus")
        self.require_program("strace")
        # LeakSanitizer cannot run in a traced process.
        self.env["ASAN_OPTIONS"] = self.env.get("ASAN_OPTIONS", "") + ":detect_leaks=0"
        self.command(["strace", "-ff", "-y", "-o", "calls", self.program(), "stat", "-n1", "-I10",
                      "-e", "sched:sched_process_f*"], tracefs=True)
        traces = [path.read_text() for path in self.tmp.glob("calls.*")]
        parent, = (trace for trace in traces if "perf_event_open(" in trace)
        helper, = (trace for trace in traces if "setsid(" in trace)
        spans = re.findall(r"close_range\((\d+)\S*, (\d+)\S*, 0\) += 0", helper)
        if not spans:
            self.skipTest("this kernel has no close_range()")
        kept = set(range(1000))
        for first, last in spans:
            kept -= set(range(int(first), min(int(last), 1000) + 1))
        disabled = re.findall(r"ioctl\((\d+)<anon_inode:\[perf_event\]>, PERF_EVENT_IOC_DISABLE",
                              parent)
        self.assertTrue(kept)
        self.assertLessEqual(kept, set(map(int, disabled)))
