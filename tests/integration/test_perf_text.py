"""The real perf's default layout, in several locales."""

import re

from support import TestCase, jsonl_rows, total

MODES = ([], ["-r", "2"], ["-I", "20"], ["-a", "-A", "-I", "20", "--summary"], ["-a", "--per-core"],
         ["-a", "--per-die"], ["-a", "--per-socket", "-I", "20"], ["-a", "--per-node"])
# Only LC_NUMERIC, since a whole locale takes seconds to compile.
NUMBERS = {"xx": (".", "", "-1"), "en": (".", ",", "3"), "de": (",", ".", "3"),
           "fr": (",", "<U202F>", "3"), "ch": (".", "<U2019>", "3"), "in": (".", ",", "3;2")}


class TextLayout(TestCase):
    def setUp(self):
        super().setUp()
        self.require_program("perf")
        self.require_counting("cpus")

    def locale(self, name):
        self.require_program("localedef")
        decimal, thousands, grouping = NUMBERS[name]
        self.write("source", f'LC_NUMERIC\ndecimal_point "{decimal}"\nthousands_sep "{thousands}"\n'
                             f"grouping {grouping}\nEND LC_NUMERIC\n")
        self.command(["localedef", "-c", "-f", "UTF-8", "-i", "./source", f"./{name}"], status=None)
        if not (self.tmp / name / "LC_NUMERIC").exists():
            self.skipTest("needs the package locales")
        return {"LOCPATH": str(self.tmp), "LC_ALL": None, "LANG": "C", "LC_NUMERIC": name}

    def check(self, options, env):
        """Returns the log, whose counts of faults are its witness."""
        script = 'echo "  3  apples" >&2; exec "$@"'
        # perf gives up if one of the machine's threads ends while it opens them all.
        alone = ["unshare", "--pid", "--fork", "--mount-proc"] if "--per-thread" in options else []
        log = self.command([
            *alone,
            "perf", "stat", "-e", "faults,task-clock,cycles", *options, "--", "sh", "-c", script,
            "sh", *self.workload("faults", 5000)
        ], tracefs=True, env=env).stderr
        self.write("log", log)
        rows = jsonl_rows(self.pmtop("replay", "log", "--format", "jsonl").stdout)
        self.assertEqual({row["name"] for row in rows},
                         set(re.findall("faults(?=  )|task-clock|cycles", log)), log)
        lines = log.split("Performance counter")[0] if "-I" in options else log
        counts = [
            int(re.sub(r"\D", "", count))
            for count in re.findall(r" (\d\S*(?:\u202f\d+)*) +faults", lines)
        ]
        self.assertEqual(sum(row["value"] or 0 for row in rows if row["name"] == "faults"),
                         sum(counts), log)
        self.assertTrue(sum(counts) > 4000 or "--per-thread" in options, log)
        if not options:
            clock = re.search(r"(\d+)[.,](\d\d) msec", log)
            self.assertAlmostEqual(
                total(rows, name="task-clock") % 1000,
                float(f"{clock[1]}.{clock[2]}") % 1000)
        return log

    def test_every_mode(self):
        env = self.locale("fr")
        for options in (*MODES, ["-a", "--per-thread"]):
            with self.subTest(options):
                self.check(options, env)

    def test_every_locale(self):
        for name, (_, thousands, _) in NUMBERS.items():
            with self.subTest(name):
                mark = re.sub("<U(.*)>", lambda code: chr(int(code[1], 16)), thousands)
                self.assertRegex(self.check([], self.locale(name)),
                                 rf" 5{re.escape(mark)}\d\d\d +faults")
