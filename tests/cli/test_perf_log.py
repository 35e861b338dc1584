"""`replay` of logs in the layouts of perf stat -x and -j."""

from support import FIXTURES, TestCase, jsonl_rows, one_row
from support.fake import on_fake

PLAIN = """\
# started on Mon Jan  5 10:00:00 2026

     1.000000000,2001.50,msec,task-clock,2001500000,100.00,2.001,CPUs utilized
     1.000000000,4000,,cycles,1000000000,49.75,0.000,GHz
     1.000000000,6000,,instructions,2000000000,100.00,1.50,insn per cycle
     1.000000000,,,,,,0.25,stalled cycles per insn
     1.000000000,7,,cpu/event=0x3c,cmask=1/,2000000000,100.00,,
     1.000000000,<not supported>,,branches,0,100.00,,
     1.500000000,1000.25,msec,task-clock,1000250000,100.00,2.000,CPUs utilized
     1.500000000,<not counted>,,cycles,0,0.00,,
     1.500000000,100,,instructions,1000000000,100.00,,
     1.500000000,8,,cpu/event=0x3c,cmask=1/,1000000000,100.00,,
     1.500000000,<not supported>,,branches,0,100.00,,
"""


def with_decimal_commas(text):
    return "".join(line[:16] + line[16:].replace(".", ",") for line in text.splitlines(True))


def with_separator(separator):
    return PLAIN.replace(",", separator).replace(f"0x3c{separator}", "0x3c,")


def log_of(*rows):
    return "".join(f"{row},1000,100.00,,\n" for row in rows)


class LogCase(TestCase):
    def replay(self, content, *options, status=0):
        self.write("log", content)
        result = self.pmtop("replay", "log", "--format", "jsonl", *options, status=status)
        self.said = result.stderr
        return jsonl_rows(result.stdout)

    def values(self, content, *options, key="name"):
        return [(row[key], row["value"]) for row in self.replay(content, *options)]


