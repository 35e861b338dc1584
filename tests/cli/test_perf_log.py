"""`replay` of logs in the layouts of perf stat -x and -j."""

from support import TestCase, jsonl_rows, one_row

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
            PLAIN.replace("\n", "\r"), crlf.encode("utf-16"), crlf.encode("utf-16-be"),
            PLAIN.encode("utf-8-sig"), PLAIN.rstrip(), PLAIN.replace("     1.", "1."),
            "caf\u00e9, said the command\n".encode("latin-1") + PLAIN.encode(),
            PLAIN + "         summary,15,,cycles,3000000000,100.00,,\n",
            PLAIN + log_of("15,,cycles")]
        for form in forms:
            with self.subTest(form):
                self.assertEqual(self.replay(form), clean)

    def test_older_and_newer_perfs(self):
        for text in ("25,cs\n", "25,,cs\n", "25,,cs,5.00%\n", "25,,cs,1000,100.00\n",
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
        self.assertEqual(self.values(log_of("1,,cs", "2,,cs")), [("cs", 1), ("cs", 2)])
        self.assertEqual(self.values(log_of("1,,cs,a", "2,,cs,b")), [("cs (a)", 1), ("cs (b)", 2)])

    def test_a_cut_log_ends_at_a_whole_interval(self):
        first = self.replay(PLAIN, "-n1")
        start = PLAIN.index("     1.5")
        for size in range(start + 6, len(PLAIN) - 20, 7):
            with self.subTest(PLAIN[start:size]):
                self.assertEqual(self.replay(PLAIN[:size]), first)
                self.assertIn("cut off", self.said)

    def test_what_is_ambiguous_gets_its_line_and_cause(self):
        for text, message in (
                (log_of("1,,cs", "1,24,,faults"), "log:2: .*decimal comma"),
                (log_of("1,,cs", "2,,a,b,c"), "log:2: .*where the name 'a' ends"),
                (log_of("1,,cs", "1.234.567,,faults"), "log:2: '1.234.567'"),
                (log_of("n/a,,cs", "1,,faults"), "log:1: 'n/a'"),
                (log_of("1,,cs", "CPU0,1,,cs"), "log:2: .*unlike the one in line 1"),
                (PLAIN + PLAIN, "log:14: another run"),
                (PLAIN + PLAIN.split("\n\n")[1], "log:14: the time goes back"),
                ("\n Performance counter stats for 'ls':\n", "log:2: .*-x, or -j"),
                ('{"counter-value" : "1e", "event" : "cs"}\n', "log:1: '1e'"),
                (log_of("1,,cs") + "x" * 2000000, "log:2: .*limit"),
                (log_of(*(f"1,,e{i}" for i in range(5000))), "log:4097: .*limit")):
            with self.subTest(message):
                self.replay(text, status=1)
                self.assertRegex(self.said, message)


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
        self.assertEqual(self.values(text, "-M", "x=cycles / (1 + #SMT_on)"), [("x", 4)])
        self.assertIn("SMT", self.said)
        self.assertEqual(self.values(text, "-M", "x=cycles / (1 + #SMT_on)", "--machine", "zen5"),
                         [("x", 2)])
        self.assertEqual(self.said, "")
        self.replay(text, "-M", "tma_retiring", status=2)
        self.assertIn("--model", self.said)

    def test_do_not_guess_the_size_of_the_machine(self):
        text = log_of("4,,cycles")
        for literal in ("num_packages", "num_dies", "num_cores", "num_cpus", "num_cpus_online"):
            options = ["-e", "cycles", "-M", f"x=cycles / #{literal}"]
            self.assertEqual(self.values(text, *options), [("cycles", 4), ("x", None)])
            self.assertIn("--machine", self.said)
        self.assertEqual(self.values(text, "-M", "x=cycles / #num_packages", "--machine", "zen5"),
                         [("x", 4)])

    def test_of_one_core_type_warn_of_an_input_that_may_be_of_both(self):
        for cycles, warns in (("cycles", True), ("cpu_atom/cycles/", False)):
            text = log_of(f"1000,,{cycles}", "1000,,cpu_atom/TOPDOWN_RETIRING.ALL/")
            rows = self.replay(text, "--model", "alderlake", "-M", "retiring")
            self.assertEqual(one_row(rows, pmu="cpu_atom")["value"], 20)
            self.assertEqual("--hybrid-merge" in self.said, warns)

    def test_of_a_hybrid_cpu_keep_the_core_types_apart(self):
        text = log_of("4,,cpu_core/cycles/", "2,,cpu_atom/cycles/", "8,,cpu_core/instructions/",
                      "1,,cpu_atom/instructions/")
        for cpu in (["--machine", "alderlake"], ["--model", "alderlake"]):
            self.assertEqual(dict(self.values(text, *cpu, "-M", "ipc", key="pmu")),
                             {"cpu_core": 2, "cpu_atom": 0.5})
        self.assertEqual(self.values(text, "-e", "cycles", key="pmu"),
                         [("cpu_core", 4), ("cpu_atom", 2)])
        self.assertEqual(self.values(text, "-M", "x=cpu_atom@cycles@"), [("x", 2)])
        self.replay(text, "-M", "ipc", status=1)
        self.assertIn("--machine", self.said)
