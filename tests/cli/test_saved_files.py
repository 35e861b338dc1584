"""Each kind of file, saved in each way that people do, gives the clean file's result."""

import json
import pathlib
import re

from support import FIXTURES
from support.catalogs import SKYLAKE, linux_tree, oprofile_tree, perfmon_tree
from support.sweep import F10, SweepCase, files_under

OF_ANY_TEXT = {
    "mark": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "stray blanks": lambda text: text.replace("\n", " \t\n"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "no last newline": lambda text: text.rstrip("\n"),
}
OF_JSON_LINES = {
    **OF_ANY_TEXT,
    "keys in capitals": lambda text: re.sub(r'"[A-Za-z_-]+":', lambda key: key[0].upper(), text),
    "numbers in quotes": lambda text: re.sub(r'(?<=": )[\d.]+', r'"\g<0>"', text),
    "blanks in quotes": lambda text: re.sub(
        r'("(?:event|theme|arch|EventName|EventCode)": ")([^"]*)', r"\1 \2 ", text),
    "trailing commas": lambda text: re.sub(r'(?<=["\d\]}])\s*([]}])', r",\1", text),
}
OF_JSON = {**OF_JSON_LINES, "comments": lambda text: "// mine\n/* too */" + text + "\n# end"}
OF_CSV = {**OF_ANY_TEXT,
          "semicolons": lambda text: text.replace(",", ";"),
          "cells in quotes": lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', text),
          "blanks after commas": lambda text: text.replace(",", ", ")}
COUNTS = [(time, cpu, name, time * count) for time in (1, 2)
          for name, count in (("cycles", 2000), ("instructions", 3000)) for cpu in (0, 1)]


class SavedFiles(SweepCase):
    def assert_all_alike(self, path, text, ways, result, holds):
        self.write(path, text)
        clean = result()
        self.assertIn(holds, str(clean))
        for way, save in ways.items():
            with self.subTest(way, path=path):
                self.write(path, save(text))
                self.assertEqual(result(), clean)

    def printed(self, *call):
        def result():
            ran = self.pmtop(*call)
            return ran.stdout, ran.stderr
        return result

    def sample(self, name):
        return (FIXTURES / "version1" / name).read_text()

    def test_a_set(self):
        self.assert_all_alike("set.json", self.sample("set.json"), OF_JSON,
                              self.printed("sets", "show", "set.json", "--json"), "switch_share")

    def test_settings(self):
        path = self.config_dir / "config.json"

        def as_saved_again():
            self.typed("S" + F10, "--machine", "skylake")
            plain = re.sub(r"(?m)^ *(//|/\*|#).*", "", path.read_text())
            return {key.lower(): value for key, value in json.loads(plain).items()}

        self.assert_all_alike(path, self.sample("settings.json"), OF_JSON, as_saved_again, "250")

    def test_a_machine(self):
        self.assert_all_alike("m.json", self.sample("machine.json"), OF_JSON,
                              self.printed("info", "--json", "--machine", "m.json"), "6-9E")

    def test_catalogs(self):
        for folder, files, name, code in (("linux", linux_tree(), "TOY.PLAIN", "0x211"),
                                          ("intel", perfmon_tree(), "TOY.PLAIN", "0x31"),
                                          ("oprofile", oprofile_tree(), "toy_loads", "0x22")):
            tree = self.write_tree(folder, files)
            described = self.printed("describe", "--json", "--model", SKYLAKE,
                                     "--catalog", tree, name)
            for path, content in files_under(tree).items():
                if "metric" not in path and "toywell" not in path:
                    ways = {"json": OF_JSON, "csv": OF_CSV}.get(path.split(".")[-1], OF_ANY_TEXT)
                    self.assert_all_alike(tree / path, content.decode(), ways, described, code[2:])
                    self.write(tree / path, content)

    def replayed(self, text, ways, holds):
        self.assert_all_alike("log", text, ways,
                              self.printed("replay", "log", "-A", "--format", "csv"), holds)

    def test_a_recording(self):
        self.replayed(self.sample("recording.jsonl"), OF_ANY_TEXT, "cpu1,ipc,1.33")

    def test_perfs_csv(self):
        text = "".join(f"{time}.000000000,CPU{cpu},{count},,{name},1000000000,100.00,,\n"
                       for time, cpu, name, count in COUNTS)
        cases = {"small letters": str.lower,
                 "a name in two cases": lambda text: text.replace("4000,,cycles", "4000,,CYCLES")}
        self.replayed(text, {**OF_CSV, **cases}, "cpu1,instructions,6000")

    def test_perfs_json(self):
        text = "".join(json.dumps({"interval": time + 0.5, "cpu": str(cpu), "unit": "",
                                   "counter-value": f"{count}.000000", "event": name,
                                   "event-runtime": 10**9, "pcnt-running": 100.0}) + "\n"
                       for time, cpu, name, count in COUNTS)
        self.replayed(text, OF_JSON_LINES, "cpu1,instructions,6000")


class OtherEncodings(SweepCase):
    def test_the_command_in_the_message_mends_the_file(self):
        for name, call in (("set.json", ["sets", "show", "--json"]),
                           ("machine.json", ["info", "--json", "--machine"]),
                           ("recording.jsonl", ["replay", "--format", "csv"])):
            text = (FIXTURES / "version1" / name).read_text()
            clean = self.pmtop(*call, self.write("my file.json", text)).stdout
            for encoding in ("utf-16", "utf-16le", "utf-16be"):
                with self.subTest(name, encoding=encoding):
                    path = self.write("my file.json", text.encode(encoding))
                    message = self.pmtop(*call, path, status=1).stderr
                    self.assertIn(f"{path}:1: this is not UTF-8", message)
                    command = re.search("iconv .*", message)[0].replace("ENCODING", encoding)
                    self.command(["sh", "-c", f'{command} && mv NEW "$0"', path])
                    self.assertEqual(self.pmtop(*call, path).stdout, clean)

    def test_a_catalog_that_1_0_0_imported_opens_whole(self):
        """That import copied each file's bytes, whatever their encoding."""
        tree = self.write_tree("linux", linux_tree())
        self.pmtop("catalog", "import", tree, "--name", "old")
        [listed] = [each for each in self.pmtop_json("catalog", "list") if each["name"] == "old"]
        folder = pathlib.Path(listed["path"])
        texts = {
            folder / path: re.sub(r'(?<="BriefDescription": ")', "\u20ac\u00b5 ", data.decode())
            for path, data in files_under(folder).items() if path != "catalog.json"
        }

        def entries(encode):
            for path, text in texts.items():
                path.write_bytes(encode(text))
            ran = self.pmtop("list", "--all", "--json", "--model", SKYLAKE, "toy")
            return ran.stdout, ran.stderr

        clean = entries(str.encode)
        self.assertIn("\\u20AC\\u00B5", clean[0])
        self.assertIn("iconv -f", entries(lambda text: text.encode("cp1252"))[1])
        self.write(folder / "catalog.json", (FIXTURES / "version1/catalog.json").read_text())
        for encoding in ("utf-16", "utf-16le", "utf-16be", "cp1252"):
            self.assertEqual(entries(lambda text: text.encode(encoding)), clean, encoding)
        self.assertEqual(entries(lambda text: text.encode().replace(b"\xc2\xb5", b"\xb5")), clean)
