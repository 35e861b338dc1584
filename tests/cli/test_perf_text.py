"""`replay` of perf stat's default layout, as people paste it."""

import random
import re

from support import TestCase, jsonl_rows, one_row

HEADING = "\n Performance counter stats for './toy':\n\n"
ROWS = """\
          1,250.00 msec task-clock                       #    2.500 CPUs utilized
             5,207      page-faults                      #    4.166 K/sec
       750,000,000      cycles                           #    0.600 GHz              (80.00%)
     1,500,000,000      instructions                     #    2.00  insn per cycle
                                                  #    0.25  stalled cycles per insn  (50.00%)
   <not supported>      branches
     <not counted>      branch-misses                                                (0.00%)
                 7      cpu/event=0x3c,cmask=1/
"""
FOOTER = """
       0.500000000 seconds time elapsed

       1.000000000 seconds user
       0.250000000 seconds sys

Some events weren't counted. Try disabling the NMI watchdog:
\techo 0 > /proc/sys/kernel/nmi_watchdog
\tperf stat ...
\techo 1 > /proc/sys/kernel/nmi_watchdog
"""
TOTALS = HEADING + ROWS + FOOTER
WANTED = [("task-clock", 1250, 1), ("page-faults", 5207, 1), ("cycles", 750e6, 0.8),
          ("instructions", 1500e6, 0.5), ("branches", None, None), ("branch-misses", None, None),
          ("cpu/event=0x3c,cmask=1/", 7, 1)]
HEADER = "#           time             counts unit events\n"


def in_locale(text, thousands, decimal):
    """perf writes the time of an interval with a point everywhere."""
    return re.sub(r"(?<=\d)[,.](?=\d)(?!\d{9} (?!seconds))",
                  lambda mark: thousands if mark[0] == "," else decimal, text)


def totals(*rows):
    return HEADING + "".join(f"{row}\n" for row in rows) + FOOTER


def intervals(rows, count=3):
    return "".join(f"{second:6}.000000000 {row}\n"
                   for second in range(1, count + 1) for row in rows.splitlines())


class TextCase(TestCase):
    def replay(self, content, *options, status=0):
        self.write("log", content)
        result = self.pmtop("replay", "log", "--format", "jsonl", *options, status=status)
        self.said = result.stderr
        return jsonl_rows(result.stdout)

    def values(self, content, *options):
        return [(row["name"], row["value"], None if row["value"] is None else row["coverage"])
                for row in self.replay(content, *options)]

    def refused(self, content, message):
        self.assertEqual(self.replay(content, status=1), [])
        self.assertRegex(self.said, message)