class Layouts(LogCase):
    def test_values_are_taken_as_already_scaled(self):
        rows = self.replay(PLAIN)
        self.assertEqual([(row["value"], row["rate"], row["coverage"], row["state"])
                          for row in rows if row["name"] in ("cycles", "task-clock", "branches")],
                         [(2001.5, 2001.5, 1, "exact"), (4000, 4000, 0.4975, "estimated"),
                          (None, None, 0, "unsupported"), (1000.25, 2000.5, 1, "exact"),
                          (None, None, 0, "not-counted"), (None, None, 0, "unsupported")])
        self.assertEqual(one_row(rows, time=1.5, name="cpu/event=0x3c,cmask=1/")["value"], 8)

    def test_the_same_in_every_form(self):
        clean = self.replay(PLAIN)
        crlf = PLAIN.replace("\n", "\r\n")
        forms = [with_separator(each) for each in (";", "\t", "|", " ", "::", " | ")] + [
            with_decimal_commas(PLAIN), with_decimal_commas(with_separator(";")), crlf,
            PLAIN.replace("\n", "\r"),
            PLAIN.encode("utf-8-sig"), PLAIN.rstrip(), PLAIN.replace("     1.", "1."),
            "caf\u00e9, said the command\n".encode("latin-1") + PLAIN.encode(),
            PLAIN.encode().replace(b"\n", b"\nbinary \0\xff\xfe output\n", 1),
            PLAIN + "         summary,15,,cycles,3000000000,100.00,,\n",
            PLAIN + log_of("15,,cycles")]
        for form in forms:
            with self.subTest(form):
                self.assertEqual(self.replay(form), clean)

    def test_older_and_newer_perfs(self):
        for text in ("25,,cs,1000,100.00\n", "25,,cs,1000,100,,\n",
                     "25,,cs,5.00%,1000,100.00,,\n", "25,,cs,1000,100.00,5.00%,,\n",
                     "25,,cs,5,00%,1000,100,00,,\n", "25,,cs,/,1000,100.00,,\n",
                     "25,,cs,a.slice,0.10%,1000,100.00,,\n",
                     '{"counter-value" : "25.000000", "unit" : "", "event" : "cs", "event-runtime"'
                     ' : 9, "pcnt-running" : 100.00, "metric-value" : -nan, "metric-unit" : ""}\n',
                     '{"counter-value" : "25,000000", "event" : "cs", "pcnt-running" : 100,00, }\n',
                     '{"metricgroup" : "x"}\n{"cache" : "S0-D0-L3-ID0", "counters" : 4, '
                     '"counter-value" : "25.000000", "event" : "cs", "metric-value" : "none", '
                     '"metric-threshold" : "good"}\n{"metric-value" : "1.0"}\n'):
            with self.subTest(text):
                self.assertEqual(self.values(text), [("cs", 25)])

    def test_without_a_duration_there_is_no_rate(self):
        rows = self.replay(log_of("25,,cs"), "-e", "cs", "-M", "x=cs/duration_time")
        self.assertEqual([(row["rate"], row["state"]) for row in rows],
                         [(None, "exact"), (None, "undefined")])
        rows = self.replay(log_of("25,,cs", "500000000,ns,duration_time"))
        self.assertEqual((rows[0]["time"], rows[0]["rate"]), (0.5, 50))

    def test_without_a_duration_there_is_no_time(self):
        self.assertIsNone(one_row(self.replay(log_of("25,,cs")))["time"])
        for form, start in (("--format=csv", ",all,cs,25,"), ("--format=table", " +all +25 "),
                            ("-x,", "25,,cs,"), ("-j", '{"counter-value"')):
            self.assertRegex(self.pmtop("replay", "log", form).stdout.splitlines()[-1], "^" + start)

    def test_places(self):
        for first, second, split, scopes in (
                ("CPU0", "CPU12", "-A", ["cpu0", "cpu12"]),
                ("S0,4", "S1,4", "--per-socket", ["socket0", "socket1"]),
                ("S0-D0,4", "S1-D1,4", "--per-socket", ["socket0", "socket1"]),
                ("S0-D0-CLS0,4", "S1-D0-CLS8,4", "--per-socket", ["socket0", "socket1"]),
                ("S0-C0,2", "S0-C3,2", "--per-core", ["socket0-core0", "socket0-core3"]),
                ("S0-D0-C0,2", "S1-D0-C0,2", "--per-socket", ["socket0", "socket1"]),
                ("N0,8", "N1,8", "--per-node", ["node0", "node1"]),
                ("a,b c-7", "kworker/0:1-H-12", "--per-process",
                 ["pid7", "pid12", "unattributed"])):
            for time in ("", "     2.000000000,"):
                with self.subTest(first=first, time=time):
                    text = log_of(f"{time}{first},10,,cs", f"{time}{second},20,,cs")
                    self.assertEqual(self.values(text, key="scope"), [("all", 30)])
                    self.assertEqual(self.values(text, split, key="scope"),
                                     list(zip(scopes, [10, 20, 0])))

    def test_perfs_timers_are_not_summed_over_threads(self):
        text = log_of("a-1,500,ns,duration_time", "b-2,500,ns,duration_time", "a-1,3,,cs",
                      "b-2,4,,cs")
        self.assertEqual(self.values(text), [("duration_time", 500), ("cs", 7)])

    def test_an_event_on_none_of_a_cores_cpus_is_not_missing_there(self):
        for cpus, state in ((0, "exact"), (1, "partial")):
            text = (log_of("S0-D0-C0,1,2.50,Joules,power/energy-pkg/") +
                    f"S0-D0-C1,{cpus},<not counted>,Joules,power/energy-pkg/,0,100.00,,\n")
            row = one_row(self.replay(text))
            self.assertEqual((row["value"], row["state"]), (2.5, state))

    def test_perfs_layout_comes_back(self):
        text = log_of("     1.000000000,S0-D0-C0,2,10,,cs", "     1.000000000,S0-D0-C1,2,9,,cs")
        self.write("log", text)
        self.assertEqual(self.pmtop("replay", "log", "--per-core", "-x,").stdout, text)

    def test_a_split_that_the_log_lacks_is_refused(self):
        for row, split, fix in (("1,,cs", "-A", "-A"), ("S0,2,1,,cs", "--per-core", "-A"),
                                ("CPU0,1,,cs", "--per-socket", "--machine"),
                                ("1,,cs", "--per-process", "--per-thread")):
            self.replay(log_of(row), split, status=1)
            self.assertIn(fix, self.said)
        self.assertEqual(self.values(log_of("CPU0,1,,cs", "CPU1,2,,cs"), "--per-socket",
                                     "--machine", "zen5", key="scope"), [("socket0", 3)])

    def test_an_event_twice_and_in_two_cgroups(self):
        self.assertEqual(self.values(log_of("1,,cs", "1,,cs")), [("cs", 1), ("cs", 1)])
        self.assertEqual(self.values(log_of("1,,cs", "5,,faults", "2,,cs")),
                         [("cs", 1), ("faults", 5), ("cs", 2)])
        self.assertEqual(self.values(log_of("1,,cs,a", "2,,cs,b")), [("cs (a)", 1), ("cs (b)", 2)])

    def test_a_cut_log_ends_at_a_whole_interval(self):
        first = self.replay(PLAIN, "-n1")
        start = PLAIN.index("     1.5")
        for size in range(start + 6, len(PLAIN) - 20, 7):
            with self.subTest(PLAIN[start:size]):
                self.assertEqual(self.replay(PLAIN[:size]), first)
                self.assertIn("cut off", self.said)

    def test_an_event_that_has_left_does_not_make_the_end_look_cut(self):
        text = log_of("1.0,1,,cs", "1.0,1,,faults", "2.0,2,,cs", "3.0,3,,cs")
        self.assertEqual(self.values(text, "-e", "cs"), [("cs", 1), ("cs", 2), ("cs", 3)])

    def test_what_is_ambiguous_gets_its_line_and_cause(self):
        for text, message in (
                (log_of("1,,cs", "1,24,,faults"), "log:2: .*decimal comma"),
                (log_of("1,,cs", "2,,a,b,c"), "log:2: .*where the name 'a' ends"),
                (log_of("1,,cs", "1.234.567,,faults"), "log:2: '1.234.567'"),
                (log_of("1,,cs") + "2,,faults,n/a,100.00,,\n", "log:2: .*nanoseconds"),
                (log_of("1,,cs") + "2,,faults,1.0E+03,100,00,,\n", "log:2: .*faults"),
                (log_of("1,,cs") + "2,,faults,1000,n/a,,\n", "log:2: .*percentage"),
                (log_of("n/a,,cs", "1,,faults"), "log:1: 'n/a'"),
                (log_of("1,,cs", "CPU0,1,,cs"), "log:2: .*unlike the one in line 1"),
                (PLAIN + PLAIN, "log:14: another run"),
                (PLAIN + PLAIN.split("\n\n")[1], "log:14: the time goes back"),
                ('{"counter-value" : "1e", "event" : "cs"}\n', "log:1: '1e'"),
                (log_of("1,,cs") + "x" * 2000000, "log:2: .*limit"),
                (log_of(*(f"1,,e{i}" for i in range(5000))), "log:4097: .*limit")):
            with self.subTest(message):
                self.replay(text, status=1)
                self.assertRegex(self.said, message)


