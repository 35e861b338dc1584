"""`pmtop sets`, and the files that it keeps."""

import json
import os

from support import FIXTURES, TestCase

SAMPLE = FIXTURES / "version1" / "set.json"


class SetsCase(TestCase):
    def path(self, name):
        return self.config_dir / "sets" / f"{name}.json"

    def put(self, name, content):
        path = self.path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def saved(self, name):
        return json.loads(self.path(name).read_text())

    def listed(self):
        return {entry["name"]: entry for entry in self.pmtop_json("sets", "list")}


class Saving(SetsCase):
    def test_save_show_and_delete(self):
        self.pmtop("sets", "save", "mine", "-e", "cs,faults", "-M", "share=cs / faults",
                   "-I", "250", "--description", "Mine")
        self.assertEqual(self.saved("mine"), {
            "version": 1, "description": "Mine", "interval_ms": 250,
            "events": ["cs", "faults", {"name": "share", "formula": "cs / faults"}]})
        self.assertRegex(self.pmtop("sets", "list").stdout, r"mine +saved +3 items +Mine")
        self.assertRegex(self.pmtop("sets", "show", "mine").stdout, r"share .*= cs / faults")
        self.pmtop("sets", "delete", "mine")
        self.assertNotIn("mine", self.listed())

    def test_replaces_only_when_forced(self):
        self.pmtop("sets", "save", "mine", "-e", "cs")
        refused = self.pmtop("sets", "save", "mine", "-e", "faults", status=1)
        self.assertIn("--force", refused.stderr)
        self.assertEqual(self.saved("mine")["events"], ["cs"])
        self.pmtop("sets", "save", "mine", "-e", "faults", "--force")
        self.assertEqual(self.saved("mine")["events"], ["faults"])

    def test_never_replaces_what_it_cannot_read(self):
        for text, cause in [('{"events": [', "mine.json:1:"), ("", "empty"),
                            ('{"version": 2, "events": []}', "version 2")]:
            path = self.put("mine", text)
            result = self.pmtop("sets", "save", "mine", "-e", "cs", "--force", status=1)
            self.assertIn(cause, result.stderr)
            self.assertEqual(path.read_text(), text)
            self.assertIn(cause, self.listed()["mine"]["problem"])

    def test_keeps_unknown_keys_and_unknown_events(self):
        content = {"version": 1, "later": {"a": [1]},
                   "events": [{"name": "cs", "colour": "red"}, "NOT_ON_THIS.CPU"]}
        self.put("old", json.dumps(content))
        self.pmtop("sets", "save", "copy", "-s", "old")
        self.assertEqual(self.saved("copy"), content)
        self.pmtop("sets", "save", "old", "-e", "faults,cs", "--force")
        self.assertEqual(self.saved("old"), {**content, "events": ["faults", content["events"][0]]})

    def test_keeps_a_symbolic_link(self):
        target = self.write("dotfiles.json", '{"events": ["cs"]}')
        self.put("mine", "").unlink()
        self.path("mine").symlink_to(target)
        self.pmtop("sets", "save", "mine", "-e", "faults", "--force")
        self.assertTrue(self.path("mine").is_symlink())
        self.assertEqual(json.loads(target.read_text())["events"], ["faults"])

    def test_a_name_cannot_leave_the_folder(self):
        self.put("other", '{"events": []}')
        settings = self.config_dir / "config.json"
        settings.write_text("{}")
        for name in ("../config", str(self.tmp / "x"), "a/b", "..", ""):
            self.pmtop("sets", "save", name, "-e", "cs", "--force", status=2)
            self.pmtop("sets", "delete", name, status=2)
        for name in ("x" * 300, "a\x1b[2J", "a\nb", "a.json"):
            self.pmtop("sets", "save", name, "-e", "cs", status=2)
        self.assertEqual(os.listdir(self.config_dir / "sets"), ["other.json"])
        self.assertEqual(settings.read_text(), "{}")

    def test_of_many_saving_at_once_one_wins(self):
        events = ["cs", "faults", "cpu-clock", "task-clock", "migrations", "major-faults"]
        racers = [self.start_pmtop("sets", "save", "race", "-e", event) for event in events]
        statuses = [racer.wait() for racer in racers]
        self.assertEqual(sorted(statuses), [0, 1, 1, 1, 1, 1])
        self.assertEqual(self.saved("race")["events"], [events[statuses.index(0)]])
        racers = [self.start_pmtop("sets", "save", "race", "-e", e, "--force") for e in events]
        self.assertEqual([racer.wait() for racer in racers], [0] * 6)
        self.assertIn(self.saved("race")["events"], [[event] for event in events])
        self.assertEqual(os.listdir(self.config_dir / "sets"), ["race.json"])

    def test_a_mistyped_event_saves_nothing(self):
        result = self.pmtop("sets", "save", "mine", "-e", "page-fualts", status=2)
        self.assertIn("page-faults", result.stderr)
        self.assertFalse(self.path("mine").exists())

    def test_a_set_can_be_made_for_a_described_machine(self):
        self.pmtop("sets", "save", "z", "--machine", "z15", "-e", "L1I_DIR_WRITES,cs")
        states = self.pmtop_json("sets", "show", "z", "--machine", "skylake")["states"]
        self.assertEqual([state["state"] == "available" for state in states], [False, True])

    def test_without_a_home(self):
        env = {"HOME": None, "XDG_CONFIG_HOME": None}
        self.assertIn("HOME", self.pmtop("sets", "save", "a", "-e", "cs", env=env, status=1).stderr)
        self.assertIn("overview", self.pmtop("sets", "list", env=env).stdout)