class Totals(TextCase):
    def test_has_values_rates_and_metrics(self):
        self.assertEqual(self.values(TOTALS), WANTED)
        self.assertNotIn("passed over", self.said)
        cycles = one_row(self.replay(TOTALS), name="cycles")
        self.assertEqual((cycles["time"], cycles["rate"], cycles["state"]),
                         (0.5, 1.5e9, "estimated"))
        self.assertEqual(self.values(TOTALS, "-M", "ipc"), [("ipc", 2, 0.5)])

    def test_no_running_time_is_made_up(self):
        self.write("text", TOTALS)
        self.assertIn("750000000,,cycles,,80.00,,\n", self.pmtop("replay", "text", "-x,").stdout)
        for layout in ("-x,", "-j"):
            self.assertEqual(self.values(self.pmtop("replay", "text", layout).stdout), WANTED)

    def test_any_locale(self):
        for marks in (("", "."), ("", ","), (".", ","), (" ", ","), ("\u202f", ","), ("\xa0", ","),
                      ("'", "."), ("\u2019", "."), ("\u066c", "\u066b")):
            with self.subTest(marks):
                self.assertEqual(self.values(in_locale(TOTALS, *marks)), WANTED)
                self.assertEqual(self.values(in_locale(HEADER + intervals(ROWS), *marks)),
                                 WANTED * 3)
        self.assertEqual(self.values(totals("  1,50,00,000      a", "  1500,0000      b")),
                         [("a", 15e6, 1), ("b", 15e6, 1)])

    def test_as_people_paste_it(self):
        for name, text in {
                "quoted": re.sub("(?m)^", "> ", TOTALS),
                "crlf": TOTALS.replace("\n", "\r\n"),
                "collapsed": re.sub(" +", " ", TOTALS),
                "flush": re.sub("(?m)^ +", "", TOTALS),
                "from a web page": TOTALS.replace(" ", "\xa0"),
                "double spaced": TOTALS.replace("\n", "\n\n"),
                "tabs": TOTALS.replace(" " * 6, "\t"),
                "wrapped": TOTALS.replace("0.600 GHz",
                                          "\n0.600 GHz").replace("per cycle", "\nper cycle"),
                "fenced": f"I ran:\n```\n$ perf stat ./toy{TOTALS}```\n2 questions\n",
                "no heading": ROWS + FOOTER,
                "no footer": HEADING + ROWS + "\n   3      more\n",
                "rows alone": ROWS,
                "no last newline": HEADING + ROWS.rstrip()
        }.items():
            with self.subTest(name):
                self.assertEqual(self.values(text), WANTED)

    def test_a_cut_percentage_never_leaves_an_estimate_exact(self):
        for percent in ("(80.00%)", "(50.00%)"):
            for at in range(1, len(percent)):
                for rest in ("", "\n" + percent[at:]):
                    with self.subTest(cut=percent[:at] + rest):
                        self.replay(TOTALS.replace(percent, percent[:at] + rest), status=1)
                        self.assertRegex(self.said, r"log:\d+: the percentage at the end of")

    def test_a_spread_may_be_wrapped_at_its_bracket(self):
        wrapped = TOTALS.replace("(80.00%)", "(\n+-  0.02% )  (80.00%)")
        self.assertEqual(self.values(wrapped), WANTED)

    def test_one_run_may_count_a_tracepoint_under_two_filters(self):
        name = "syscalls:sys_enter_write"
        self.assertEqual(self.values(totals(f"{30:18}      {name}", f"{1:18}      {name}")),
                         [(name, 30, 1), (name, 1, 1)])

    def test_repeats_give_their_means(self):
        rows = self.replay(HEADING.replace(":", " (3 runs):") + """\
             5,202      faults             #  323.863 K/sec      ( +-  0.02% )  (75.00%)
                12      cs                                       ( +- 16.85% )

           # Table of individual measurements:
           0.03969 (+0.00301) ##

           # Final result:
           0.25000 +- 0.00385 seconds time elapsed  ( +- 10.50% )
""")
        self.assertEqual([(row["value"], row["coverage"], row["time"]) for row in rows],
                         [(5202, 0.75, 0.25), (12, 1, 0.25)])
        self.assertEqual(self.said, "")

    def test_older_perfs(self):
        self.assertEqual(
            self.values(totals("      1249.500000 task-clock:u (msec)  #    0.999 CPUs utilized",
                               "        3,000,000 cycles:u             #    3.843 GHz    [83.25%]",
                               "               12 r1a8:u")),
            [("task-clock:u", 1249.5, 1), ("cycles:u", 3e6, 0.8325), ("r1a8:u", 12, 1)])

    def test_units_cgroups_and_uncore_names(self):
        rows = self.replay(
            totals("        12.50 Joules power/energy-pkg/", "     3.25 mW   odd/draw/",
                   "           40        cas_count [uncore_imc_0]",
                   "            5        cs         a/b #  1.0 /sec",
                   "            6        cs         /"))
        self.assertEqual([(row["name"], row["value"], row["unit"]) for row in rows],
                         [("power/energy-pkg/", 12.5, "Joules"), ("odd/draw/", 3.25, "mW"),
                          ("cas_count [uncore_imc_0]", 40, ""), ("cs (a/b)", 5, ""),
                          ("cs (/)", 6, "")])

    def test_hybrid_rows_and_perfs_own_top_down(self):
        text = totals("     4,000      cpu_core/cycles/",
                      "     4,000      cpu_atom/cycles/    (25.00%)",
                      "     6,000      cpu_core/instructions/  #  1.50  insn per cycle",
                      "         TopdownL1 (cpu_core)           #  32.0 %  tma_backend_bound",
                      "                                        #   8.0 %  tma_retiring   (10.00%)",
                      "     2,000      cpu_atom/instructions/    (25.00%)")
        self.assertEqual([(row["pmu"], row["value"], row["coverage"])
                          for row in self.replay(text, "-M", "ipc")], [("cpu_atom", 0.5, 0.25),
                                                                       ("cpu_core", 1.5, 1)])
        self.assertEqual(self.said, "")

    def test_gives_top_down(self):
        shares = {"retiring": 4, "bad-spec": 1, "fe-bound": 2, "be-bound": 3}
        text = totals(
            "    10,000,000      slots", "     0      INT_MISC.UOP_DROPPING",
            *(f"     {share},000,000      topdown-{name}" for name, share in shares.items()))
        rows = self.replay(text, "--model", "sapphirerapids", "-M", "TopdownL1")
        self.assertEqual(sorted(round(row["value"]) for row in rows), [10, 20, 30, 40])

    def test_scopes(self):
        for option, scopes, wanted in (("-A", ["CPU0   ", "CPU1   "], ["cpu0", "cpu1"]),
                                       ("--per-core", ["S0-D0-C0     2", "S0-D0-C1     2"],
                                        ["socket0-core0", "socket0-core1"
                                         ]), ("--per-socket", ["S0     4",
                                                               "S1     4"], ["socket0", "socket1"]),
                                       ("--per-node", ["N0     4", "N1     4"], ["node0", "node1"]),
                                       ("--per-process", ["    Web Content-41  ",
                                                          "   7 up-2-42  "], ["pid41", "pid42"])):
            rows = "".join(f"{scope}         {count} 000      cs     #  1,0 /sec\n"
                           f"{scope}                            #  2,0 other   (50,00%)\n"
                           for scope, count in zip(scopes, (2, 1)))
            for text in (HEADING + rows, HEADER + intervals(rows, 1)):
                with self.subTest(text):
                    self.assertEqual([(row["scope"], row["value"])
                                      for row in self.replay(text, option)][:2],
                                     list(zip(wanted, (2000, 1000))))
                    self.assertEqual(self.values(text), [("cs", 3000, 0.5)])


