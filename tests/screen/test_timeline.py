"""Finding a spike: the strip, its keys, triggers, and the way from a firing to a function."""

import re

from support import wait_until
from support.profiles import ProfileCase
from support.recordings import recording
from support.screens import ScreenCase, in_order

PEAK_CELL = "▇"


def night(length=5000, **more):
    """Ten faults a second, and two bursts of one second."""
    counts = [(5, 5)] * length
    counts[999], counts[2999] = (5, 39995), (99995, 5)
    return recording(counts, **more)


class Replay(ScreenCase):
    def open(self, text, *options):
        terminal = self.monitor("replay", self.write("r", text), *options, env={"TZ": "UTC"},
                                size=(100, 30))
        frames = text.count("time_ns")
        terminal.wait_for(f"{frames}/{frames}")
        return terminal

    def test_a_spike_of_one_frame_shows_and_the_keys_and_the_mouse_find_it(self):
        terminal = self.open(night())
        screen = terminal.wait_for(in_order("01:22:20", "23:59:01 to 01:22:20", "peak 100 k/s"))
        row, strip = next(item for item in enumerate(screen.splitlines()) if " to 01" in item[1])
        self.assertEqual(strip.count(PEAK_CELL), 1)
        for keys, shown in (("m", in_order("00:49:00", "3000/5000", "100 k/s")),
                            ("N", in_order("00:15:40", "1000/5000", "40.0 k/s")),
                            ("N", "no earlier spike"), ("n", "3000/5000"), ("n", "no later spike"),
                            ("}", "3500/5000")):
            terminal.keys(keys)
            terminal.wait_for(shown)
        terminal.click(strip.index(PEAK_CELL), row)
        terminal.wait_for("3000/5000")

    def test_mean_peak_and_total_cover_the_span_that_is_stated(self):
        terminal = self.open(night())
        terminal.keys("Enter")
        screen = terminal.wait_for(re.compile(r"total of (\d+) s, \S+ to 01:22:20"))
        seconds = int(re.search(r"total of (\d+) s", screen)[1])
        self.assertRegex(screen, rf"all +10 +10 +10 +{10 * seconds}\b")
        terminal.type("," * 8)
        screen = terminal.wait_for("total of 1 h 23 min, 23:59:00 to 01:22:20")
        self.assertRegex(screen, r"all +10 +38(\.0)? +100 k +190 k")
        self.assertRegex(screen, r"cpu1 .* 5 +13(\.0)? +40.0 k +65.0 k")
        terminal.type("." * 8)
        terminal.wait_for(f"total of {seconds} s")

    def test_a_long_file_fills_in_and_then_shows_its_end(self):
        terminal = self.open(night(60000))
        self.answer(terminal, "e", "twice=2 * page-faults")
        terminal.keys("Right")
        terminal.wait_for(in_order("peak 200 k", "m peak"))
        terminal.keys("m", "t")
        terminal.wait_for(in_order("3000/60000", "170 k"))

    def test_a_trigger_marks_its_firings(self):
        terminal = self.open(night(), "--when", "page-faults > 50000")
        terminal.wait_for("1 firing")
        self.answer(terminal, "w", "page-faults >")
        terminal.wait_for("the trigger:")
        terminal.type(" 100\r")
        terminal.wait_for("2 firings")
        terminal.keys("N", "N")
        terminal.wait_for("1000/5000")

    def test_a_gap_is_not_drawn_over(self):
        terminal = self.open(night(3010, gap_before=3005))
        terminal.keys("Enter")
        terminal.wait_for("total of 5.0 s, 01:49:05 to 01:49:10")

    def test_from_and_to_narrow_the_timeline(self):
        terminal = self.monitor("replay", self.write("r", night()), "--from", "00:10", "--to",
                                "00:20", env={"TZ": "UTC"}, size=(100, 30))
        terminal.wait_for(in_order("601/601", "00:10:00 to 00:20:00", "peak 40.0 k/s"))


class Live(ScreenCase):
    def test_a_step_back_shows_that_moments_processes(self):
        terminal = self.faked("-a", "-e", "cs", "--per-process", interval=20,
                              tasks=[{"comm": "make", "share": 0.5, "pid": 4711}])
        terminal.wait_for("4711")
        self.answer(terminal, "w", "cs > 0")
        terminal.wait_for("1 firing")
        terminal.keys("[")
        terminal.wait_for(in_order("paused -", "4711"))

    def test_what_the_history_has_lost_is_still_on_the_timeline(self):
        terminal = self.faked("-e", "cs", "--when", "cs > 0", "--record", "r", interval=10)
        wait_until(lambda: (self.tmp / "r").read_text().count("time_ns") > 620, timeout=120)
        terminal.keys("N")
        terminal.wait_for(re.compile(r"cs peaked at \S*\d"))
        terminal.keys("Escape", "Enter")
        terminal.type("," * 5)
        terminal.wait_for(re.compile(r"total of ([6-9]\.\d|\d\d+) s"))


class Night(ProfileCase):
    def test_from_the_burst_to_its_process_and_its_function(self):
        self.require_counting()
        burst = " ".join(map(str, self.hot("faults", 0)))
        self.pmtop("stat", "-e", "faults", "-I100", "--when", "faults > 1000", "--around", "5",
                   "--profile", "--record", "night", "--", "sh", "-c",
                   f"sleep 1.5; timeout 2 {burst}; sleep 2")
        terminal = self.monitor("replay", "night", size=(100, 30))
        terminal.wait_for(in_order("replay of night (sh)", "firing"))
        terminal.keys("m", "4")
        terminal.wait_for(re.compile(r"› *\d+ .*hot"))
        terminal.wait_for("Enter functions")
        terminal.keys("Enter")
        terminal.wait_for(re.compile(r"(?s)› hot › faults.*› +[78]\d\.\d% .* many_faults +hot"))
        terminal.keys("Enter")
        terminal.wait_for(re.compile(r"hot\.c:\d+ +memory\[page"))