STARTED = "# started on Mon Jan  5 10:00:00 2026\n\n"


def as_csv(time, value, event="cs", running=12345, cpu=None):
    lead = ("" if time is None else f"{time:16.9f},") + ("" if cpu is None else f"CPU{cpu},")
    return f"{lead}{value},,{event},{running},100.00,,\n"


def as_json(time, value, event="cs", running=12345, cpu=None):
    lead = ("" if time is None else f'"interval" : {time:.9f}, ') + (
        "" if cpu is None else f'"cpu" : "{cpu}", ')
    return (f'{{{lead}"counter-value" : "{value:f}", "unit" : "", "event" : "{event}", '
            f'"event-runtime" : {running}, "pcnt-running" : 100.00}}\n')


class Durations(LogCase):
    def assert_rates(self, times, expected, starts=("", STARTED), rows=lambda row, t: row(t, 700)):
        for start in starts:
            for row in (as_csv, as_json):
                with self.subTest(times=times, start=start, row=row.__name__):
                    found = self.replay(start + "".join(rows(row, time) for time in times),
                                        "-e", "cs")
                    self.assertEqual([each["rate"] for each in found], expected)
                    self.assertEqual("no rates" in self.said, None in expected)

    def test_of_a_whole_log_are_all_known(self):
        self.assert_rates([1, 2, 3, 3.5], [700, 700, 700, 1400])
        self.assert_rates([1, 2], [700, 700])
        self.assert_rates([1, 1.1], [700, 7000], starts=[STARTED])
        self.assert_rates([0.5], [1400], starts=[STARTED])

    def test_do_not_reach_back_over_missing_lines(self):
        self.assert_rates([41, 42, 43], [None, 700, 700])
        self.assert_rates([2, 3, 4], [None, 700, 700])
        self.assert_rates([1, 2, 4, 5, 9], [700, 700, None, 700, None])
        self.assert_rates([1, 5, 6], [700, None, 700])
        self.assert_rates([41, 80, 81, 82, 82.5], [None, None, 700, 700, 1400])
        self.assert_rates([43], [None], starts=[""])
        self.assert_rates([42, 43], [None, None], starts=[""])

    def test_are_taken_from_what_perf_measured(self):
        def timer(row, time):
            return row(time, 700) + row(time, 10**9, "duration_time")

        def cpus(row, time):
            return "".join(row(time, 350, running=10**9, cpu=cpu) for cpu in (0, 1))

        for rows in (timer, cpus):
            self.assert_rates([41, 42, 43, 50], [700] * 4, rows=rows)
            self.assert_rates([43], [700], starts=[""], rows=rows)
        self.assert_rates([2, 4, 6], [700] * 3, rows=timer)
        self.assert_rates([2, 4, 6], [None] * 3, rows=cpus)

    def test_are_long_where_perf_itself_was_held_up(self):
        self.assert_rates([1, 2, 3, 7, 8], [700, 700, 700, 175, 700], rows=lambda row, time: row(
            time, 700, running=8 * 10**9 * (4 if time == 7 else 1)))

    def test_are_not_a_cgroups_time_on_a_cpu(self):
        text = "".join(f"CPU{cpu},5,,cs,a.slice,2000000,100.00,,\n" for cpu in (0, 1))
        self.assertIsNone(one_row(self.replay(text))["rate"])

    def test_are_the_same_from_a_pipe(self):
        text = "".join(as_csv(time, 1, f"e{i}") for time in (41, 42, 43, 44) for i in range(1500))
        self.write("log", text)
        piped = self.command(["sh", "-c", 'cat log | "$0" replay - --format csv', self.program()])
        self.assertEqual(piped.stdout, self.pmtop("replay", "log", "--format", "csv").stdout)
        self.assertEqual(len(piped.stdout.splitlines()), 6001)

    def test_a_tail_that_starts_within_an_interval_is_partial_there(self):
        rows = [as_csv(time, 10, event, cpu=cpu) for time in (41, 42, 43)
                for event in ("faults", "cs") for cpu in (0, 1)]
        self.assertEqual([(row["name"], row["value"], row["state"])
                          for row in self.replay("".join(rows[3:]), "-n2")],
                         [("faults", None, "not-counted"), ("cs", 10, "partial"),
                          ("faults", 20, "exact"), ("cs", 20, "exact")])
        total = log_of("CPU1,10,,faults", "CPU0,10,,cs", "CPU1,10,,cs")
        self.assertEqual([row["state"] for row in self.replay(total)], ["partial", "exact"])

    def test_threads_may_be_missing_beside_missing_lines(self):
        text = log_of(*(f"{time:.9f},a-1,5,,cs" for time in (41, 42, 43, 44, 50, 51)))
        self.assertEqual([row["state"] for row in self.replay(text)],
                         ["partial", "exact", "exact", "partial", "partial", "exact"])


