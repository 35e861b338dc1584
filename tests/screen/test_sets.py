"""Saving and loading sets and settings on the screen."""

import os
import re

from support.screens import ScreenCase, figure, in_order


class WholeRound(ScreenCase):
    def test_search_toggle_count_save_quit_and_load(self):
        self.require_counting("cpus")
        cpu = max(os.sched_getaffinity(0))
        terminal = self.opened(self.monitor("-I50", "-C", cpu, "-e", "migrations"))
        terminal.keys("Space")
        self.answer(terminal, "/", "minor faults")
        terminal.keys("Space")
        terminal.wait_for("[x] minor-faults")
        terminal.keys("1", "t")
        before = terminal.wait_for(lambda s: "totals" in s and figure(s, f"cpu{cpu}") >= 0)
        self.command(self.workload("faults", 20000, cpu=cpu))
        terminal.wait_for(lambda s: figure(s, f"cpu{cpu}") > figure(before, f"cpu{cpu}") + 19000)
        self.answer(terminal, "W", "paging")
        terminal.wait_for("Saved the set 'paging'")
        self.quit(terminal)

        terminal = self.monitor("-s", "paging")
        screen = terminal.wait_for(lambda screen: figure(screen, "minor-faults") >= 0)
        self.assertIn("set: paging", screen)
        self.assertNotIn("migrations", screen)


class Saving(ScreenCase):
    def test_replacing_asks(self):
        self.write_set("mine", ["faults"], colour="red")
        terminal = self.faked("-e", "cs")
        for reply, events in (("n", ["faults"]), ("Enter", ["faults"]), ("y", ["cs"])):
            self.answer(terminal, "W", "mine")
            terminal.wait_for("exists. Replace it?")
            terminal.keys(reply)
            self.settle(terminal)
            self.assertEqual(self.saved_events("mine"), events)
        self.assertIn("red", self.set_path("mine").read_text())

    def test_a_change_is_starred_until_it_is_saved(self):
        self.write_set("mine", ["faults", "cs"])
        terminal = self.faked("-s", "mine")
        terminal.keys("Space")
        terminal.wait_for("set: mine*")
        terminal.keys("W", "Enter", "y")
        terminal.wait_for("set: mine ")

    def test_a_name_cannot_leave_the_folder(self):
        terminal = self.faked("-e", "cs")
        self.answer(terminal, "W", "../out")
        self.assertNotIn("Saved", terminal.wait_for(in_order("name", "Save the set as: ../out")))
        self.assertEqual(list(self.tmp.rglob("out*")), [])

    def test_a_foreign_set_loads_what_it_can_and_keeps_the_rest(self):
        self.write_set("far", ["cs", "L1D_DIR_WRITES"])
        terminal = self.faked("-s", "far")
        terminal.wait_for(in_order("cannot count here", "L1D_DIR_WRITES"))
        self.answer(terminal, "e", "faults")
        terminal.keys("W", "Enter", "y")
        terminal.wait_for("Saved")
        self.assertEqual(self.saved_events("far"), ["cs", "L1D_DIR_WRITES", "faults"])


class Shelf(ScreenCase):
    def on(self, name):
        terminal = self.faked("-e", "cs", size=(120, 30))
        terminal.keys("6")
        terminal.click(*terminal.locate(f" {name} "))
        terminal.wait_for(f"╭ {name} ")
        return terminal

    def test_preview_perf_command_and_load(self):
        self.write_set("mine", ["faults", "L1D_DIR_WRITES"], description="Paging", interval_ms=20)
        terminal = self.on("mine")
        terminal.wait_for(in_order("1 of 2 count here", "Paging", "✓ faults", "✗ L1D_DIR_WRITES"))
        terminal.keys("P")
        terminal.wait_for(in_order("perf stat", "faults", "Left out", "L1D_DIR_WRITES"))
        terminal.keys("Escape")
        terminal.wait_for("count here")
        terminal.keys("Enter")
        terminal.wait_for(in_order("every 20 ms", "set: mine", "[1 Live]", "› faults"))

    def test_a_broken_set_is_explained_and_never_replaced(self):
        path = self.write(self.set_path("torn"), '{"events":\n["cs" "faults"]}')
        terminal = self.on("torn")
        terminal.wait_for(re.compile(r"torn +broken"))
        terminal.keys("Enter")
        terminal.wait_for(re.compile(r"torn\.json(:|, line )2"))
        self.answer(terminal, "W", "torn")
        terminal.keys("y", "1")
        self.assertIn("› cs", self.settle(terminal))
        self.assertEqual(path.read_text(), '{"events":\n["cs" "faults"]}')

    def test_rename_and_delete(self):
        self.write_set("mine", ["faults"])
        self.write_set("taken", ["cs"])
        terminal = self.on("mine")
        self.answer(terminal, "R", "taken")
        terminal.wait_for("exists")
        terminal.type("\x15 ours \r")
        terminal.wait_for("╭ ours ")
        self.assertEqual((self.saved_events("ours"), self.saved_events("taken")),
                         (["faults"], ["cs"]))
        terminal.keys("d", "n")
        self.settle(terminal)
        self.assertTrue(self.set_path("ours").exists())
        terminal.keys("d", "y")
        terminal.wait_for("Deleted")
        self.assertEqual([path.name for path in self.set_path("").parent.glob("*.json")],
                         ["taken.json"])

    def test_a_preset_cannot_be_deleted(self):
        terminal = self.on("cache")
        terminal.keys("d")
        terminal.wait_for("is a preset")

    def test_the_start_set_follows_a_rename_and_a_deletion(self):
        self.write_set("mine", ["faults"])
        terminal = self.on("mine")
        terminal.keys("*")
        self.answer(terminal, "R", "ours")
        terminal.wait_for("╭ ours ")
        self.faked().wait_for(in_order("set: ours", "› faults"))
        terminal.keys("d", "y")
        terminal.wait_for("Deleted")
        self.assertNotIn("could not", self.faked().wait_for("set: overview"))


class Settings(ScreenCase):
    def test_are_kept_and_used(self):
        terminal = self.faked("-e", "cs")
        terminal.keys("+", "v", "T", "T", "S")
        terminal.wait_for("Saved")
        self.assertLessEqual({"interval_ms": 100, "pane_style": "heat", "theme": "light"}.items(),
                             self.settings().items())
        self.faked("-e", "cs", interval=None).wait_for(in_order("every 100 ms", "highest"))

    def test_broken_ones_do_not_lock_the_user_out_and_are_not_replaced(self):
        path = self.write(self.config_dir / "config.json", '{"theme": ')
        terminal = self.faked("-e", "cs")
        terminal.wait_for("Using the default settings")
        terminal.keys("S")
        self.quit(terminal)
        self.assertEqual(path.read_text(), '{"theme": ')

    def test_one_wrong_value_leaves_the_others_and_is_not_lost(self):
        self.write(self.config_dir / "config.json", '{"theme": "drak", "interval_ms": 50}')
        terminal = self.faked("-e", "cs", interval=None)
        terminal.wait_for(in_order("every 50 ms", "wrong setting", '"theme"'))
        terminal.keys("v", "S")
        terminal.wait_for("Saved")
        self.assertLessEqual({"theme": "drak", "pane_style": "heat"}.items(),
                             self.settings().items())

    def test_a_start_set_that_has_gone(self):
        self.write(self.config_dir / "config.json", '{"start_set": "gone"}')
        self.faked().wait_for(in_order("set: overview", "could not be loaded", "gone"))
