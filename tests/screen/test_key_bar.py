"""The key bar offers only keys that have something to act on."""

from support.screens import ScreenCase, in_order


class KeyBar(ScreenCase):
    def test_live_without_panes(self):
        terminal = self.faked("-e", "cs")
        terminal.wait_for("Space remove  Enter zoom  / add  a group")
        terminal.keys("Space")
        terminal.wait_for("\n / add  p pause  e type event  q quit  ? help")

    def test_a_preset_cannot_be_renamed_or_deleted(self):
        self.write_set("mine", ["cs"])
        terminal = self.faked()
        terminal.keys("6")
        terminal.wait_for("Enter load  P perf  W save")
        terminal = self.faked("-s", "mine")
        terminal.keys("6")
        terminal.wait_for("Enter load  R rename  d delete  P perf  * start with")

    def test_later_is_offered_in_the_past(self):
        terminal = self.faked("-e", "cs", size=(160, 30))
        terminal.keys("Enter")
        self.assertNotIn("] later", terminal.wait_for(in_order("▇▇▇", "[ earlier", "? help")))
        terminal.keys("[")
        terminal.wait_for("] later")

    def test_top_down_that_cannot_count(self):
        terminal = self.faked(allow="nothing")
        terminal.keys("3")
        terminal.wait_for("Enter open  q quit")

    def test_views_with_nothing_to_show(self):
        terminal = self.faked(allow="nothing")
        for key, text in (("4", "only how busy"), ("5", "architecture"), ("7", "may not sample")):
            terminal.keys(key)
            terminal.wait_for(lambda screen, text=text: text in screen and "\n Enter" not in screen)

    def test_a_key_that_toggles_is_named_for_what_it_would_do(self):
        terminal = self.faked("-e", "cs", machine="sapphirerapids")
        terminal.keys("3")
        for key, before, after in (("p", "pause", "resume"), ("t", "totals", "rates"),
                                   ("Enter", "open", "close"), ("Space", "watch", "remove"),
                                   ("d", "drill", "stop")):
            for label in before, after:
                terminal.wait_for(f" {key} {label}  ")
                terminal.keys(key)
        self.answer(terminal, "/", "cs")
        terminal.wait_for(in_order("[2 Catalog]", " Space remove  "))

    def test_a_replay_that_plays_offers_to_pause(self):
        log = self.write("perf.csv", "".join(f"{second}.000000000,5,,cs,1000000000,100.00,,\n"
                                             for second in range(1, 1000)))
        terminal = self.monitor("replay", log)
        for label in "play", "pause", "play":
            terminal.wait_for(f" p {label}  ")
            terminal.keys("p")