class Runs(LogCase):
    def assert_refused_at(self, line, text, printed=0):
        self.assertEqual(len(self.replay(text, status=1)), printed)
        self.assertRegex(self.said, f"log:{line}: .*each run of perf in a file of its own")

    def test_of_a_loop_are_never_merged(self):
        for row in (as_csv, as_json):
            for cycles in ((1000, 2000, 4000), (1000, 1001, 1002)):
                runs = [row(None, each, "cycles") + row(None, 4000, "instructions")
                        for each in cycles]
                with self.subTest(runs):
                    self.assert_refused_at(3, "".join(runs))
                    self.assert_refused_at(5, STARTED + "".join(runs))
                    self.assert_refused_at(5, "".join(STARTED + run for run in runs))
            self.assert_refused_at(2, row(None, 7) + row(None, 7, running=12346))
            self.assert_refused_at(3, row(None, 7) + row(None, 1, "a") + row(None, 7, running=99999)
                                   + row(None, 1, "b"))
            self.assert_refused_at(3, row(None, 7, "a") + "second run\n" + row(None, 1, "b"))
        self.assert_refused_at(2, as_csv(None, 7, "a") + as_json(None, 1, "b"))

    def test_may_count_an_event_in_two_groups(self):
        text = ("9000,,cycles,500000,50.00,,\n1,,a,500000,50.00,,\n"
                "5000,,cycles,499000,49.90,,\n2,,b,499000,49.90,,\n")
        self.assertEqual(self.values(text),
                         [("cycles", 9000), ("a", 1), ("cycles", 5000), ("b", 2)])

    def test_with_intervals_are_told_apart_although_the_time_goes_on(self):
        for row in (as_csv, as_json):
            self.assert_refused_at(2, "".join(row(time, 5) for time in (0.5, 1, 2, 3, 4)), 1)
            self.assert_refused_at(3, "".join(row(ms / 1e3, 5) + row(ms / 1e3, ms * 10**6,
                                                                     "duration_time")
                                              for ms in (300, 500)), 2)


