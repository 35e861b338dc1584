"""Text from outside stays text on the screen, and wide characters keep the columns straight."""

import json
import re
import unicodedata

from support.catalogs import HEADER, event
from support.screens import ScreenCase, in_order

RETITLE = "\x1b]2;owned\x07"
HOSTILE = f"start{RETITLE}\x1b[2J\x9b2J\r\u202e漢字e\u0301end"


def columns(line):
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) == "W")
               for c in line)


class OutsideText(ScreenCase):
    def assert_whole(self, terminal, sign):
        terminal.wait_for(sign)
        screen = self.settle(terminal)
        lines = screen.split("\n")[:-1]
        self.assertIn(sign, screen)
        self.assertIn("pmtop", lines[0])
        self.assertNotIn("\u202e", screen)
        self.assertNotEqual(terminal.state("pane_title"), "owned")
        boxed = [line for line in lines if line.startswith(tuple("│╭╰"))]
        self.assertEqual(set(map(columns, boxed)), {100}, screen)

    def test_process_names(self):
        terminal = self.faked("-e", "cs", tasks=[{"comm": RETITLE, "share": 0.3, "pid": 11},
                                                 {"comm": "漢字漢字漢", "share": 0.2, "pid": 12}])
        terminal.keys("4")
        terminal.wait_for("漢字漢字漢")
        terminal.keys("p")
        self.assert_whole(terminal, "]2;owned")

    def test_sets(self):
        self.write_set("漢字", ["cs", f"bad{RETITLE}"], description=HOSTILE)
        self.write_set(f"x{RETITLE}\udcff", ["cs"])
        terminal = self.faked("-s", "漢字", interval=60000)
        terminal.keys("p")
        self.assert_whole(terminal, "]2;owned")
        terminal.keys("6")
        self.assert_whole(terminal, "end")

    def test_descriptions(self):
        self.write("toy/arch/x86/mapfile.csv", HEADER + "AuthenticAMD-26-.*,v1,toy,core\n")
        self.write("toy/arch/x86/toy/cache.json",
                   json.dumps([event("TOY.ODD", "0x11", BriefDescription=HOSTILE)]))
        terminal = self.faked("-e", "TOY.ODD", "--catalog", self.tmp / "toy")
        terminal.keys("p", "Enter")
        self.assert_whole(terminal, "漢字")
        self.answer(terminal, "/", "toy.odd")
        self.assert_whole(terminal, "漢字")
        terminal.keys("Enter")
        self.assert_whole(terminal, "漢字")


class Descriptions(ScreenCase):
    def test_a_long_one_that_starts_with_the_brief_one_says_it_once(self):
        for brief, full in (("Lost slots", "Lost slots. Look further."),
                            ("Lost slots.", "Lost slots, so look further.")):
            table = self.write("table.json", json.dumps([{
                "MetricName": "toy_backend", "MetricGroup": "TopdownL1", "MetricExpr": "cs",
                "BriefDescription": brief, "PublicDescription": full}]))
            terminal = self.faked("-e", "cs", "--catalog", table)
            for keys, sign in (("3", "Formula"), ("/toy_backend\r", "Source"), ("\r", "Source")):
                terminal.type(keys)
                terminal.wait_for(in_order("╭ toy_backend", sign))
                box = self.settle(terminal).split("╭ toy_backend")[1].split("╰")[0]
                self.assertEqual((box.count("Lost slots"), box.count("further")), (1, 1), box)

    def test_formulas_have_no_needless_backslashes(self):
        terminal = self.faked("-M", "cpu_busy", machine="sapphirerapids", size=(100, 50))
        terminal.keys("Enter")
        terminal.wait_for("cpu-busy-time / cpu-total-time")
        terminal.keys("3")
        terminal.wait_for("topdown-fe-bound / ")


class Cuts(ScreenCase):
    def test_a_text_without_room_ends_in_a_mark_and_a_whole_one_does_not(self):
        table = self.write("table.json", json.dumps(
            [event("TOY.LONG", "0x11", BriefDescription="word " * 40 + "end")]))
        terminal = self.faked("-e", "TOY.LONG", "--catalog", table, size=(40, 12))
        terminal.keys("Enter")
        terminal.wait_for(re.compile("word word[a-z ]*… │\n╰"))
        terminal.resize(100, 30)
        terminal.wait_for(re.compile("word end +│\n╰"))

    def test_so_does_a_message(self):
        terminal = self.faked(allow="nothing", size=(30, 7))
        terminal.keys("4")
        terminal.wait_for(re.compile("(?s)You may count.*… *│\n╰"))