class Intervals(TextCase):
    def test_have_rates_and_leave_out_the_summary(self):
        text = HEADER + intervals(ROWS)
        for text in (text, text + TOTALS, intervals(ROWS) + TOTALS, intervals(ROWS, 2) + HEADER +
                     intervals(ROWS)[len(intervals(ROWS, 2)):]):
            self.assertEqual(self.values(text), WANTED * 3)
            self.assertNotIn("passed over", self.said)
        self.assertEqual([(row["time"], row["rate"]) for row in self.replay(text, "-e", "faults")],
                         [(1, 5207), (2, 5207), (3, 5207)])

    def test_a_cut_ends_at_the_last_whole_interval(self):
        text = HEADER + intervals(ROWS)
        for cut in range(len(HEADER + intervals(ROWS, 2)), len(text) - 1, 23):
            self.assertEqual(self.values(text[:cut]), WANTED * 2, text[:cut])

    def test_output_written_into_a_row_makes_no_event(self):
        row = f"             5,207      {'faults':32} #    4.166 {'K/sec':24}"
        for torn in ("             5,207      hello\nfaults", "  5,207      faults      hello\n",
                     "5  apples\n" + row):
            text = HEADER + intervals(row).replace(f"2.000000000 {row}", f"2.000000000 {torn}")
            self.assertEqual(self.values(text), [("faults", 5207, 1)] * 2)


class OtherText(TextCase):
    OUTPUT = ["1; 2; go", "   12.000;   34.000;   0.5 %;", "      3 apples", "    1,000      pears",
              "42 ns sleep", "0.123456789      5  steps", "done (50.00%)", "# 1 comment", ""]

    def test_never_becomes_an_event(self):
        rng = random.Random(1)
        for _ in range(25):
            before, after = ("\n".join(rng.choices(self.OUTPUT, k=4)) + "\n" for _ in "ab")
            self.assertEqual(self.values(before + TOTALS + after), WANTED, before + after)
        lines = (HEADER + intervals(ROWS)).splitlines()
        for output in self.OUTPUT[:5] + self.OUTPUT[6:]:
            self.assertEqual(self.values(f"\n{output}\n".join(["", *lines, ""])), WANTED * 3,
                             output)
        self.assertEqual(
            self.values("".join(f"step 12{line}\n" for line in lines
                                if "  #" in line[40:] and "cycles  " in line)),
            [("cycles", 750e6, 0.8)] * 3)

    def test_nor_does_the_command_in_the_heading(self):
        self.assertEqual(self.values(TOTALS.replace("./toy", "sh -c echo\n  5      lines\nexit")),
                         WANTED)

    def test_rows_without_their_heading_need_it_among_other_text(self):
        self.refused("hello\n" + ROWS + FOOTER, "log:2: .*Performance counter stats")

    def test_runs_are_never_merged(self):
        other = totals("     5      other")
        for text in (TOTALS + other, HEADING + ROWS + other, ROWS + FOOTER + ROWS + FOOTER,
                     TOTALS + HEADER + intervals(ROWS), "5,,cs,1000,100.00,,\n" + TOTALS,
                     HEADING + ROWS + "\nAfter my change:\n\n     5      other\n" + FOOTER):
            with self.subTest(text):
                self.refused(text, r"log:\d+: .*(another|each) run")
        self.replay(2 * (HEADER + intervals(ROWS)), status=1)
        self.assertRegex(self.said, "log:27: the time goes back")

    def test_a_number_that_could_be_two_is_named_with_its_line(self):
        for text in (totals("     1.234      cs"), totals("     12,34      cs"),
                     HEADING + "     1,234 msec task-clock\n",
                     in_locale(TOTALS, ".", ",").replace("1.250,00", "1,250")):
            with self.subTest(text):
                self.refused(text, "log:4: cannot tell whether '[0-9.,]+' has decimals")
        for count in ("1,23,4567", "1.234,567", "0,123", "9" * 30, "n/a", "1.2e9"):
            with self.subTest(count):
                self.refused(totals("     1      a", f"     {count}      cs    # 1.0 /sec"),
                             "log:5: ")

    def test_a_log_without_counts_says_so(self):
        self.refused(totals("       GHz   insn per cycle", "       2.5              1.5"),
                     "--metric-only")