class OtherText(LogCase):
    LIKE_ROWS = ("1; 2; go", "1,apple", "25,,pears", "3,kg,plums,12,50", "1,a,b,2,3,4,5",
                 "1,2,3,4,5,6,7,8", "10|x|y", "2026-01-05,12,ok,200,35", "5 of 7 done 12 50",
                 "1.5,7,,things", '{"count": 1, "event": "x"}', "12,abc,def,ghi,jkl")

    def test_makes_no_event(self):
        for line in self.LIKE_ROWS:
            with self.subTest(line):
                self.assertEqual(self.replay(f"{line}\n", status=1), [])
                for row in (as_csv, as_json):
                    self.assertEqual(self.values(f"{line}\n{row(None, 5)}{line}\n"), [("cs", 5)])
                    self.assertEqual(self.values(f"{line}\n{row(1, 5)}{line}\n{row(2, 6)}"),
                                     [("cs", 5), ("cs", 6)])

    def test_before_a_row_on_its_line_is_passed_over(self):
        times = (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11)
        for text in ("working...", "a,b;c ", "###", "step 1", "{"):
            for row in (as_csv, as_json, lambda *fields: as_csv(*fields).lstrip()):
                with self.subTest(text + row(1, 5)):
                    log = row(1, 5) + "".join(text + row(time, 5) for time in times[1:])
                    self.assertEqual([(each["time"], each["rate"]) for each in self.replay(log)],
                                     [(time, 5) for time in times])
        self.assertEqual(self.values("working..." + as_csv(1, 5)), [("cs", 5)])
        for log in ("step 1" + as_csv(1, 5).lstrip(), "step 1" + as_csv(None, 5)):
            self.replay(log, status=1)
            self.assertRegex(self.said, "log:1: .*command's output.*-o FILE")

    def test_of_perfs_own_gets_no_warning(self):
        for lead in ("", "1.000000000,", "1.000000000,S0,4,"):
            for variance in ("", "0.50%,"):
                heading = (f"{lead},{variance}900,100.00,,,,Group\n{lead},,,,,40.0,%  share\n"
                           f"{lead},{variance}900,100.00,,,10.0,%  other\n")
                row = f"{lead}30,,cs,{variance}900,100.00,,\n"
                for text in (row + heading, heading + row):
                    with self.subTest(text):
                        self.assertEqual(self.values(STARTED + text), [("cs", 30)])
                        self.assertEqual(self.said, "")

    def test_of_metric_only_is_named(self):
        for text in ("time,GHz,insn per cycle,\n0.100000000,2.5,1.5,\n", " time,\n  0.050000000,\n",
                     "GHz,insn per cycle,\n2.5,1.5,\n", "time,cpu,GHz,\n0.100000000,CPU0,2.5,\n",
                     '{"interval" : 0.100000000, "GHz" : "2.5"}\n', '{"GHz" : "2.5"}\n'):
            with self.subTest(text):
                self.replay(text, status=1)
                self.assertIn("--metric-only", self.said)