class Loading(SetsCase):
    def test_version_1_sample(self):
        shown, content = self.pmtop_json("sets", "show", SAMPLE), json.loads(SAMPLE.read_text())
        for key in ("description", "interval_ms", "events"):
            self.assertEqual(shown[key], content[key])

    def test_presets(self):
        listed = self.listed()
        self.assertLessEqual({"overview", "cache", "branches", "tlb", "scheduler", "memory",
                              "syscalls"}, set(listed))
        self.assertTrue(all(entry["preset"] and entry["events"] for entry in listed.values()))
        self.assertIn("preset", self.pmtop("sets", "delete", "cache", status=1).stderr)
        self.pmtop("sets", "save", "cache", "-e", "cs")
        self.assertEqual(self.listed()["cache"]["events"], ["cs"])

    def test_as_people_save_them(self):
        text = SAMPLE.read_text()
        self.put("mine", text)
        clean = self.pmtop_json("sets", "show", "mine")
        for variant in [text.encode("utf-8-sig"),
                        text.replace("\n", "\r\n\r\n"), text.replace("200", '" 200"'),
                        text.replace('"events"', '"Events "').replace('"name"', '"NAME"'),
                        text.replace('"cs"', '" cs "'), text.replace("}]", "},], // mine")]:
            self.put("mine", variant)
            self.assertEqual(self.pmtop_json("sets", "show", "mine"), clean, variant)

    def test_a_wrong_value_is_named(self):
        for text, message in [('{\n"events": "cs"}', ': a set needs a list of "events"'),
                              ('{"events": [\n"cs",\n7]}', ': item 2 of "events"'),
                              ('{"events": [{"name": "a",\n"formula": 1}]}',
                               ': the "formula" of a'),
                              ('{"events": [],\n\n"interval_ms": 5}', ': "interval_ms"'),
                              ('{"events": [],\n"description": 5}', ': "description"')]:
            path = self.put("bad", text)
            self.assertIn(f"{path}{message}", self.pmtop("sets", "show", "bad", status=1).stderr)
        self.assertIn("limit", self.pmtop("sets", "show", "/dev/zero", status=1).stderr)

    def test_outside_text_stays_text(self):
        self.put("a\x1b[2J", json.dumps({"description": "\x1b[1m", "events": ["\x1b[H"]}))
        for args in (["list"], ["show", "a\x1b[2J"], ["perf", "a\x1b[2J"]):
            result = self.pmtop("sets", *args, status=None)
            self.assertIn("a?[2J", result.stdout + result.stderr)
            self.assertNotIn("\x1b", result.stdout + result.stderr)

    def test_wrong_calls(self):
        for args, message in [(["show", "schedular"], "scheduler?"), (["show"], "NAME"),
                              (["lsit"], "list, show"), (["save", "a"], "-e"),
                              (["show", "a", "b"], "'b'"), (["list", "-e", "cs"], "save")]:
            self.assertIn(message, self.pmtop("sets", *args, status=2).stderr)


class Perf(SetsCase):
    def test_the_command_runs(self):
        self.require_program("perf")
        self.require_counting("cpus")
        self.put("mine", json.dumps({"events": ["{cs,faults:u}", "NO_SUCH.EVENT",
                                                {"name": "m", "formula": "migrations / cs"}]}))
        result = self.pmtop("sets", "perf", "mine")
        self.assertIn("NO_SUCH.EVENT", result.stderr)
        self.assertEqual(self.pmtop_json("sets", "perf", "mine"),
                         {"command": result.stdout.strip(), "left_out": ["NO_SUCH.EVENT"]})
        counted = self.command(["sh", "-c", f"{result.stdout.strip()} -x, true"]).stderr
        for event in ("(cs|context-switches)", "(page-)?faults:u", "(cpu-)?migrations"):
            self.assertRegex(counted, rf"(?m)^\d+,,{event},")

    def test_a_set_that_perf_cannot_count(self):
        self.put("mine", '{"events": ["NO_SUCH.EVENT"]}')
        self.assertEqual(self.pmtop("sets", "perf", "mine", status=1).stdout, "")
