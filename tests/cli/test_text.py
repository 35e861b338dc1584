"""Outside text never reaches the terminal raw, in any command's output or messages."""

import json
import os
import re
import unicodedata

from support import FIXTURES
from support.catalogs import SKYLAKE, CatalogCase, event, linux_tree

STEERING = "a\x1b]0;title\x07\x9b2J\r\x08\x7f\u202eb"
RAW = STEERING + os.fsdecode(b"\xff\xc0\x9b")
FORMATS = (["--format", "table"], ["--format", "csv"], ["--format", "jsonl"],
           ["--format", "prometheus"], ["-x,"], ["-j"])


def columns(text):
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in text)


class Text(CatalogCase):
    def assert_plain(self, *calls, json_too=False, **options):
        """Each call must also show the text in some form, or it proves nothing."""
        for call in (*calls, *([*call, "--json"] for call in calls if json_too)):
            with self.subTest(ascii(call)):
                result = self.pmtop(*call, status=None, text=False, **options)
                self.assertIn(result.returncode, (0, 1, 2, 127))
                shown = (result.stdout + result.stderr).decode()
                self.assertNotRegex(shown, "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]")
                self.assertIn("title", shown)

    def test_arguments(self):
        stat = ["stat", "-n1", "-I10"]
        self.assert_plain(
            [RAW], ["--" + RAW], ["list", RAW], ["describe", RAW], ["sets", RAW], ["catalog", RAW],
            *(["sets", action, RAW] for action in ("show", "delete", "perf")),
            ["sets", "save", RAW, "-e", "cs"], ["replay", RAW, "--format", "csv"],
            *(["catalog", action, RAW] for action in ("import", "check", "remove")),
            *(["list", option, RAW]
              for option in ("--machine", "--model", "--catalog", "--source")),
            *([*stat, option, RAW]
              for option in ("-e", "-M", "-s", "-C", "-p", "-I", "--format")),
            ["capture", "-o", f"{RAW}/x"], [*stat, "-e", "cs", "--record", f"{RAW}/x"])

    def test_the_name_of_a_cgroup(self):
        self.require_cgroups()
        self.assert_plain(["stat", "-n1", "-I10", "-G", RAW])

    def test_names_of_commands_and_events_that_count(self):
        self.require_counting("user")
        self.assert_plain(["stat", "-e", "faults", "--", RAW], *(
            ["stat", *layout, "-e", f"software/config=2,name='{RAW}'/", "--", "true"]
            for layout in FORMATS))

    def test_sets(self):
        self.write(self.config_dir / f"sets/{RAW}.json", json.dumps({
            "description": STEERING,
            "events": ["cs", STEERING, {"name": "m", "formula": STEERING}]}))
        self.write(self.config_dir / f"sets/broken{RAW}.json", STEERING)
        self.assert_plain(["sets", "list"], ["sets", "show", RAW], ["sets", "perf", RAW],
                          ["sets", "show", "broken" + RAW], json_too=True)
        self.assert_plain(["stat", "-s", RAW, "--", "true"])

    def test_catalogs(self):
        files = linux_tree()
        files["arch/x86/mapfile.csv"] += "GenuineIntel-6-99,v1,title\x1b,core\n"
        files[f"arch/x86/toylake/{RAW}.json"] = [
            event("TOY.ODD", "0x1", BriefDescription=STEERING, PublicDescription=STEERING,
                  Errata=STEERING, ScaleUnit="1" + STEERING),
            event("TOY" + STEERING, "0x2"), event("TOY.UNIT", "0x3", Unit=STEERING),
            event("TOY.BAD", STEERING),
            {"MetricName": "toy_odd", "MetricExpr": STEERING, "MetricGroup": STEERING,
             "ScaleUnit": "1" + STEERING, "BriefDescription": STEERING}]
        files["arch/x86/title\x1b/cache.json"] = [event("TOY.ELSEWHERE", "0x1")]
        tree = self.write_tree(RAW, files)
        source = ("--model", SKYLAKE, "--catalog", tree)
        self.assert_plain(["list", "toy", *source], ["catalog", "check", tree],
                          ["describe", "TOY.ODD", "TOY.UNIT", "toy_odd", *source],
                          ["catalog", "models", "--catalog", tree], ["catalog", "import", tree],
                          ["catalog", "list"], json_too=True)

    def test_machines(self):
        pmu = f"/sys/bus/event_source/devices/{STEERING}"
        files = {f"{pmu}/type": "9", f"{pmu}/format/event": "config:0-7",
                 f"{pmu}/events/{STEERING}": "event=1", f"{pmu}/events/{STEERING}.unit": STEERING,
                 "/proc/cpuinfo": f"model name\t: {STEERING}\n",
                 "/proc/sysinfo": f"Manufacturer: {STEERING}\nType: 8561\nModel: {STEERING}\n"}
        for arch in ("x86_64", "s390x", STEERING):
            machine = self.machine({"arch": arch, "description": STEERING, "files": files})
            self.assert_plain(["info", *machine], ["list", "title", *machine], json_too=True)
            self.assert_plain(["capture", *machine])

    def test_recordings_and_logs(self):
        odd = json.dumps(STEERING)
        recording = re.sub(r'"(name|unit|reason|description)":"(cs|msec|[^"]* [^"]*)"',
                           lambda found: f'"{found[1]}":{odd}',
                           (FIXTURES / "version1/recording.jsonl").read_text())
        name = RAW.replace("\r", "")
        log = os.fsencode(f"1.000000000|sh-1|5||cs|1|100.00||\n"
                          f"1.000000000|{name[:10]}-2|5|{name}|{name}|1|100.00||\n")
        self.assert_plain(*(["replay", self.write(f"{RAW}.jsonl", recording), *layout]
                            for layout in FORMATS))
        self.assert_plain(*(["replay", self.write("log", log), "--per-process", *layout]
                            for layout in FORMATS if "prometheus" not in layout))

    def assert_aligned(self, output, marker):
        starts = [columns(line.split(marker)[0]) for line in output.splitlines() if marker in line]
        self.assertEqual(starts, [starts[0]] * 2, output)

    def test_wide_characters_keep_the_columns_straight(self):
        for name in ("日本語", "plain"):
            self.pmtop("sets", "save", name, "-e", "cs", "--description", "MARK")
        self.assert_aligned(self.pmtop("sets", "list").stdout, "MARK")
        events = [event(name, "0x1", BriefDescription="MARK") for name in ("TOY.日本語", "TOY.A")]
        tree = self.write_tree("tree", {**linux_tree(), "arch/x86/toylake/cache.json": events})
        self.assert_aligned(self.pmtop("list", "toy", "--model", SKYLAKE, "--catalog", tree).stdout,
                            "MARK")
        log = self.write("log", "".join(f"1.000000000,{name}-1{n},777,,cs,1,100.00,,\n"
                                        for n, name in enumerate(("日本語", "sh"))))
        self.assert_aligned(self.pmtop("replay", log, "--per-process", "--format", "table").stdout,
                            "777")