class Clocks(LogCase):
    def test_are_in_milliseconds_from_any_perf(self):
        for text in (log_of("2500000,,task-clock"), log_of("2500000,ns,cpu-clock:u"),
                     log_of("2.500000,,task-clock"), as_json(None, 2500000, "cpu-clock")):
            with self.subTest(text):
                row = one_row(self.replay(text))
                self.assertEqual((row["value"], row["unit"]), (2.5, "msec"))
        text = log_of("1.000000000,<not counted>,,task-clock", "2.000000000,2500000,,task-clock")
        self.assertEqual(self.values(text, "-M", "ns=task-clock"), [("ns", None), ("ns", 2500000)])


class Metrics(LogCase):
    def test_need_nothing_of_the_host(self):
        rows = self.replay(PLAIN, "-M", "ipc", "-M", "ns=task-clock")
        self.assertEqual([(row["value"], row["state"]) for row in rows],
                         [(1.5, "estimated"), (2001500000, "exact"),
                          (None, "not-counted"), (1000250000, "exact")])

    def test_match_in_any_case_and_through_aliases(self):
        text = log_of("4,,CPU-CYCLES", "6,,cpu/Instructions/", "2,,context-switches")
        self.assertEqual(self.values(text, "-M", "ipc", "-e", "cs"), [("ipc", 1.5), ("cs", 2)])

    def test_take_a_vendors_cycles_and_instructions_for_the_generic_ones(self):
        for cycles, instructions in (("CPU_CLK_UNHALTED.THREAD", "inst_retired.any"),
                                     ("ls_not_halted_cyc", "ex_ret_instr"),
                                     ("armv8_pmuv3_0/cpu_cycles/", "armv8_pmuv3_0/inst_retired/")):
            text = log_of(f"4,,{cycles}", f"6,,{instructions}")
            self.assertEqual(self.values(text, "-M", "ipc"), [("ipc", 1.5)])
        for other in ("CPU_CLK_UNHALTED.THREAD_ANY", "CPU_CLK_UNHALTED.THREAD:k",
                      "cpu/CPU_CLK_UNHALTED.THREAD,cmask=1/"):
            self.replay(log_of(f"4,,{other}", "6,,instructions"), "-M", "ipc", status=1)

    def test_of_a_vendor_take_generic_cycles_when_the_log_lacks_its_own(self):
        rows = ["100,,cycles", "200,,ex_ret_ops"]
        options = ["--model", "amdzen5", "-M", "retiring"]
        self.assertEqual(self.values(log_of(*rows), *options), [("retiring", 25)])
        self.assertEqual(self.values(log_of(*rows, "50,,ls_not_halted_cyc"), *options),
                         [("retiring", 50)])

    def test_of_user_mode_only_when_the_whole_log_is(self):
        row = one_row(self.replay(log_of("4,,cycles:u", "6,,instructions:u"), "-M", "ipc"))
        self.assertEqual((row["value"], row["mode"]), (1.5, "user"))
        self.replay(log_of("4,,cycles", "6,,instructions:u"), "-M", "ipc", status=1)
        self.assertIn("needs instructions: it is not in the log", self.said)

    def test_have_no_zero_for_what_user_mode_cannot_see(self):
        text = log_of("0,,context-switches:u", "50,,page-faults:u", "7,,syscalls:sys_enter_read:u")
        self.assertEqual([(row["value"], row["state"]) for row in self.replay(text)],
                         [(None, "no-permission"), (50, "exact"), (7, "exact")])
        self.assertEqual(self.values(text, "-e", "cs,faults", "-M", "x=cs / faults"),
                         [("cs", None), ("faults", 50), ("x", None)])
        self.assertIn("only user mode", self.said)

    def test_of_the_cpu_that_is_named(self):
        self.write("m.json", '[{"MetricName": "m", "MetricExpr": "#target_cpu + '
                             'L2_RQSTS.MISS / cpu@UOPS_ISSUED.ANY\\\\,cmask\\\\=1@"}]')
        rows = ["6,,l2_rqsts.miss", "3,,cpu/uops_issued.any,cmask=1/"]
        for cpu in (["--model", "skylake"], ["--machine", "skylake"], []):
            options = [*cpu, "--catalog", "m.json", "-M", "m"]
            self.assertEqual(self.values(log_of(*rows), *options), [("m", 3)])
            self.assertEqual(self.values(log_of(*(f"a-1,{row}" for row in rows)), *options),
                             [("m", 2)])

    def test_say_what_only_the_machine_could_tell(self):
        text = log_of("4,,cycles")
        options = ["-e", "cycles", "-M", "x=cycles / (1 + #SMT_on)"]
        self.assertEqual(self.values(text, *options), [("cycles", 4), ("x", None)])
        self.assertRegex(self.said, "SMT_on.*--machine")
        for active, value in (("0", 4), ("1", 2)):
            self.write("smt.json", '{"arch": "x86_64", "files": '
                                   f'{{"/sys/devices/system/cpu/smt/active": "{active}"}}}}')
            self.assertEqual(self.values(text, *options, "-M", "y=cycles / #num_cpus",
                                         "--machine", "smt.json", "--model", "skylake"),
                             [("cycles", 4), ("x", value), ("y", None)])
        self.assertEqual(self.values(text, "-M", "x=cycles / (1 + #SMT_on)", "--machine", "zen5"),
                         [("x", 2)])
        self.assertEqual(self.said, "")
        self.replay(text, "-M", "tma_retiring", status=2)
        self.assertIn("--model", self.said)

    def test_do_not_choose_between_formulas_for_smt_on_and_off(self):
        text = log_of("4,,cycles", "8,,instructions")
        options = ["--catalog", FIXTURES / "metrics/older-topdown.json", "-M", "Retiring"]
        self.assertEqual(self.values(text, *options, "--machine", "skylake"), [("Retiring", 1)])
        self.assertEqual(self.replay(text, *options, status=1), [])
        self.assertRegex(self.said, "SMT_on.*--machine")

    def test_do_not_guess_the_size_of_the_machine(self):
        text = log_of("4,,cycles")
        for literal in ("num_packages", "num_dies", "num_cores", "num_cpus", "num_cpus_online",
                        "has_pmem"):
            options = ["-e", "cycles", "-M", f"x=cycles / #{literal}"]
            self.assertEqual(self.values(text, *options), [("cycles", 4), ("x", None)])
            self.assertIn("--machine", self.said)
        self.assertEqual(self.values(text, "-M", "x=cycles / #num_packages", "--machine", "zen5"),
                         [("x", 4)])

    def test_of_one_core_type_take_no_input_that_may_be_of_both(self):
        for cycles, value in (("cycles", None), ("cpu_atom/cycles/", 20)):
            text = log_of(f"1000,,{cycles}", "1000,,cpu_atom/TOPDOWN_RETIRING.ALL/")
            rows = self.replay(text, "--model", "alderlake", "-e", cycles, "-M", "retiring")
            self.assertEqual(one_row(rows, name="retiring", pmu="cpu_atom")["value"], value)
            self.assertEqual("--hybrid-merge" in self.said, value is None)

    def test_of_one_core_type_take_only_its_share_of_the_clock(self):
        total = log_of("3000000000,,cpu_core/cycles/", "4000000000,,cpu_atom/cycles/",
                       "3000.00,msec,cpu-clock")
        by_cpu = log_of("CPU0,3000000000,,cpu_core/cycles/",
                        *(f"CPU{cpu},2000000000,,cpu_atom/cycles/" for cpu in (1, 2)),
                        *(f"CPU{cpu},1000.00,msec,cpu-clock" for cpu in (0, 1, 2)))
        for cpu in (["--machine", "alderlake"], ["--model", "alderlake"], []):
            with self.subTest(cpu):
                options = [*cpu, "-M", "effective_frequency"]
                self.assertEqual(dict(self.values(by_cpu, *options, key="pmu")),
                                 {"cpu_core": 3, "cpu_atom": 2})
                self.assertEqual(self.replay(total, *options, status=1), [])
                self.assertRegex(self.said, "cpu-clock for one core type.*-A")

    def test_of_one_core_type_take_no_whole_clock_from_a_recording(self):
        self.pmtop("stat", "--record", "log", "-e", "cycles,cpu-clock", "true",
                   **on_fake(self, machine="alderlake"))
        said = self.pmtop("replay", "log", "-j", "-M", "effective_frequency", status=1).stderr
        self.assertRegex(said, "cpu-clock for one core type.*record with -A")

    def test_of_big_and_little_cores_keep_them_apart(self):
        big, little = "armv8_cortex_a72", "armv8_cortex_a53"
        text = log_of(f"4,,{big}/cycles/", f"2,,{little}/cycles/", f"1,,{little}/instructions/",
                      f"8,,{big}/instructions/")
        self.assertEqual(dict(self.values(text, "-M", "ipc", key="pmu")), {big: 2, little: 0.5})
        self.assertEqual(self.values(text, "-M", f"x={little}@cycles@"), [("x", 2)])

    def test_of_a_hybrid_cpu_keep_the_core_types_apart(self):
        text = log_of("4,,cpu_core/cycles/", "2,,cpu_atom/cycles/", "8,,cpu_core/instructions/",
                      "1,,cpu_atom/instructions/")
        for cpu in (["--machine", "alderlake"], ["--model", "alderlake"], []):
            self.assertEqual(dict(self.values(text, *cpu, "-M", "ipc", key="pmu")),
                             {"cpu_core": 2, "cpu_atom": 0.5})
        self.assertEqual(self.values(text, "-e", "cycles", key="pmu"),
                         [("cpu_core", 4), ("cpu_atom", 2)])
        self.assertEqual(self.values(text, "-M", "x=cpu_atom@cycles@"), [("x", 2)])
        text = log_of("4,,cpu_core/cycles/", "8,,cpu_core/instructions/")
        self.assertEqual(dict(self.values(text, "-M", "ipc", key="pmu")),
                         {"cpu_core": 2, "cpu_atom": None})
